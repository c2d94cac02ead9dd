#include "harness/import/probability_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>

#include "harness/import/probability_names.h"
#include "harness/store/prediction.h"
#include "support/text/name_table.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t sampled_rows_a_label = 50;
constexpr std::int64_t most_leading_slips = 20;
constexpr std::size_t most_surveyed_labels = 2000;

std::string subject_key(std::string_view label) { return column_key(label_key(label)); }

bool is_chance(std::optional<double> value) { return value && *value >= 0 && *value <= 1 + 1e-6; }

class ColumnSurvey {
 public:
  explicit ColumnSurvey(const ColumnOfName& column_of) : column_of_(column_of) {}

  void add(const Record& record) {
    std::array<const Field*, 2> answer{};  // Gold, then predicted.
    std::array<std::size_t, 2> ranks{SIZE_MAX, SIZE_MAX};
    for (const Field& field : record.fields) {
      const Column& column = columns_[number_of(field.name)].column;
      const std::size_t side = column.role == Use::label ? 0 : 1;
      if ((side == 0 || column.role == Use::predicted) && column.rank < ranks[side]) {
        answer[side] = &field;
        ranks[side] = column.rank;
      }
    }
    Row row{label_of(answer[0]), label_of(answer[1]), std::vector<double>(columns_.size(), NAN)};
    for (const Field& field : record.fields) {
      const std::uint32_t at = number_of(field.name);
      Seen& seen = columns_[at];
      if (!seen.chances || means_nothing(trim(field.value))) continue;
      const std::optional<double> value = number_in(field);
      seen.surplus += value ? 1 : -1;
      seen.chances = (value ? is_chance(value) : seen.surplus > -most_leading_slips) &&
                     &field != answer[0] && &field != answer[1];
      row.values[at] = value.value_or(NAN);
      seen.least = std::min(seen.least, row.values[at]);
    }
    if (!row.gold.empty() && ++sampled_[row.gold + '\n' + row.predicted] <= sampled_rows_a_label &&
        sampled_.size() <= most_surveyed_labels) {
      rows_.push_back(std::move(row));
    }
  }

  bool could_matter() const {
    for (std::size_t family = 0; family < bare_family; ++family) {
      if (!members(family).empty()) return true;
    }
    const std::vector<Member> bare = members(bare_family);
    return lone_column() ||
           (bare.size() > 1 && (std::ranges::any_of(bare, &Member::known) ||
                                std::ranges::count(bare, "0", &Member::label) > 0));
  }

  // Whether each label so far has its column and each column its label, which no row can change.
  bool is_settled() const {
    const ProbabilityColumns found = conclusion();
    const auto is_of_a_label = [&](const auto& entry) {
      return labels_.contains(subject_key(entry.second.subject));
    };
    return found.notice.empty() && labels_.size() > 1 && found.by_name.size() == labels_.size() &&
           std::ranges::all_of(found.by_name, is_of_a_label);
  }

  ProbabilityColumns conclusion() const {
    ProbabilityColumns found;
    for (const Seen& seen : columns_) {
      if (seen.column.role == Use::probabilities) return found;
    }
    for (std::size_t family = 0; family <= bare_family; ++family) {
      std::vector<Member> group = members(family);
      if (by_position(group)) {
        found.notice = fmt::format(
            R"(took the columns "{}" to "{}" as the probabilities of the labels in sorted order)",
            names_[group.front().at], names_[group.back().at]);
      } else if (family == bare_family) {
        group = whole_distribution(group);
      }
      if (std::ranges::none_of(group, &Member::known)) continue;
      for (const Member& member : group) {
        found.by_name[std::string(names_[member.at])] = {Use::one_probability, 0, member.label};
      }
      if (group.size() == 1 && labels_.size() == 2) found.other_label = other_than(group[0].label);
      return found;
    }
    if (const auto lone = lone_column()) read_lone_column(*lone, found);
    return found;
  }

 private:
  struct Seen {
    Column column;
    bool chances = true;       // Whether all its numbers could be probabilities.
    std::int64_t surplus = 0;  // Of numbers over other texts.
    double least = INFINITY;

    // A few texts among them are slips, which the reader refuses by their line.
    bool holds_chances() const { return chances && surplus > 0; }
  };
  struct Row {
    std::string gold;
    std::string predicted;
    std::vector<double> values;

