#include "harness/metrics/label_space.h"

#include <map>

#include "corpus/label_sets.h"
#include "corpus/ordinal.h"
#include "support/text/name_table.h"

namespace assay {
namespace {

void add_members(std::span<const std::string> labels, std::size_t class_count,
                 const std::vector<bool>& occurs, LabelSpace& space) {
  std::map<std::string, std::string> spelling_of_key;
  NameTable spellings;
  for (LabelId label = 0; label < labels.size(); ++label) {
    space.starts.push_back(space.members.size());
    if (label >= class_count || (!occurs.empty() && !occurs[label])) continue;
    for (const std::string& member : members_of(labels[label]))
      space.members.push_back(spellings.add(member));
  }
  space.starts.push_back(space.members.size());
  for (LabelId at = 0; at < spellings.size(); ++at)
    spelling_of_key.emplace(label_key(spellings[at]), spellings[at]);
  for (const auto& entry : spelling_of_key) space.classes.push_back(entry.second);
  std::ranges::sort(space.classes);
  std::vector<LabelId> class_of(spellings.size());
  for (LabelId at = 0; at < class_of.size(); ++at)
    class_of[at] =
        std::ranges::lower_bound(space.classes, spelling_of_key[label_key(spellings[at])]) -
        space.classes.begin();
  for (LabelId& member : space.members) member = class_of[member];
  for (LabelId label = 0; label < labels.size(); ++label)
    std::sort(space.members.data() + space.starts[label],
              space.members.data() + space.starts[label + 1]);
}

// As in scikit-learn, ranks are among the labels that are listed, else among those that occur.
void add_scale(std::span<const std::string> labels, const std::vector<bool>& occurs,
               LabelSpace& space) {
  space.positions = label_positions(labels, space.scheme.order);
  std::map<double, LabelId> steps;
  for (LabelId label = 0; label < labels.size(); ++label) {
    if (!std::isnan(space.positions[label]) && (occurs.empty() || occurs[label]))
      steps.emplace(space.positions[label], label);
  }
  space.lowest = steps.begin()->second;
  space.highest = steps.rbegin()->second;
  for (const double position : label_positions(space.scheme.order, space.scheme.order))
    steps.emplace(position, 0);
  std::vector<double> scale;
  for (const auto& step : steps) scale.push_back(step.first);
  for (const double position : space.positions)
    space.ranks.push_back(
        static_cast<double>(std::ranges::lower_bound(scale, position) - scale.begin()));
}

}  // namespace

std::shared_ptr<const LabelSpace> make_label_space(std::span<const std::string> labels,
                                                   std::size_t class_count,
                                                   const LabelScheme& scheme,
                                                   std::optional<LabelId> abstention,
                                                   const std::vector<bool>& occurs) {
  if (scheme.kind == TaskKind::single && !abstention) return nullptr;
  LabelSpace space{scheme, abstention};
  if (space.has_sets()) add_members(labels, class_count, occurs, space);
  if (space.is_ordered()) add_scale(labels, occurs, space);
  return std::make_shared<const LabelSpace>(std::move(space));
}

void sort_classes(std::vector<std::string>& labels, const LabelScheme& scheme) {
  std::ranges::sort(labels);
  if (scheme.kind != TaskKind::ordinal) return;
  std::map<std::string, double> positions;
  for (std::size_t at = 0; const double position : label_positions(labels, scheme.order))
    positions[labels[at++]] = std::isnan(position) ? INFINITY : position;
  std::ranges::stable_sort(labels, {},
                           [&](const std::string& label) { return positions.at(label); });
}

}  // namespace assay
