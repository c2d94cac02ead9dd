#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/limits.h"

namespace assay {

// A value in a TOML file that knows its place: asking for the wrong type is an Error that names
// the file, the line and the key.
class TomlValue {
 public:
  // The file's top table.
  static TomlValue parse(std::string_view text, const std::string& file, const Limits& limits = {});

  const std::string& key() const { return key_; }
  Place place() const;

  bool is_table() const;
  bool is_list() const;
  bool is_text() const;

  std::string text() const;
  double number() const;
  std::int64_t integer() const;
  bool flag() const;

  // A text, number or flag, as it would stand on a command line.
  std::string spelled() const;

  // A list's items. Any other value is a list of one.
  std::vector<TomlValue> items() const;

  // A table's values, in the order of the file.
  std::vector<TomlValue> entries() const;
  std::optional<TomlValue> find(std::string_view key) const;
  TomlValue at(std::string_view key) const;

  // Refuses any other key of this table, suggesting the nearest.
  void allow_only(const std::vector<std::string>& keys) const;

 private:
  struct Node;
  TomlValue(std::shared_ptr<const Node> node, std::string key);
  [[noreturn]] void refuse(std::string_view wanted) const;

  std::shared_ptr<const Node> node_;
  std::string key_;
};

}  // namespace assay