    double operator[](std::size_t at) const { return at < values.size() ? values[at] : NAN; }
  };
  struct Member {
    std::uint32_t at;
    std::string label;
    bool known;  // Whether some row has that label.
  };

  std::uint32_t number_of(std::string_view name) {
    const std::uint32_t number = names_.add(name);
    if (number == columns_.size()) columns_.push_back({column_of_(name)});
    return number;
  }

  // The first spelling met stands for the others.
  std::string label_of(const Field* field) {
    const std::string_view spelling = field == nullptr ? "" : trim(field->value);
    if (spelling.empty() || spellings_.size() > most_surveyed_labels) return "";
    const std::uint32_t number = spellings_.add(spelling);
    if (number == label_of_spelling_.size()) {
      label_of_spelling_.push_back(
          labels_.try_emplace(subject_key(spelling), spelling).first->second);
    }
    return label_of_spelling_[number];
  }

  std::vector<Member> members(std::size_t family) const {
    std::vector<Member> group;
    for (std::uint32_t at = 0; at < columns_.size(); ++at) {
      const Seen& seen = columns_[at];
      const auto subject = subject_in(names_[at], seen.column, family);
      if (!subject || (family > 0 && !seen.holds_chances())) continue;
      auto known = labels_.find(subject_key(*subject));
      if (known == labels_.end() && ascii_lower(*subject).starts_with("class_")) {
        known = labels_.find(subject_key(subject->substr(subject->find('_') + 1)));
      }
      if (known != labels_.end()) {
        group.push_back({at, known->second, true});
      } else if (family == 0 || seen.column.role == Use::one_slice) {
        group.push_back({at, *subject, false});
      }
    }
    return group;
  }

  // As scikit-learn orders `classes_`.
  std::vector<std::string> sorted_labels() const {
    std::vector<std::string> sorted;
    sorted.reserve(labels_.size());
    for (const auto& entry : labels_) sorted.push_back(entry.second);
    std::ranges::sort(sorted, {}, [](const std::string& label) {
      return std::pair(parse_number(label), std::string_view(label));
    });
    return sorted;
  }

  std::string other_than(const std::string& label) const {
    const std::vector<std::string> both = sorted_labels();
    return both[both[0] == label ? 1 : 0];
  }

  bool sums_to_one(std::span<const Member> group) const {
    return std::ranges::all_of(rows_, [&](const Row& row) {
      double sum = 0;
      for (const Member& member : group) sum += row[member.at];
      return std::isnan(sum) || std::abs(sum - 1) <= 0.02 + 0.005 * group.size();
    });
  }

  // Whether the likeliest label is nearly always the predicted one, where there is one.
  bool agrees_with_predictions(std::span<const Member> group) const {
    std::size_t against = 0;
    for (const Row& row : rows_) {
      const auto own = std::ranges::find(group, row.predicted, &Member::label);
      const auto beats_it = [&](const Member& other) { return row[other.at] > row[own->at]; };
      if (own != group.end() && std::ranges::any_of(group, beats_it)) ++against;
    }
    return against * 10 <= rows_.size();
  }

  // Columns 0, 1, 2 for other labels, as `DataFrame(model.predict_proba(X))` names them.
  bool by_position(std::vector<Member>& group) const {
    const std::vector<std::string> sorted = sorted_labels();
    std::vector<Member> numbered;
    bool all_known = true;
    for (const Member& member : group) {
      if (parse_number(member.label) != static_cast<double>(numbered.size())) continue;
      if (numbered.size() == sorted.size()) return false;
      all_known = all_known && member.known;
      numbered.push_back({member.at, sorted[numbered.size()], true});
    }
    if (all_known || numbered.size() < 2 || numbered.size() != sorted.size() ||
        !sums_to_one(numbered) || !agrees_with_predictions(numbered)) {
      return false;
    }
    group = std::move(numbered);
    return true;
  }

