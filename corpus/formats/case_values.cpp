#include "corpus/formats/case_values.h"

#include <fmt/core.h>

#include "corpus/formats/columns.h"
#include "corpus/formats/loose_json.h"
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

std::string label_in(const Field& field, const Place& place) {
  // As a model's answer in a file for fine-tuning has it.
  if (trim(field.value).starts_with('{')) {
    const LooseJson object = LooseJson::parse(std::string(field.value));
    for (const LooseJson& member : object.children()) {
      if (member.is_plain() && (member.name() == "label" || object.children().size() == 1))
        return std::string(member.text());
    }
  }
  if (!trim(field.value).starts_with('[')) return std::string(scalar_in(field, place));
  const std::vector<std::string> labels = texts_in(field, place);
  if (labels.size() > 1) {
    throw Error(place, "a case has one label, but this is a list of several: " + join_some(labels),
                {"keep one, or make a corpus of yes and no for each label"});
  }
  if (field.type == Field::Type::text && field.value.find_first_of("'\"") == field.value.npos &&
      !labels.empty()) {
    return std::string(field.value);
  }
  return labels.empty() ? "" : labels.front();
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
