#include "harness/metrics/joined_labels.h"

namespace assay {

void add_label_space(Outcomes& outcomes, const LabelScheme& scheme) {
  std::vector<bool> occurs(outcomes.labels.size());
  for (const Outcome& row :
       scheme.kind == TaskKind::single ? std::span<const Outcome>() : outcomes.rows) {
    occurs[row.gold] = true;
    occurs[row.predicted] = true;
  }
  outcomes.space =
      make_label_space(outcomes.labels, outcomes.class_count, scheme, outcomes.abstention, occurs);
}

JoinedLabels::JoinedLabels(std::span<const Outcomes* const> runs) {
  LabelScheme scheme;
  std::vector<std::string>& labels = outcomes.labels;
  for (const Outcomes* run : runs) {
    if (scheme.kind == TaskKind::single) scheme = run->scheme();
    for (const std::string& label : std::span(run->labels).first(run->class_count)) {
      if (id_of_key_.emplace(label_key(label), 0).second) labels.push_back(label);
    }
  }
  sort_classes(labels, scheme);
  outcomes.class_count = labels.size();
  labels.insert(labels.end(), {abstain_column, error_column});
  for (LabelId id = 0; id < labels.size(); ++id) id_of_key_[label_key(labels[id])] = id;
  for (const Outcomes* run : runs) {
    if (run->abstention && !outcomes.abstention)
      outcomes.abstention = id_of_key_.at(label_key(run->labels[*run->abstention]));
  }
  outcomes.space = make_label_space(labels, outcomes.class_count, scheme, outcomes.abstention);
}

std::vector<LabelId> JoinedLabels::numbers_of(std::span<const std::string> labels) const {
  std::vector<LabelId> ids;
  for (const std::string& label : labels) ids.push_back(id_of_key_.at(label_key(label)));
  return ids;
}

}  // namespace assay
