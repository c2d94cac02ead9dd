#include "corpus/tools/corrections.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "corpus/label_sets.h"
#include "corpus/tools/prepare.h"
#include "support/text/text.h"

namespace assay {
namespace {

// By the case's position in the corpus.
using CorrectionsByCase = std::map<std::size_t, std::vector<const LabelCorrection*>>;

bool same_label(std::string_view a, std::string_view b) {
  const auto folded = [](std::string_view label) {
    return map_members(label_set(members_of(label)), fold_case);
  };
  return folded(a) == folded(b);
}

void refuse_rival(const LabelCorrection& correction, const LabelCorrection& earlier) {
  if (same_label(correction.label, earlier.label)) return;
  throw Error(correction.place,
              fmt::format(R"(case "{}" is corrected to "{}" here, but to "{}" at {})",
                          correction.id, correction.label, earlier.label, to_string(earlier.place)),
              {"remove one of the two rows"});
}

void refuse_stale(const LabelCorrection& correction, const Case& item) {
  if (correction.was.empty() || same_label(item.label, correction.was) ||
      same_label(item.label, correction.label)) {
    return;
  }
  throw Error(correction.place,
              fmt::format(R"(case "{}" has the label "{}", but the correction says it was "{}")",
                          item.id, item.label, correction.was),
              {"the corpus changed after the correction was made, or this is another corpus",
               fmt::format(R"(remove the row, or set "was" to "{}" if it should still become "{}")",
                           item.label, correction.label)});
}

CorrectionsByCase matched(const Corpus& corpus, std::span<const LabelCorrection> corrections) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t at = 0; at < corpus.cases.size(); ++at) positions[corpus.cases[at].id] = at;
  CorrectionsByCase by_case;
  for (const LabelCorrection& correction : corrections) {
    const auto found = positions.find(correction.id);
    if (found == positions.end()) {
      throw Error(correction.place,
                  fmt::format(R"({} has no case with the id "{}")", corpus.name, correction.id),
                  {"name the corpus that the run was made on, or remove the row",
                   "an id that assay made changes with the case's text"});
    }
    std::vector<const LabelCorrection*>& rows = by_case[found->second];
    if (!rows.empty()) refuse_rival(correction, *rows.front());
    refuse_stale(correction, corpus.cases[found->second]);
    rows.push_back(&correction);
  }
  return by_case;
}

// Spells a label as the corpus does, or else as the first correction that gave it.
class KnownLabels {
 public:
  explicit KnownLabels(const Corpus& corpus)
      : labels_(labels_of(corpus)), takes_sets_(corpus.scheme.kind == TaskKind::multi) {
    for (const std::string& label : labels_) spellings_[fold_case(label)] = label;
  }

  std::string spelling_of(const LabelCorrection& correction, const Notify& notify) {
    const std::vector<std::string> members = members_of(correction.label);
    if (!takes_sets_ && members.size() != 1)
      throw Error(correction.place, "the correction is a list, and the corpus has one label a case",
                  {"give one, or --kind multi"});
    return map_members(
        takes_sets_ ? label_set(members) : members.front(), [&](const std::string& label) {
          const auto [entry, is_new] = spellings_.emplace(fold_case(label), label);
          if (is_new) {
            notify(fmt::format(R"({}: "{}" is a new label for this corpus; {})",
                               to_string(correction.place), label, suggest(label, labels_)));
          }
          return entry->second;
        });
  }

 private:
  std::vector<std::string> labels_;
  bool takes_sets_;
  std::map<std::string, std::string> spellings_;  // By folded label.
};

void add_notes(Case& item, std::span<const LabelCorrection* const> rows) {
  for (const LabelCorrection* row : rows) {
    if (row->note.empty() ||
        ("\n" + item.note + "\n").find("\n" + row->note + "\n") != item.note.npos)
      continue;
    item.note += (item.note.empty() ? "" : "\n") + row->note;
  }
}

// Without a test split, any case may have been scored.
void remind_of_old_scores(const Corpus& corpus, const AppliedCorrections& applied,
                          const Notify& notify) {
  const bool has_test = std::ranges::count(corpus.cases, Split::test, &Case::split) > 0;
  const std::size_t scored = has_test ? applied.changed_in_test : applied.changed.size();
  if (scored == 0) return;
  notify(fmt::format(
      "{} changed{}, so old scores no longer compare: run every classifier again on the copy",
      counted(scored, "label"), has_test ? " in the test split" : ""));
}

}  // namespace

AppliedCorrections apply_corrections(Corpus& corpus, std::span<const LabelCorrection> corrections,
                                     const Notify& notify) {
  AppliedCorrections applied;
  KnownLabels known(corpus);
  for (const auto& [position, rows] : matched(corpus, corrections)) {
    Case& item = corpus.cases[position];
    const std::string label = known.spelling_of(*rows.front(), notify);
    add_notes(item, rows);
    if (label == item.label) {
      ++applied.already_right;
      continue;
    }
    ++applied.moves[{item.label, label}];
    applied.changed.push_back(item.id);
    if (item.split == Split::test) ++applied.changed_in_test;
    item.label = label;
    item.label_is_voted = false;
  }
  remind_of_old_scores(corpus, applied, notify);
  return applied;
}

}  // namespace assay
