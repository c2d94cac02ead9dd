#include "corpus/formats/case_values.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "corpus/formats/columns.h"
#include "support/text/text.h"

namespace assay {
namespace {

Error wrong_value(const Field& field, std::string_view wanted, const Place& place,
                  std::vector<std::string> hints = {}) {
  return {place,
          fmt::format("\"{}\" must be {}, but is: {}", field.name, wanted,
                      utf8_prefix(field.value, 60)),
          std::move(hints)};
}

}  // namespace

std::string_view scalar_in(const Field& field, const Place& place) {
  if (field.type == Field::Type::list) throw wrong_value(field, "a text", place);
  if (field.type == Field::Type::object) {
    throw wrong_value(field, "a text", place,
                      {fmt::format("name a field within it, as {}.NAME", field.name),
                       "from pandas, save with orient=\"records\""});
  }
  return field.value;
}

double weight_in(const Field& field, const Place& place, char delimiter) {
  static const RE2 thousands(R"([1-9]\d{0,2},\d{3})");
  if (delimiter != ';' && RE2::FullMatch(std::string(trim(field.value)), thousands))
    throw wrong_value(field, "a number with one reading", place,
                      {"write it with no comma, as 1234 or 1.234"});
  if (const std::optional<double> weight = number_in(field); weight >= 0.0 && weight <= 1e100)
    return *weight;
  throw wrong_value(field, "a weight, of 0 or more", place,
                    {"give every row one, or ignore them with --unweighted"});
}

Split split_in(const Field& field, const Place& place) {
  if (const auto named = split_named(field.value)) return *named;
  throw wrong_value(field, "train, validation or test", place,
                    {"rename the column if it means something else"});
}

bool flag_in(const Field& field, const Place& place) {
  if (const auto flag = parse_flag(field.value)) return *flag;
  if (const auto number = number_in(field); number == 0.0 || number == 1.0) return number == 1.0;
  throw wrong_value(field, "true or false", place);
}

std::optional<double> feature_in(const Field& field, const Place& place) {
  if (const auto number = number_in(field)) return number;
  if (const auto flag = parse_flag(field.value)) return *flag ? 1 : 0;
  const std::string word = ascii_lower(trim(field.value));
  for (const char* missing : {"", "na", "n/a", "#n/a", "nan", "null", "none"}) {
    if (word == missing) return std::nullopt;
  }
  throw wrong_value(field, "a number, as it is a feature", place);
}

}  // namespace assay
