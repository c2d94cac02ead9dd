#include "corpus/formats/other_labels.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "corpus/formats/rival_column.h"
#include "corpus/label_sets.h"

namespace assay {
namespace {

bool names_labels(const std::string& column) {
  static const RE2 word(
      R"((?i)(^|[^a-z])(annotat(ion|or)|rater|coder|judge(ment)?|vote|label|gold)s?($|[^a-z]))");
  return RE2::PartialMatch(column, word);
}

// Such as {"label": "spam"}.
bool nests_labels(const std::string& value) {
  static const RE2 key(R"((?i)^[\[{].*["'](annotat(ion|or)|label|gold|choice)s?(_\w+)?["'] *:)");
  return RE2::PartialMatch(value, key);
}

}  // namespace

bool tells_label(const std::string& slice, std::span<const Case* const> cases) {
  std::unordered_map<std::string_view, std::string_view> labels;
  return std::ranges::all_of(cases, [&](const Case* item) {
    const auto value = item->slices.find(slice);
    return value == item->slices.end() ||
           labels.try_emplace(value->second, item->label).first->second == item->label;
  });
}

void hide_other_labels(std::span<Case> cases, const Notify& notify) {
  constexpr std::size_t sampled_values = 2000;
  struct Sample {
    std::size_t size = 0;
    RivalColumn column;
    bool nests = false;
  };
  std::map<std::string_view, Sample> samples;
  // Spread over the corpus, which may be sorted by label. A rare column is seen whole.
  for (std::size_t at = 0; const Case& item : cases) {
    const bool is_drawn = at++ % (1 + cases.size() / sampled_values) == 0;
    for (const auto& [name, value] : item.slices) {
      Sample& sample = samples[name];
      if (sample.size++ >= sampled_values / 10 && !is_drawn) continue;
      sample.column.add(item.label, value, {});
      sample.nests = sample.nests || nests_labels(value);
    }
  }
  std::set<std::string> members;  // A slice of one's name may say whether a case has it.
  for (const Case& item : cases) {
    if (samples.empty() || !is_label_set(item.label)) break;
    for (const std::string& member : members_of(label_key(item.label))) members.insert(member);
  }
  std::set<std::string> hidden;
  for (const auto& [name, sample] : samples) {
    if (!names_labels(std::string(name)) && !sample.nests && !members.contains(label_key(name)) &&
        !sample.column.echoes_labels())
      continue;
    hidden.emplace(name);
    notify(fmt::format("\"{}\" looks like another column of labels, so no classifier is shown it",
                       name));
  }
  if (hidden.empty()) return;
  for (Case& item : cases) {
    Slices shown = item.slices;
    std::erase_if(shown, [&](const auto& slice) { return hidden.contains(slice.first); });
    item.shown_slices = std::make_shared<const Slices>(std::move(shown));
  }
}

}  // namespace assay
