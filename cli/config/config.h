#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classifiers/registry.h"
#include "support/json/toml.h"

namespace assay::cli {

// The content of assay.toml. With no file, it is empty.
class Config {
 public:
  Config() = default;

  // Any key but `keys`, "classifiers", "cascades" and "corpora" is refused, and so is a classifier
  // that goes by the SPEC of another.
  Config(const Path& file, std::vector<std::string> keys, const Registry& registry,
         const Limits& limits);

  std::optional<TomlValue> find(const std::string& key) const;

  // The tables of a suite, each with its name.
  const std::vector<std::pair<std::string, TomlValue>>& corpora() const { return corpora_; }

  // What the file's relative paths start from.
  const Path& folder() const { return folder_; }

  // Each of `given` is a SPEC, or the name of one of the file's classifiers or grids. With none
  // given, it is all of the file's.
  std::vector<Spec> classifiers(const std::vector<std::string>& given) const;

  // The file's classifiers of that name: one, those of a grid, or none.
  std::vector<Spec> named(const std::string& name) const;

 private:
  struct Entry {
    std::string name;
    std::vector<Spec> specs;
  };

  void add_classifiers(const TomlValue& listed, const Registry& registry);
  void add_cascade(const TomlValue& table, const Registry& registry);
  bool is_built_in(const std::string& name) const;
  void refuse_built_in_name(const Entry& entry, const Place& place) const;
  Spec with_stages_looked_up(Spec spec, std::size_t depth) const;

  std::optional<TomlValue> root_;
  Path folder_;
  std::vector<std::string> kinds_;
  std::vector<Entry> entries_;
  std::vector<std::pair<std::string, TomlValue>> corpora_;
};

}  // namespace assay::cli
