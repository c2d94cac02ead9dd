#include "corpus/formats/label_reading.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/formats/label_cells.h"
#include "corpus/label_sets.h"
#include "support/text/text.h"

namespace assay {
namespace {

void add_use(const std::string& spelling, const LabelUse& use,
             std::map<std::string, LabelUse>& uses) {
  LabelUse& sum = uses[spelling];
  if (sum.as_gold == 0) {
    sum.spelling = spelling;
    sum.first_as_gold = use.first_as_gold;
  }
  sum.as_gold += use.as_gold;
  sum.as_answer += use.as_answer;
  sum.fills_a_split |= use.fills_a_split;
}

}  // namespace

bool LabelReading::changes_any() const {
  const auto changes = [&](const auto& entry) {
    return entry.second.empty() || (has_sets_ ? entry.first != entry.second
                                              : label_key(entry.first) != label_key(entry.second));
  };
  return changes_form_ || std::ranges::any_of(labels_.gold, changes) ||
         std::ranges::any_of(labels_.answers, changes);
}

std::vector<std::string> LabelReading::members_in(const std::string& spelling) const {
  if (is_label_set(spelling)) return members_of(spelling);
  if (is_pair_of_indicators(spelling) && pairs_are_indicators_) {
    return parts_of(
        fmt::format("{},{}", spelling[1] == '1' ? "0" : "", spelling[3] == '1' ? "1" : ""), ",");
  }
  if (blank_is_empty_set_ && trim(spelling).empty()) return {};
  const bool may_be_list = has_sets_ || is_pair_of_indicators(spelling);
  return (may_be_list ? listed_in(trim(spelling)) : std::nullopt).value_or(std::vector{spelling});
}

std::string LabelReading::read(const std::string& spelling,
                               const std::unordered_map<std::string, std::string>& labels,
                               bool is_gold) const {
  const auto settled = [&](const std::string& label) {
    const auto found = labels.find(label);
    return found == labels.end() ? label : found->second;
  };
  if (!has_sets_ && !changes_form_) return settled(spelling);
  std::vector<std::string> members = members_in(spelling);
  for (std::string& member : members) member = settled(member);
  if (std::erase(members, "") > 0 && (is_gold || members.empty())) return "";
  return has_sets_ ? label_set(std::move(members)) : members.empty() ? "" : members.front();
}

void LabelTally::add(const LabelUse& use) {
  if (use.as_gold + use.as_answer == 0) return;
  if (!is_label_set(use.spelling)) return add_use(use.spelling, use, plain_);
  const std::vector<std::string> members = members_of(use.spelling);
  for (const std::string& member : members) add_use(member, use, members_);
  has_gold_sets_ |= use.as_gold > 0;
  has_answer_sets_ |= use.as_answer > 0;
  if (members.empty() && empty_.as_gold == 0) empty_ = use;
  if (members.size() > 1 && use.as_gold > 0 && !several_gold_) several_gold_ = use.first_as_gold;
  if (members.size() > 1 && use.as_answer > 0 && !several_answers_)
    several_answers_ = use.first_as_gold;
}

bool LabelTally::has_sets(const LabelOptions& options) const {
  const std::optional<TaskKind> kind = options.stated_kind();
  if (kind == TaskKind::multi) return true;
  if (several_gold_ && kind) {
    throw Error(
        *several_gold_,
        fmt::format("this case has several labels, and the task is {}", name_of_kind(*kind)),
        {"keep one, or give --kind multi"});
  }
  if (several_gold_ || (several_answers_ && has_gold_sets_ && !kind)) return true;
  if (several_answers_) {
    throw Error(
        *several_answers_, "the prediction is a list of several labels, and no gold label is",
        {"if a case may have several, give --kind multi", "if it is a ranking, keep the first"});
  }
  if (empty_.as_gold > 0 && !options.skip_unlabelled) {
    throw Error(empty_.first_as_gold,
                fmt::format("the label is missing, or the case has none ({} in all)",
                            counted(empty_.as_gold, "row")),
                {"leave such rows out with --skip-unlabelled",
                 "or, if a case may have no label or several, give --kind multi"});
  }
  return false;
}

LabelReading LabelTally::settle(LabelOptions options, const LabelMap& other_names,
                                const std::string& file) const {
  LabelReading reading;
  reading.pairs_are_indicators_ =
      !has_gold_sets_ && std::ranges::all_of(plain_, [](const auto& entry) {
        return entry.second.as_gold == 0 || entry.first.empty() ||
               is_pair_of_indicators(entry.first);
      });
  LabelTally whole = *this;
  for (const auto& [spelling, use] : plain_) {
    if (!is_pair_of_indicators(spelling)) continue;
    LabelUse as_set = use;
    as_set.spelling = label_set(reading.members_in(spelling));
    whole.plain_.erase(spelling);
    whole.add(as_set);
  }
  reading.has_sets_ = whole.has_sets(options);
  reading.blank_is_empty_set_ = reading.has_sets_ && !whole.has_gold_sets_;
  reading.changes_form_ =
      reading.has_sets_ ? !plain_.empty() : whole.has_gold_sets_ || whole.has_answer_sets_;
  for (const auto& [spelling, use] : whole.plain_) {
    for (const std::string& member : reading.members_in(spelling))
      add_use(member, use, whole.members_);
  }
  std::vector<LabelUse> uses;
  for (const auto& entry : whole.members_) uses.push_back(entry.second);
  // So that a refusal names the first row at fault.
  std::ranges::stable_sort(uses, {}, [](const LabelUse& use) { return use.first_as_gold.line; });
  // What a list holds is one label, whatever marks are in its name.
  for (const auto& entry : members_) {
    if (reading.has_sets_ && options.separator.empty()) options.listed.push_back(entry.first);
  }
  reading.labels_ = settle_labels(uses, options, other_names, file, reading.blank_is_empty_set_);
  return reading;
}

std::vector<std::string> LabelTally::spellings() const {
  std::vector<std::string> all;
  for (const auto* uses : {&plain_, &members_}) {
    for (const auto& entry : *uses) all.push_back(entry.first);
  }
  return all;
}

void add_label_keys(std::string_view spelling, NameTable& keys) {
  for (const std::string& member : members_of(spelling)) keys.add(label_key(member));
}

}  // namespace assay
