#include "corpus/formats/label_cells.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "corpus/formats/case_values.h"
#include "corpus/formats/loose_json.h"
#include "corpus/label_sets.h"
#include "support/text/text.h"

namespace assay {
namespace {

bool is_zero_or_one(const std::string& item) {
  const std::string key = label_key(item.ends_with('.') ? item + "0" : item);
  return key == "0" || key == "1";
}

std::string set_of_items(std::vector<std::string> items, const Field& field, const Place& place) {
  for (std::string& item : items) item = std::string(trim(item));
  if (std::ranges::count(items, "...") > 0) {
    throw Error(
        place,
        fmt::format("the list in \"{}\" lost its middle to \"...\" when it was saved", field.name),
        {"save it again as a list, as with NumPy's .tolist()"});
  }
  if (items.size() < 2 || !std::ranges::all_of(items, is_zero_or_one)) {
    std::erase(items, "");
    return label_set(std::move(items));
  }
  const auto is_on = [&](std::size_t at) { return indicator_in(items[at]) == true; };
  if (items.size() == 2) return fmt::format("[{:d},{:d}]", is_on(0), is_on(1));
  const bool has_names = field.class_names != nullptr && field.class_names->size() == items.size();
  std::vector<std::string> members;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (is_on(at)) members.push_back(has_names ? (*field.class_names)[at] : std::to_string(at));
  }
  return label_set(std::move(members));
}

// As a model's answer in a file for fine-tuning has it, or a flag for each label.
std::optional<std::string> label_in_object(const Field& field, const Place& place) {
  const LooseJson object = LooseJson::in(field);
  const std::vector<LooseJson>& members = object.children();
  std::vector<std::string> flagged;
  bool are_flags = members.size() > 1;
  for (const LooseJson& member : members) {
    const bool is_it = member.name() == "label" || member.name() == "labels" || members.size() == 1;
    if (is_it && member.is_plain()) return std::string(member.text());
    if (is_it && member.is_list()) return label_in(member.as_field(field.name), place);
    are_flags = are_flags && indicator_in(member.text());
    if (indicator_in(member.text()) == true) flagged.push_back(member.name());
  }
  return are_flags ? std::optional(label_set(flagged)) : std::nullopt;
}

}  // namespace

std::string label_in(const Field& field, const Place& place, const LabelOptions& options) {
  const std::string_view cell = trim(field.value);
  if (field.type == Field::Type::list) return set_of_items(texts_in(field, place), field, place);
  if (const auto label = cell.starts_with('{') ? label_in_object(field, place) : std::nullopt)
    return *label;
  // [spam] may be a label's name.
  if (auto items = listed_in(cell);
      items && (items->size() != 1 || cell.find_first_of("'\"") != cell.npos))
    return set_of_items(std::move(*items), field, place);
  const std::string_view text = scalar_in(field, place);
  if (options.separator.empty() ||
      (!cell.empty() && (means_nothing(cell) || mapped_label(options.map, cell))))
    return std::string(text);
  return label_set(parts_of(cell, options.separator));
}

std::optional<std::vector<std::string>> listed_in(std::string_view text) {
  const auto is_within = [&](char open, char close) {
    return text.size() > 1 && text.front() == open && text.back() == close;
  };
  if (text == "set()" || text == "()") return std::vector<std::string>();
  if (!is_within('[', ']') && !is_within('(', ')') && !is_within('{', '}')) return std::nullopt;
  std::string inner(trim(text.substr(1, text.size() - 2)));
  if (inner.find_first_of("'\"") == inner.npos) {
    if (text.front() != '[' || inner.find_first_of("[]") != inner.npos) return std::nullopt;
    static const RE2 printed_array(R"((?:[\d.\s]|True|False)*)");
    const bool is_spaced = RE2::FullMatch(inner, printed_array);
    return parts_of(is_spaced ? squeeze_space(inner) : inner, is_spaced ? " " : ",");
  }
  static const RE2 numpy_gap(R"((['"])\s+(['"]))");
  RE2::GlobalReplace(&inner, numpy_gap, R"(\1,\2)");
  if (inner.ends_with(',')) inner.pop_back();
  const std::string list = '[' + inner + ']';
  std::vector<std::string> items;
  bool is_flat = true;
  const bool is_list = items_in({.type = Field::Type::text, .value = list}, [&](const Field& item) {
    is_flat = is_flat && item.type < Field::Type::list;
    items.emplace_back(item.value);
  });
  return is_list && is_flat ? std::optional(items) : std::nullopt;
}

std::optional<bool> indicator_in(std::string_view text) {
  text = trim(text);
  if (text == "0" || text == "1") return text == "1";
  if (text == "x" || text == "X") return true;
  if (const std::optional<double> number = parse_number(text); number == 0.0 || number == 1.0)
    return number == 1.0;
  return parse_flag(text);
}

bool is_pair_of_indicators(std::string_view spelling) {
  return spelling == "[0,0]" || spelling == "[0,1]" || spelling == "[1,0]" || spelling == "[1,1]";
}

std::vector<std::string> parts_of(std::string_view cell, std::string_view separator) {
  std::vector<std::string> parts;
  for (std::size_t at = 0, end = 0; at <= cell.size(); at = end + separator.size()) {
    end = std::min(cell.find(separator, at), cell.size());
    if (const auto part = trim(cell.substr(at, end - at)); !part.empty()) parts.emplace_back(part);
  }
  return parts;
}

}  // namespace assay