  // The neighbouring columns that include those named as labels and add up to 1. A class that no
  // row has is known by that alone. Columns of 0 and 1 that ignore the predictions encode gold.
  std::vector<Member> whole_distribution(const std::vector<Member>& bare) const {
    constexpr std::size_t most_unseen = 20;
    const std::size_t first = std::ranges::find_if(bare, &Member::known) - bare.begin();
    std::size_t end = bare.size();
    while (end > first && !bare[end - 1].known) --end;
    std::vector<std::vector<Member>> tries{bare, {}};
    std::ranges::copy_if(bare, std::back_inserter(tries.back()), &Member::known);
    for (std::size_t before = 0; before <= std::min(first, most_unseen); ++before) {
      for (std::size_t after = 0; after <= std::min(bare.size() - end, most_unseen); ++after) {
        const auto window = std::span(bare).subspan(first - before, end + after - first + before);
        tries.emplace_back(window.begin(), window.end());
      }
    }
    for (const std::vector<Member>& group : tries) {
      if (group.size() < 2 || !sums_to_one(group)) continue;
      const auto is_fraction = [&](const Row& row) {
        return std::ranges::any_of(
            group, [&](const Member& member) { return row[member.at] > 0 && row[member.at] < 1; });
      };
      const bool predicts = !rows_.empty() && !rows_.front().predicted.empty();
      if (std::ranges::any_of(rows_, is_fraction) || (predicts && agrees_with_predictions(group))) {
        return group;
      }
    }
    return {};
  }

  std::optional<std::uint32_t> lone_column() const {
    for (std::uint32_t at = 0; at < columns_.size(); ++at) {
      const Seen& seen = columns_[at];
      if (seen.column.role == Use::one_slice && seen.holds_chances() &&
          names_a_lone_probability(column_key(names_[at]))) {
        return at;
      }
    }
    return std::nullopt;
  }

  // It is of the positive one of two labels, or else of whichever label was predicted.
  void read_lone_column(std::uint32_t at, ProbabilityColumns& found) const {
    const std::string name(names_[at]);
    std::map<std::string, std::array<double, 2>> range;  // Of the values, by predicted label.
    for (const Row& row : rows_) {
      if (row.predicted.empty() || std::isnan(row[at])) continue;
      auto& [low, high] =
          range.try_emplace(row.predicted, std::array{row[at], row[at]}).first->second;
      low = std::min(low, row[at]);
      high = std::max(high, row[at]);
    }
    if (labels_.size() == 2 && (range.empty() || columns_[at].least < 0.5)) {
      const std::vector<std::string> both = sorted_labels();
      const auto lies_above = [&](std::size_t upper) {
        return range.size() == 2 && range[both[upper]][0] >= range[both[1 - upper]][1];
      };
      // A "score" may be a grade of the answer, so it must explain the predictions.
      if (column_key(name) == "score" && range.size() == 2 && !lies_above(0) && !lies_above(1))
        return;
      const std::size_t positive = lies_above(0) && !lies_above(1) ? 0 : 1;
      found.by_name[name] = {Use::one_probability, 0, both[positive]};
      found.other_label = both[1 - positive];
      found.notice = fmt::format(R"(took "{}" as the probability of "{}"; prob_LABEL says which)",
                                 name, both[positive]);
    } else if (!range.empty() && column_key(name).find("prob") != name.npos &&
               std::ranges::none_of(columns_, [](const Seen& seen) {
                 return seen.column.role == Use::confidence;
               })) {
      found.by_name[name] = {Use::confidence};
      found.notice = fmt::format(R"(took "{}" as the confidence in the predicted label)", name);
    }
  }

  const ColumnOfName& column_of_;
  NameTable names_;
  std::vector<Seen> columns_;
  NameTable spellings_;
  std::vector<std::string> label_of_spelling_;
  std::map<std::string, std::string> labels_;  // By `subject_key`.
  std::map<std::string, std::size_t> sampled_;
  std::vector<Row> rows_;
};

}  // namespace

bool may_hold_probability_columns(const Record& first, const ColumnOfName& column_of) {
  ColumnSurvey survey(column_of);
  survey.add(first);
  return survey.could_matter();
}

ProbabilityColumns survey_probability_columns(const EachRecord& each_record,
                                              const ColumnOfName& column_of) {
  ColumnSurvey survey(column_of);
  struct Settled : std::exception {};
  try {
    each_record([&, rows = std::size_t{0}](const Record& record) mutable {
      survey.add(record);
      ++rows;
      if (rows > 1000 && std::has_single_bit(rows) && survey.is_settled()) throw Settled();
    });
  } catch (const Settled&) {
    return survey.conclusion();
  }
  return survey.conclusion();
}

}  // namespace assay
