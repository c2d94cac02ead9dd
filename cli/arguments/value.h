#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "corpus/splits.h"
#include "support/io/files.h"

namespace assay::cli {

// How the text of a flag, an environment variable or a config key reaches an option's field.
struct Value {
  std::string placeholder;                       // In `--help`. Empty for a flag with no value.
  std::function<void(const std::string&)> take;  // Throws an Error that says what it takes.
  bool repeatable = false;

  // From a config file, a path starts at that file's folder; a `path_or_name`, if it exists there.
  enum class Refers { to_nothing, to_path, to_path_or_name };
  Refers refers = Refers::to_nothing;

  bool may_be_bare = false;  // Whether the flag can come without a value; `take` then gets "".
};

double number_between(const std::string& text, double least, double most);
std::uint64_t whole_number_between(const std::string& text, std::uint64_t least,
                                   std::uint64_t most);
std::size_t index_among(const std::string& text, const std::vector<std::string>& choices);

Value switch_value(bool& field);
Value text_value(std::string& field, std::string placeholder);
Value texts_value(std::vector<std::string>& field, std::string placeholder);
Value path_value(Path& field, std::string placeholder);

// `FILE.html`, or `usual` if the flag stands alone. Any other ending is refused, since it may be
// the command's input.
Value page_value(Path& field, const std::string& usual);

Value path_or_name_value(std::string& field, std::string placeholder);

// "512", "64K", "256MiB" or "2G".
Value size_value(std::size_t& field);

// "I/N".
Value shard_value(std::optional<Shard>& field);

// `Field` is a number or an optional one.
template <typename Field>
Value number_value(Field& field, double least, double most) {
  return {"X", [&field, least, most](const std::string& text) {
            field = number_between(text, least, most);
          }};
}

template <typename Field>
Value count_value(Field& field, std::uint64_t least, std::uint64_t most = UINT64_MAX) {
  return {"N", [&field, least, most](const std::string& text) {
            field = whole_number_between(text, least, most);
          }};
}

template <typename Field, typename Choice>
Value choice_value(Field& field, const std::vector<std::pair<std::string, Choice>>& choices) {
  std::vector<std::string> names;
  std::string placeholder;
  for (const auto& choice : choices) {
    placeholder += (names.empty() ? "" : "|") + choice.first;
    names.push_back(choice.first);
  }
  return {placeholder, [&field, names, choices](const std::string& text) {
            field = choices[index_among(text, names)].second;
          }};
}

}  // namespace assay::cli
