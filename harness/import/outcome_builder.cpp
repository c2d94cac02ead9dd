#include "harness/import/outcome_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "corpus/ordinal.h"
#include "harness/metrics/joined_labels.h"
#include "harness/store/prediction_columns.h"
#include "support/text/text.h"

namespace assay {
namespace {

// A column with more values than this names cases, not slices of them.
constexpr std::size_t most_slice_values = 500;
constexpr std::size_t most_slices = 100;

bool is_class(std::string_view label) { return label != abstain_column && label != error_column; }

}  // namespace

OutcomeBuilder::OutcomeBuilder(std::string file, const PredictionFileOptions& options)
    : file_(std::move(file)),
      limits_(options.limits),
      most_rows_(options.most_rows()),
      notify_(options.notify),
      reads_weights_(!options.table.unweighted) {}

LabelId OutcomeBuilder::label_id(std::string_view spelling, std::size_t line) {
  const LabelId id = spellings_.add(spelling);
  if (id < key_of_spelling_.size()) return id;
  first_line_of_spelling_.push_back(line);
  key_of_spelling_.push_back(label_keys_.add(label_key(spelling)));
  if (is_class(spelling)) add_label_keys(spelling, class_keys_);
  if (class_keys_.size() > limits_.labels) {
    throw Error(Place{file_, line},
                fmt::format("more than {} distinct labels", with_commas(limits_.labels)),
                {"that usually means the wrong column: see --label-column and --predicted-column",
                 "or raise the limit with --max-labels"});
  }
  return id;
}

void OutcomeBuilder::place_in_case(const OutcomePiece::Row& given, std::string_view id,
                                   std::string_view group, Outcome& row) {
  const auto refusal = [&](const std::string& cause, const char* mend) {
    return Error(Place{file_, given.line}, cause, {mend});
  };
  const bool is_numbered = given.repeat != OutcomePiece::absent;
  if (!rows_.empty() && id.empty() != (ids_.size() == 0)) {
    throw refusal("some rows have an id and some have none", "give every row an id, or none");
  }
  if (id.empty() && is_numbered && given.repeat > 1 && group.empty()) {
    throw refusal("the row is a repeat, but has no id",
                  "add an id column, so that the repeats of a case count as one case");
  }
  row.item = id.empty() ? cases_.size() : ids_.add(id, given.id_hash);
  if (row.item == cases_.size()) {
    row.unit = unit_count_;
    if (!group.empty()) {
      const std::uint32_t number = groups_.add(group);
      if (number == unit_of_group_.size()) unit_of_group_.push_back(row.unit);
      row.unit = unit_of_group_[number];
    }
    if (row.unit == unit_count_) ++unit_count_;
    cases_.push_back({row.gold, row.unit, 1, !group.empty()});
    row.repeat = is_numbered ? given.repeat : 0;
    return;
  }
  CaseSeen& seen = cases_[row.item];
  if (key_of_spelling_[seen.gold] != key_of_spelling_[row.gold]) {
    throw refusal(fmt::format(R"(the id "{}" has the gold label "{}" here and "{}" above)", id,
                              spellings_[row.gold], spellings_[seen.gold]),
                  "give each case an id of its own");
  }
  const auto known = groups_.find(group);
  if (group.empty() ? seen.grouped : !known || unit_of_group_[*known] != seen.unit) {
    throw refusal(fmt::format(R"(the id "{}" is in another group here than above)", id),
                  "give all rows of a case one group, or each case an id of its own");
  }
  row.unit = seen.unit;
  row.repeat = is_numbered ? given.repeat : seen.rows;
  ++seen.rows;
}

void OutcomeBuilder::add_slices(const OutcomePiece& piece) {
  for (std::uint32_t at = 0; at < piece.slices.size(); ++at) {
    const std::uint32_t number = slice_names_.add(piece.slice_names[at]);
    if (number >= most_slices) continue;
    if (number == slices_.size()) slices_.emplace_back().value_of_row.reserve(expected_rows_);
    SliceSeen& slice = slices_[number];
    if (slice.too_varied) continue;
    const OutcomePiece::Slice& given = piece.slices[at];
    std::vector<std::uint32_t> values;
    while (values.size() < given.values.size())
      values.push_back(slice.values.add(given.values[values.size()]));
    slice.value_of_row.resize(rows_.size(), SliceColumn::absent);
    for (const std::uint32_t value : given.value_of_row)
      slice.value_of_row.push_back(value == SliceColumn::absent ? value : values[value]);
    if (slice.values.size() > most_slice_values) slice = {.too_varied = true};
  }
}

void OutcomeBuilder::expect(std::size_t rows) {
  rows = expected_rows_ = std::min(rows, most_rows_);
  rows_.reserve(rows);
  cases_.reserve(rows);
}

void OutcomeBuilder::append(const OutcomePiece& piece) {
  constexpr std::size_t rows_ahead = 64;
  const std::size_t first = rows_.size();
  if (piece.rows.size() > most_rows_ - first)
    throw too_many_rows({file_, piece.rows[most_rows_ - first].line}, most_rows_);
  if (!piece.ids.empty()) ids_.reserve(expected_rows_);
  add_slices(piece);
  gold_probabilities_.append(piece.gold_probabilities, first);
  chances_.append(piece.chances);
  // The piece numbers its spellings in the order in which they come.
  std::vector<LabelId> labels;
  const std::array<std::optional<LabelId>, 2> no_classes{piece.spellings.find(abstain_column),
                                                         piece.spellings.find(error_column)};
  for (std::size_t at = 0, id_start = 0; at < piece.rows.size();
       id_start = piece.rows[at++].id_end) {
    const OutcomePiece::Row& given = piece.rows[at];
    // In bursts, so that the misses overlap.
    for (std::size_t ahead = at;
         at % rows_ahead == 0 && ahead < std::min(at + rows_ahead, piece.rows.size()); ++ahead)
      ids_.prefetch(piece.rows[ahead].id_hash);
    if (given.gold == no_classes[0] || given.gold == no_classes[1]) {
      throw Error(Place{file_, given.line},
                  fmt::format("\"{}\" cannot be a gold label", piece.spellings[given.gold]),
                  {"rename it: that name is kept for cases without a verdict"});
    }
    while (labels.size() <= std::max({given.gold, given.predicted, given.raw}))
      labels.push_back(label_id(piece.spellings[labels.size()], given.line));
    Outcome row{.gold = labels[given.gold],
                .predicted = labels[given.predicted],
                .raw = labels[given.raw],
                .confidence = given.confidence,
                .gold_probability = given.gold_probability};
    const bool has_weight = reads_weights_ && !std::isnan(given.weight);
    if (has_weight) row.weight = given.weight;
    if (std::exchange(has_weights_, has_weight) == !has_weight)
      throw Error(Place{file_, given.line}, "some rows have a weight and some have none",
                  {"give every row one, or ignore them with --unweighted"});
    place_in_case(given, std::string_view(piece.ids).substr(id_start, given.id_end - id_start),
                  given.group == OutcomePiece::absent ? "" : piece.groups[given.group], row);
    rows_.push_back(row);
  }
  for (const std::size_t at : piece.must_pass) must_pass_.push_back(rows_[first + at].item);
}

std::vector<std::string> OutcomeBuilder::gold_labels() const {
  std::vector<bool> is_gold(spellings_.size());
  for (const CaseSeen& seen : cases_) is_gold[seen.gold] = true;
  std::vector<std::string> labels;
  for (LabelId id = 0; id < is_gold.size(); ++id) {
    if (is_gold[id]) labels.emplace_back(spellings_[id]);
  }
  return labels;
}

bool OutcomeBuilder::has_only_labels() const {
  const auto has_chances = [](const Outcome& row) {
    return row.has_confidence() || !std::isnan(row.gold_probability);
  };
  return spellings_.size() == class_keys_.size() &&
         ids_.size() + groups_.size() + slices_.size() == 0 &&
         std::ranges::none_of(rows_, has_chances);
}

LabelTally OutcomeBuilder::tally_labels(std::span<const std::size_t> counts) const {
  std::vector<std::pair<std::size_t, std::size_t>> uses(spellings_.size());
  for (std::size_t at = 0; const Outcome& row : rows_) {
    const std::size_t count = counts.empty() ? 1 : counts[at++];
    uses[row.gold].first += count;
    uses[row.predicted].second += count;
    if (row.raw != row.predicted) uses[row.raw].second += count;
  }
  LabelTally tally;
  for (LabelId id = 0; id < spellings_.size(); ++id) {
    if (is_class(spellings_[id]))
      tally.add({std::string(spellings_[id]),
                 uses[id].first,
                 uses[id].second,
                 {file_, first_line_of_spelling_[id]}});
  }
  return tally;
}

void OutcomeBuilder::apply_floor(double floor, const std::string& abstention) {
  if (!rows_.empty() && std::ranges::none_of(rows_, &Outcome::has_confidence)) {
    notify_(fmt::format("{}: no row has a \"confidence\", so the floor changes nothing", file_));
  }
  for (Outcome& row : rows_) {
    if (!row.has_confidence()) continue;
    row.predicted = row.confidence < floor ? label_id(abstention, 0) : row.raw;
  }
}

void OutcomeBuilder::refuse_doubled_repeats() const {
  if (cases_.size() == rows_.size()) return;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> keys;
  keys.reserve(rows_.size());
  for (const Outcome& row : rows_) keys.emplace_back(row.item, row.repeat);
  std::ranges::sort(keys);
  if (const auto doubled = std::ranges::adjacent_find(keys); doubled != keys.end()) {
    throw Error(
        Place{file_},
        fmt::format("the id \"{}\" has repeat {} twice", ids_[doubled->first], doubled->second),
        {"remove one of the rows, or number the repeats apart"});
  }
}

// Of a label's spellings, gold's wins, then the commonest, then the first in the alphabet.
void OutcomeBuilder::name_labels(Outcomes& outcomes, const LabelScheme& scheme) {
  std::vector<std::pair<std::int64_t, std::int64_t>> uses(spellings_.size());
  for (const Outcome& row : outcomes.rows) {
    ++uses[row.gold].first;
    ++uses[row.predicted].second;
  }
  std::vector<LabelId> by_claim(spellings_.size());
  std::iota(by_claim.begin(), by_claim.end(), 0);
  std::ranges::sort(by_claim, {}, [&](LabelId id) {
    return std::tuple(-uses[id].first, -uses[id].second, spellings_[id]);
  });
  std::vector<std::string> name_of_key(label_keys_.size());
  for (const LabelId id : by_claim) {
    std::string& name = name_of_key[key_of_spelling_[id]];
    if (name.empty()) name = spellings_[id];
  }

  std::ranges::copy_if(name_of_key, std::back_inserter(outcomes.labels), is_class);
  sort_classes(outcomes.labels, scheme);
  outcomes.class_count = outcomes.labels.size();
  for (const char* other : {abstain_column, error_column}) {
    if (std::ranges::count(name_of_key, other) > 0) outcomes.labels.emplace_back(other);
  }
  std::vector<LabelId> id_of_key(name_of_key.size());
  for (LabelId id = 0; id < outcomes.labels.size(); ++id)
    id_of_key[key_of_spelling_[spellings_.add(outcomes.labels[id])]] = id;
  std::vector<LabelId> final_id;
  final_id.reserve(key_of_spelling_.size());
  for (const LabelId key : key_of_spelling_) final_id.push_back(id_of_key[key]);
  for (Outcome& row : outcomes.rows) {
    for (LabelId* label : {&row.gold, &row.predicted, &row.raw}) *label = final_id[*label];
  }
}

void OutcomeBuilder::settle_slices(Outcomes& outcomes) {
  std::vector<std::string> left_out;
  for (std::uint32_t number = 0; number < slice_names_.size(); ++number) {
    if (number >= most_slices || slices_[number].too_varied) {
      left_out.emplace_back(slice_names_[number]);
      continue;
    }
    SliceSeen& seen = slices_[number];
    SliceColumn& column = outcomes.slices.emplace_back(std::string(slice_names_[number]));
    for (std::uint32_t value = 0; value < seen.values.size(); ++value) {
      column.values.emplace_back(seen.values[value]);
    }
    column.value_of_row = std::move(seen.value_of_row);
    column.value_of_row.resize(outcomes.rows.size(), SliceColumn::absent);
  }
  if (!left_out.empty()) {
    notify_(fmt::format("no figures by {}: slices are the first {} columns with at most {} values",
                        join_some(left_out, 5), most_slices, most_slice_values));
  }
}

// Only their ratios matter, and equal ones are as none.
void OutcomeBuilder::settle_weights(Outcomes& outcomes) const {
  if (has_weights_ != true) return;
  double total = 0;
  for (const Outcome& row : outcomes.rows) {
    total += row.weight;
    outcomes.is_weighted |= row.weight != outcomes.rows.front().weight;
  }
  if (total == 0)
    throw Error(Place{file_}, "every weight is 0", {"mend them, or ignore them with --unweighted"});
  const double mean = total / static_cast<double>(outcomes.rows.size());
  for (Outcome& row : outcomes.rows) row.weight = outcomes.is_weighted ? row.weight / mean : 1;
}

Outcomes OutcomeBuilder::take_outcomes(const std::string& abstention, const LabelScheme& scheme) {
  if (rows_.empty()) {
    throw Error(Place{file_}, "there are no predictions in it",
                {R"(each row needs a gold "label", and "predicted" or "error")"});
  }
  refuse_doubled_repeats();
  Outcomes outcomes{.case_count = cases_.size(),
                    .unit_count = unit_count_,
                    .rows = std::move(rows_),
                    .must_pass = std::move(must_pass_)};
  if (scheme.kind == TaskKind::ordinal)
    require_positions(gold_labels(), scheme.order, Place{file_});
  name_labels(outcomes, scheme);
  settle_weights(outcomes);
  const auto found = is_class(abstention)
                         ? std::ranges::find(outcomes.labels, label_key(abstention), label_key)
                         : outcomes.labels.end();
  if (found != outcomes.labels.end()) outcomes.abstention = found - outcomes.labels.begin();
  add_label_space(outcomes, scheme);
  if (scheme.kind == TaskKind::multi)
    outcomes.chances = chances_.of_classes(outcomes.space->classes);
  if (const auto doubt = scheme.kind == TaskKind::multi
                             ? std::nullopt
                             : gold_probabilities_.settle(outcomes, gold_labels()))
    notify_(fmt::format("{}: {}", file_, *doubt));
  settle_slices(outcomes);
  return outcomes;
}

}  // namespace assay
