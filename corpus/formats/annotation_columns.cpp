#include "corpus/formats/annotation_columns.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "corpus/formats/label_cells.h"
#include "corpus/formats/loose_json.h"
#include "corpus/formats/records.h"
#include "corpus/label_sets.h"
#include "support/text/text.h"

namespace assay {
namespace {

bool is_cell_of_annotations(std::string_view key) {
  return key == "annotations" || key == "annotator_labels";
}

void annotate(Case& item, const std::string& annotator, const std::string& label,
              const Place& place) {
  if (means_nothing(trim(label)) && label != "None") return;
  const auto known =
      std::ranges::find(item.annotations, annotator, &Annotations::value_type::first);
  if (known == item.annotations.end()) {
    item.annotations.emplace_back(annotator, label);
  } else if (label_key(known->second) != label_key(label)) {
    throw Error(place,
                fmt::format(R"({} has labelled this case twice, as "{}" and as "{}")", annotator,
                            known->second, label),
                {"keep one of them", "several labels of one annotator go in one cell, as a list"});
  }
}

// False if it holds something else, such as spans.
bool read_cell(const std::string& cell, Case& item, const LabelOptions& options,
               const Place& place) {
  const LooseJson whole = LooseJson::in({.type = Field::Type::text, .value = cell});
  std::vector<std::pair<std::string, const LooseJson*>> given;
  for (const LooseJson& each : whole.children()) {
    const LooseJson& who =
        each["annotator"].or_else(each["annotator_id"]).or_else(each["worker_id"]);
    const LooseJson& label =
        each.is_object() && !who.is_null() ? each["label"].or_else(each["labels"]) : each;
    if (label.is_object() ||
        std::ranges::any_of(label.children(), std::not_fn(&LooseJson::is_plain)))
      return false;
    given.emplace_back(whole.is_object() ? each.name()
                       : who.is_null()   ? fmt::format("#{}", given.size() + 1)
                                         : std::string(who.text()),
                       &label);
  }
  for (const auto& [annotator, label] : given) {
    if (!label->text().empty())
      annotate(item, annotator, label_in(label->as_field(annotator), place, options), place);
  }
  return !whole.is_null();
}

using KeyCounts = std::map<std::string, std::size_t>;

void count_keys(const std::string& label, KeyCounts& counts) {
  for (const std::string& member : members_of(label)) ++counts[label_key(member)];
}

// Those of the candidates whose values are mostly labels: the stated ones, else the other columns'.
std::set<std::string> columns_of_labels(std::span<const Case> cases, const LabelOptions& options) {
  constexpr std::size_t most_values = 2000;
  std::map<std::string, bool> is_candidate;
  std::map<std::string, KeyCounts> columns;
  for (const Case& item : cases) {
    for (const auto& [name, value] : item.slices) {
      const auto [known, is_new] = is_candidate.try_emplace(name);
      if (is_new)
        known->second = options.seeks_annotators || is_annotation_column(column_key(name));
      if (!known->second || means_nothing(value) || columns[name].size() > most_values) continue;
      count_keys(label_in({.type = Field::Type::text, .value = value}, {}, options), columns[name]);
    }
  }
  const auto is_named = [](const auto& column) {
    return is_annotation_column(column_key(column.first));
  };
  if (std::ranges::count_if(columns, is_named) > 1) std::erase_if(columns, std::not_fn(is_named));
  if (columns.size() < 2) return {};
  KeyCounts stated;
  for (const Case& item : cases) {
    if (!item.label.empty()) count_keys(item.label, stated);
  }
  KeyCounts holders;
  for (const auto& column : columns) {
    for (const auto& value : column.second) ++holders[value.first];
  }
  std::set<std::string> found;
  for (const auto& [name, counts] : columns) {
    std::size_t all = 0;
    std::size_t labels = 0;
    for (const auto& [key, count] : counts) {
      all += count;
      if (stated.empty() ? holders[key] > 1 : stated.contains(key)) labels += count;
    }
    if (2 * labels > all && counts.size() <= most_values) found.insert(name);
  }
  return found.size() > 1 ? found : std::set<std::string>();
}

std::set<std::string> chosen_columns(std::span<const Case> cases, const LabelOptions& options) {
  std::set<std::string> keys;
  for (const std::string& name : options.annotator_columns) keys.insert(column_key(name));
  std::set<std::string> names;
  for (const Case& item : cases) {
    for (const auto& slice : item.slices) names.insert(slice.first);
  }
  std::erase_if(names, [&](const std::string& name) { return !keys.contains(column_key(name)); });
  return names;
}

const std::string* annotator_of(const Case& item, const LabelOptions& options) {
  for (const auto& [name, value] : item.slices) {
    const std::string key = column_key(name);
    if (options.annotator_columns.size() == 1 ? key == column_key(options.annotator_columns.front())
                                              : names_an_annotator(key))
      return &value;
  }
  return nullptr;
}

// For each row, the first that is of its case: by their ids, else by their texts.
std::vector<std::size_t> first_rows(std::span<const Case> cases, const LabelOptions& options) {
  for (const auto key : {&Case::id, &Case::text}) {
    std::unordered_map<std::string_view, std::size_t> first_of;
    std::vector<std::size_t> firsts;
    for (const Case& item : cases) {
      firsts.push_back((item.*key).empty()
                           ? firsts.size()
                           : first_of.try_emplace(item.*key, firsts.size()).first->second);
    }
    std::size_t again = 0;
    for (std::size_t at = 0; at < firsts.size(); ++at) again += firsts[at] == at ? 0 : 1;
    // A few equal texts are mere copies.
    if (again > 0 && (key == &Case::id || options.seeks_annotators || 4 * again >= cases.size()))
      return firsts;
  }
  return {};
}

}  // namespace

bool names_an_annotator(std::string_view key) {
  static const RE2 name("(annotator|rater|coder|worker|labell?er|judge)(_?(id|name))?");
  return RE2::FullMatch(std::string(key), name);
}

bool is_annotation_column(std::string_view key) {
  static const RE2 name(
      R"((annotat(ions?|or)|rater|coder|worker|labell?er|judge|expert)([_.].+|\d+)|(ann|w)_?\d+)");
  return is_cell_of_annotations(key) ||
         (RE2::FullMatch(std::string(key), name) && !names_an_annotator(key));
}

void gather_annotations(std::span<Case> cases, const LabelOptions& options,
                        const PlaceOfCase& place_of) {
  bool has_cells = false;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    has_cells |= std::erase_if(cases[at].slices, [&](const auto& slice) {
                   return slice.first.size() > 10 &&
                          is_cell_of_annotations(column_key(slice.first)) &&
                          read_cell(slice.second, cases[at], options, place_of(at));
                 }) > 0;
  }
  if (has_cells) return;
  const std::set<std::string> columns = options.annotator_columns.size() > 1
                                            ? chosen_columns(cases, options)
                                            : columns_of_labels(cases, options);
  for (std::size_t at = 0; at < cases.size() && !columns.empty(); ++at) {
    std::erase_if(cases[at].slices, [&](const auto& slice) {
      if (!columns.contains(slice.first)) return false;
      const std::string annotator = slice.first.starts_with("annotations.")
                                        ? slice.first.substr(slice.first.find('.') + 1)
                                        : slice.first;
      annotate(cases[at], annotator,
               label_in({.type = Field::Type::text, .value = slice.second}, place_of(at), options),
               place_of(at));
      return true;
    });
  }
}

