#include "corpus/formats/label_spellings.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "support/text/text.h"

namespace assay {

void LabelSpellings::add(const std::string& spelling, const Place& place) {
  if (++counts_[spelling] > 1) return;
  spellings_[fold_case(trim(spelling))].push_back(spelling);
  if (spellings_.size() > most_labels_) {
    throw Error(place, "there are more than " + counted(most_labels_, "distinct label"),
                {"so many usually means the wrong column: choose another with --label-column",
                 "or raise the limit with --max-labels"});
  }
}

std::unordered_map<std::string, std::string> LabelSpellings::settle(const Notify& notify) const {
  std::unordered_map<std::string, std::string> settled;
  std::vector<std::string> merges;
  std::vector<std::string> lookalikes;
  for (const auto& [folded, spellings] : spellings_) {
    // Of two that are as common, the one in lower case sorts last.
    const std::string chosen(trim(std::ranges::max(spellings, {}, [&](const std::string& spelling) {
      return std::tuple(counts_.at(spelling), trim(spelling));
    })));
    for (const std::string& spelling : spellings) {
      settled[spelling] = chosen;
      if (spellings.size() > 1 && spelling != chosen) {
        merges.push_back(fmt::format(R"("{}" as "{}")", spelling, chosen));
      }
    }
    if (parse_number(folded) && spellings_.contains(folded + ".0")) {
      lookalikes.push_back(fmt::format(R"("{0}" and "{0}.0")", folded));
    }
  }
  std::ranges::sort(merges);
  if (!merges.empty()) {
    notify("labels that differ only in letter case or outer spaces are one label: read " +
           join_some(merges, 6));
  }
  if (!lookalikes.empty()) {
    notify("labels are text, so these stay apart; spell them alike if they are one: " +
           join_some(lookalikes, 6));
  }
  return settled;
}

}  // namespace assay
