#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>
#include <span>

#include "harness/import/lone_score.h"
#include "harness/import/probability_names.h"
#include "harness/import/score_cells.h"
#include "harness/import/surveyed_columns.h"
#include "harness/metrics/outcomes.h"
#include "support/text/name_table.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t sampled_rows_a_label = 50;
constexpr std::int64_t most_leading_slips = 20;
constexpr std::size_t most_surveyed_labels = 2000;

class ColumnSurvey {
 public:
  ColumnSurvey(const SurveyedColumns& known, const PredictionFileOptions& options)
      : known_(known), options_(options) {}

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
    Row row{label_of(answer[0], false), label_of(answer[1], true),
            std::vector<double>(columns_.size(), NAN)};
    for (const Field& field : record.fields) {
      const std::uint32_t at = number_of(field.name);
      Seen& seen = columns_[at];
      if (seen.surplus <= -most_leading_slips || means_nothing(trim(field.value)) ||
          &field == answer[0] || &field == answer[1])
        continue;
      const std::optional<double> value = number_in(field);
      seen.surplus += value ? 1 : -1;
      if (!value) continue;
      row.values[at] = *value;
      seen.range = {std::min(seen.range[0], *value), std::max(seen.range[1], *value)};
      seen.has_fractions = seen.has_fractions || *value != std::floor(*value);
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
    const auto [group, is_by_position] = family_of_scores();
    return !is_by_position && labels_.size() > 1 && group.size() == labels_.size() &&
           std::ranges::all_of(group, &Member::known);
  }

  void conclude(const std::string& file, SurveyedColumns& found) const {
    if (std::ranges::any_of(
            columns_, [](const Seen& seen) { return seen.column.role == Use::probabilities; }))
      return;
    const auto [group, is_by_position] = family_of_scores();
    if (is_by_position && rows_.front().predicted.empty()) {
      throw Error(
          Place{file},
          fmt::format(R"(cannot tell which labels the columns "{}" to "{}" are of)",
                      names_[group.front().at], names_[group.back().at]),
          {"name the columns for their labels, add the predictions, or give --predicted-map "
           "0=LABEL and so on"});
    }
    refuse_mixed_up_names(group, file);
    for (const Member& member : group)
      found.by_name[std::string(names_[member.at])] = {Use::one_probability, 0, member.label};
    if (group.size() == 1 && labels_.size() == 2) found.other_label = other_than(group[0].label);
    if (!group.empty()) {
      found.scale = scale_of(group);
    } else if (const auto lone = lone_column(); lone && !labels_.empty()) {
      read_lone_score(lone_score(*lone), file, options_, found);
    }
  }

 private:
  struct Seen {
    Column column;
    std::int64_t surplus = 0;  // Of numbers over other texts.
    LoneScore::Range range{INFINITY, -INFINITY};
    bool has_fractions = false;

    // A few texts among them are slips, which the reader refuses by their line.
    bool holds_numbers() const { return surplus > 0; }
    bool holds_chances() const { return holds_numbers() && range[0] >= 0 && range[1] <= 1 + 1e-6; }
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

  struct Family {
    std::vector<Member> group;
    bool is_by_position = false;
  };

  std::string subject_key(std::string_view label) const {
    return label_key(options_.labels.mapped_answer(label));
  }

  Family family_of_scores() const {
    for (std::size_t family = 0; family <= bare_family; ++family) {
      std::vector<Member> group = members(family);
      if (by_position(group)) return {group, true};
      if (family == bare_family) group = whole_distribution(group);
      if (std::ranges::any_of(group, &Member::known)) return {group};
    }
    return {};
  }

  bool names_logits(std::uint32_t at) const {
    const std::string key = column_key(names_[at]);
    return key.starts_with("logit") || key.starts_with("logprob") || key.ends_with("_logit");
  }

