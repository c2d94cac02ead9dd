#include "harness/import/outcome_piece.h"

#include "corpus/label_sets.h"
#include "support/text/text.h"

namespace assay {

[[gnu::flatten]] void OutcomePiece::add(const Prediction& prediction, std::size_t line) {
  for (std::uint32_t at = 0; const auto& [name, value] : prediction.slices) {
    if (at >= slices.size() || !is_same_text(slice_names[at], name)) at = slice_names.add(name);
    if (at == slices.size()) slices.emplace_back();
    Slice& slice = slices[at++];
    slice.value_of_row.resize(rows.size(), SliceColumn::absent);
    slice.value_of_row.push_back(slice.values.add(value));
  }
  if (prediction.must_pass) must_pass.push_back(rows.size());
  ids += prediction.id;
  const bool is_set = is_label_set(prediction.label);
  if (is_set) chances.add(prediction);
  const LabelId gold = spellings.add(prediction.label);
  const LabelId predicted = is_same_text(prediction.predicted, prediction.label)
                                ? gold
                                : spellings.add(prediction.predicted);
  rows.push_back(
      {.gold = gold,
       .predicted = predicted,
       .raw =
           prediction.raw_predicted.empty() ? predicted : spellings.add(prediction.raw_predicted),
       .group = prediction.group.empty() ? absent : groups.add(prediction.group),
       .repeat = prediction.repeat.value_or(absent),
       .id_hash = NameTable::hash_of(prediction.id),
       .id_end = ids.size(),
       .line = line,
       .confidence = prediction.confidence.value_or(NAN),
       .gold_probability = is_set ? NAN : gold_probabilities.add(prediction, rows.size()),
       .weight = prediction.weight.value_or(NAN)});
}

// The large parts keep their memory.
void OutcomePiece::clear() {
  rows.clear();
  ids.clear();
  *this = OutcomePiece{.rows = std::move(rows), .ids = std::move(ids)};
}

}  // namespace assay