std::vector<bool> merge_annotators_rows(std::span<Case> cases, const LabelOptions& options,
                                        const PlaceOfCase& place_of) {
  std::vector<bool> merged(cases.size());
  if (annotator_of(cases.front(), options) == nullptr) return merged;
  const std::vector<std::size_t> firsts = first_rows(cases, options);
  std::vector<std::string> annotators;
  std::map<std::string, std::string> spellings;
  for (std::size_t at = 0; at < firsts.size(); ++at) {
    const std::string* annotator = annotator_of(cases[at], options);
    if (annotator == nullptr)
      throw Error(place_of(at), "the row does not say who its annotator is", {"fill that in"});
    annotators.push_back(spellings.try_emplace(fold_case(*annotator), *annotator).first->second);
  }
  for (std::size_t at = 0; at < firsts.size(); ++at) {
    Case& row = cases[at];
    Case& first = cases[firsts[at]];
    annotate(first, annotators[at], std::exchange(row.label, {}), place_of(at));
    merged[at] = firsts[at] != at;
    if (first.text.empty()) first.text = row.text;
    if ((!row.text.empty() && squeeze_space(row.text) != squeeze_space(first.text)) ||
        row.split != first.split) {
      throw Error(
          place_of(at),
          fmt::format("this row has another text or split than the first of its case, at {}",
                      to_string(place_of(firsts[at]))),
          {"give each case an id of its own"});
    }
    // What differs between a case's rows is about its annotators.
    std::erase_if(first.slices, [&](const auto& slice) {
      const auto own = row.slices.find(slice.first);
      return own == row.slices.end() || own->second != slice.second ||
             slice.second == annotators[at];
    });
  }
  return merged;
}

}  // namespace assay