  ScoreScale scale_of(std::span<const Member> group) const {
    const auto is_logit = [&](const Member& member) {
      return names_logits(member.at) || (columns_[member.at].range[0] < 0 &&
                                         columns_[member.at].column.role != Use::one_probability);
    };
    if (std::ranges::any_of(group, is_logit)) return ScoreScale::logits;
    // A label with no column would have the rest.
    const bool is_whole = std::ranges::count_if(group, &Member::known) == std::ssize(labels_);
    const auto is_off = [&](const Row& row) {
      double sum = 0;
      for (const Member& member : group) sum += row[member.at];
      return sum > 1 + rounding_of_a_sum(group.size()) ||
             (is_whole && sum < 1 - rounding_of_a_sum(group.size()));
    };
    return group.size() > 1 && std::ranges::any_of(rows_, is_off) ? ScoreScale::weights
                                                                  : ScoreScale::chances;
  }

  std::uint32_t number_of(std::string_view name) {
    const std::uint32_t number = names_.add(name);
    if (number == columns_.size()) columns_.push_back({known_.column(name, options_)});
    return number;
  }

  // The first spelling met stands for the others.
  std::string label_of(const Field* field, bool is_answer) {
    std::string_view spelling = field == nullptr ? "" : trim(field->value);
    const auto mapped =
        is_answer ? mapped_label(options_.labels.predicted_map, spelling) : std::nullopt;
    if (mapped) spelling = *mapped;
    if (spelling.empty() || (means_nothing(spelling) && options_.labels.skip_unlabelled) ||
        spelling == abstain_column || spelling == error_column ||
        spellings_.size() > most_surveyed_labels)
      return "";
    const std::uint32_t number = spellings_.add(spelling);
    if (number == label_of_spelling_.size()) {
      const std::string name =
          mapped_label(options_.labels.map, spelling).value_or(std::string(spelling));
      label_of_spelling_.push_back(labels_.try_emplace(label_key(name), spelling).first->second);
    }
    return label_of_spelling_[number];
  }

  std::vector<Member> members(std::size_t family) const {
    std::vector<Member> group;
    for (std::uint32_t at = 0; at < columns_.size(); ++at) {
      const Seen& seen = columns_[at];
      const auto subject = subject_in(names_[at], seen.column, family);
      // Scores and logits may be any numbers, where there is one for each of several labels.
      const bool is_free =
          family < bare_family && seen.holds_numbers() &&
          (names_logits(at) ||
           (seen.has_fractions && column_key(names_[at]).find("score") != std::string::npos));
      if (!subject || (family > 0 && !seen.holds_chances() && !is_free)) continue;
      auto known = labels_.find(subject_key(*subject));
      if (known == labels_.end() && ascii_lower(*subject).starts_with("class_")) {
        known = labels_.find(subject_key(subject->substr(subject->find('_') + 1)));
      }
      if (known != labels_.end()) {
        // It is mapped with the rows' predictions, and must not be mapped twice.
        const bool is_mapped = mapped_label(options_.labels.predicted_map, *subject).has_value();
        group.push_back({at, is_mapped ? *subject : known->second, true});
      } else if (family == 0 || seen.column.role == Use::one_slice) {
        group.push_back({at, *subject, false});
      }
    }
    const auto is_signed = [&](const Member& member) {
      return names_logits(member.at) || columns_[member.at].range[0] < 0;
    };
    const auto is_chance = [&](const Member& member) {
      return family == 0 || columns_[member.at].holds_chances();
    };
    if (!std::ranges::all_of(group, is_chance) &&
        (group.size() < 2 || std::ranges::none_of(group, is_signed)) &&
        !names_logits(group.front().at))
      group.clear();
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

  // A threshold may overrule the likeliest label, but never gives each label another's place.
  void refuse_mixed_up_names(std::span<const Member> group, const std::string& file) const {
    constexpr std::size_t fewest_rows = 10;
    if (group.size() < 2) return;
    std::map<std::string, std::map<std::string, std::size_t>> answers;  // By the likeliest label.
    std::size_t rows = 0;
    for (const Row& row : rows_) {
      if (row.predicted.empty() || std::isnan(row[group.front().at])) continue;
      const auto chance = [&](const Member& member) { return row[member.at]; };
      ++answers[std::ranges::max_element(group, {}, chance)->label][row.predicted];
      ++rows;
    }
    std::map<std::string, std::string> column_of;
    for (const auto& [likeliest, counts] : answers) {
      if (counts.size() > 1 || !column_of.emplace(counts.begin()->first, likeliest).second) return;
    }
    if (rows < fewest_rows || column_of.size() < 2) return;
    for (const auto& [answer, column] : column_of) {
      if (subject_key(answer) == subject_key(column) || answer.starts_with('[')) continue;
      throw Error(Place{file},
                  fmt::format(R"(wherever "{}" has the highest probability, "{}" is predicted)",
                              column, answer),
                  {"name the probabilities in the model's own order, which is its classes_"});
    }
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
        (scale_of(numbered) != ScoreScale::logits && !sums_to_one(numbered)) || rows_.empty() ||
        !agrees_with_predictions(numbered)) {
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
      if (seen.column.role == Use::one_slice && seen.holds_numbers() &&
          (known_.lone_score.empty() ? names_a_lone_probability(column_key(names_[at]))
                                     : names_[at] == known_.lone_score)) {
        return at;
      }
    }
    for (std::uint32_t at = 0; at < columns_.size(); ++at) {
      if (columns_[at].column.role == Use::confidence && is_of_one_label(at)) return at;
    }
    return std::nullopt;
  }

