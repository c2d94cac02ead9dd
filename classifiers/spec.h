#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/io/files.h"

namespace assay {

// KIND[:TARGET][,KEY=VALUE]...: which classifier, set up how. A value of the wrong form is an
// Error.
struct Spec {
  std::string kind;
  std::string target;
  std::map<std::string, std::string> settings;  // Without `name`.
  std::string name;                             // In reports.
  Path folder;               // What relative paths start from: a config file's folder, else empty.
  Place place;               // Where a config file gives it.
  std::vector<Spec> stages;  // Of a cascade, in the order asked.

  std::optional<std::string> text(const std::string& key) const;
  std::optional<double> number(const std::string& key, double least, double most) const;
  std::optional<std::int64_t> integer(const std::string& key, std::int64_t least,
                                      std::int64_t most) const;
  std::optional<bool> flag(const std::string& key) const;
  std::optional<Path> path(const std::string& key) const;

  // The value, or the first of `choices` when there is none.
  std::string choice(const std::string& key, const std::vector<std::string>& choices) const;

  // An error that names this classifier.
  Error error(const std::string& message, std::vector<std::string> hints = {}) const;
};

Spec parse_spec(std::string_view text);

// As it would be typed, without `name` and without secrets.
std::string to_string(const Spec& spec);

}  // namespace assay
