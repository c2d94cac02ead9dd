#include "harness/report/html/case_table.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "corpus/label_sets.h"
#include "harness/compare/pairing.h"

namespace assay {
namespace {

constexpr double confidence_steps = 10'000;

// Runs share most of their columns, such as the gold labels, so each is written once.
class ColumnPool {
 public:
  std::size_t add(std::vector<std::int32_t> column) {
    const auto found = std::ranges::find(columns_, column);
    if (found != columns_.end()) return found - columns_.begin();
    columns_.push_back(std::move(column));
    return columns_.size() - 1;
  }

  const std::vector<std::vector<std::int32_t>>& columns() const { return columns_; }

 private:
  std::vector<std::vector<std::int32_t>> columns_;
};

}  // namespace

CaseTable::CaseTable(std::span<const LoadedRun* const> runs) : runs_(runs) {
  for (const LoadedRun* run : runs) {
    const std::vector<Outcome>& rows = run->outcomes.rows;
    std::vector<std::uint32_t>& cases = cases_.emplace_back(run->outcomes.case_count);
    for (std::uint32_t item = 0; item < cases.size(); ++item) {
      cases[item] = ids_.add(case_id(*run, item));
    }
    std::vector<std::uint32_t> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t at) {
      return std::pair(cases[rows[at].item], rows[at].repeat);
    });
    std::vector<std::uint32_t>& places = places_.emplace_back(rows.size());
    for (std::uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  }
}

std::vector<bool> CaseTable::mistaken() const {
  std::vector<bool> wrong(size());
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    for (const Outcome& row : runs_[run]->outcomes.rows) {
      if (!row.right()) wrong[case_of(run, row)] = true;
    }
  }
  return wrong;
}

std::string CaseTable::json(const std::vector<std::vector<std::uint32_t>>& invented) const {
  NameTable labels;
  std::map<std::uint32_t, std::vector<std::uint32_t>> members;
  ColumnPool pool;
  Json runs = Json::array();
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    const Outcomes& outcomes = runs_[run]->outcomes;
    const std::vector<Outcome>& rows = outcomes.rows;
    std::vector<std::uint32_t> label_numbers;
    for (const std::string& label : outcomes.labels)
      label_numbers.push_back(labels.add(label_words(label)));
    std::vector<std::uint32_t> classes;
    for (const std::string& name : outcomes.classes().names().first(outcomes.classes().size()))
      classes.push_back(labels.add(name));
    for (LabelId label = 0; outcomes.classes().are_in_sets() && label < outcomes.labels.size();
         ++label) {
      std::vector<std::uint32_t>& own = members[label_numbers[label]] = {};
      outcomes.classes().for_each_in(label, [&](LabelId one) { own.push_back(classes[one]); });
    }
    const auto column = [&](const auto& value_at) {
      std::vector<std::int32_t> values(rows.size());
      for (std::size_t at = 0; at < rows.size(); ++at) {
        values[place_of(run, at)] = static_cast<std::int32_t>(value_at(at));
      }
      return pool.add(std::move(values));
    };
    const auto label_column = [&](LabelId Outcome::* field) {
      return column([&](std::size_t at) { return label_numbers[rows[at].*field]; });
    };
    const auto confidence = [&](std::size_t at) {
      return rows[at].has_confidence() ? std::lround(rows[at].confidence * confidence_steps) : -1;
    };
    Json slices = Json::array();
    for (const SliceColumn& slice : outcomes.slices) {
      slices.push_back(
          {{"name", slice.name}, {"values", slice.values}, {"column", column([&](std::size_t at) {
                                                              return slice.value_of_row[at];
                                                            })}});
    }
    runs.push_back(
        {{"classes", classes},
         {"others", std::vector(label_numbers.begin() + outcomes.class_count, label_numbers.end())},
         {"case", column([&](std::size_t at) { return case_of(run, rows[at]); })},
         {"repeat", column([&](std::size_t at) { return rows[at].repeat; })},
         {"gold", label_column(&Outcome::gold)},
         {"predicted", label_column(&Outcome::predicted)},
         {"raw", label_column(&Outcome::raw)},
         {"confidence", column(confidence)},
         {"invented", invented[run]},
         {"slices", std::move(slices)}});
  }
  Json table{{"confidence_steps", confidence_steps}, {"runs", std::move(runs)}};
  const auto add_names = [&](const char* key, const NameTable& names) {
    Json& list = table[key] = Json::array();
    for (std::uint32_t at = 0; at < names.size(); ++at) list.push_back(names[at]);
  };
  add_names("ids", ids_);
  add_names("labels", labels);
  table["members"] = members;
  table["columns"] = pool.columns();
  return dump_json(table);
}

}  // namespace assay