  // A "confidence" that is under a half for one answer of two, and over it for the other.
  bool is_of_one_label(std::uint32_t at) const {
    constexpr std::size_t fewest_rows = 6;
    std::set<std::pair<std::string, bool>> sides;
    for (const Row& row : rows_) {
      if (!row.predicted.empty() && row[at] != 0.5) sides.emplace(row.predicted, row[at] > 0.5);
    }
    return labels_.size() == 2 && rows_.size() >= fewest_rows && columns_[at].holds_chances() &&
           sides.size() == 2 && sides.begin()->first != sides.rbegin()->first &&
           sides.begin()->second != sides.rbegin()->second;
  }

  LoneScore lone_score(std::uint32_t at) const {
    LoneScore score{.name = std::string(names_[at]),
                    .range = columns_[at].range,
                    .has_fractions = columns_[at].has_fractions,
                    .labels = sorted_labels()};
    for (const Row& row : rows_) {
      if (row.predicted.empty() || std::isnan(row[at])) continue;
      auto& [low, high] =
          score.by_answer.try_emplace(row.predicted, std::array{row[at], row[at]}).first->second;
      low = std::min(low, row[at]);
      high = std::max(high, row[at]);
    }
    score.has_confidences = std::ranges::any_of(
        columns_, [](const Seen& seen) { return seen.column.role == Use::confidence; });
    return score;
  }

  const SurveyedColumns& known_;
  const PredictionFileOptions& options_;
  NameTable names_;
  std::vector<Seen> columns_;
  NameTable spellings_;
  std::vector<std::string> label_of_spelling_;
  std::map<std::string, std::string> labels_;  // By `subject_key`.
  std::map<std::string, std::size_t> sampled_;
  std::vector<Row> rows_;
};

}  // namespace

void survey_scores(const EachRecord& each_record, const std::string& file,
                   const PredictionFileOptions& options, SurveyedColumns& columns) {
  constexpr std::size_t rows_to_see = 256;
  ColumnSurvey survey(columns, options);
  std::size_t rows = 0;
  each_record([&](const Record& record) {
    survey.add(record);
    ++rows;
    if (rows == rows_to_see) return survey.could_matter();
    return rows < 1000 || !std::has_single_bit(rows) || !survey.is_settled();
  });
  survey.conclude(file, columns);
}

}  // namespace assay
