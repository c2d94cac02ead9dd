#include "harness/compare/corpora.h"

#include <algorithm>
#include <map>

#include "corpus/labels.h"
#include "harness/compare/pairing.h"

namespace assay {
namespace {

template <typename Item>
bool overlap_by_half(std::vector<Item> a, std::vector<Item> b) {
  if (a.empty() || b.empty()) return false;
  if (a == b) return true;
  for (std::vector<Item>* items : {&a, &b}) {
    std::ranges::sort(*items);
    items->erase(std::unique(items->begin(), items->end()), items->end());
  }
  std::vector<Item> shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return 2 * shared.size() >= std::min(a.size(), b.size());
}

std::map<std::string, std::size_t> cases_of_labels(const Outcomes& outcomes) {
  std::vector<bool> seen(outcomes.case_count);
  std::vector<std::size_t> counts(outcomes.labels.size());
  for (const Outcome& row : outcomes.rows) {
    if (!seen[row.item]) ++counts[row.gold];
    seen[row.item] = true;
  }
  std::map<std::string, std::size_t> by_key;
  for (LabelId label = 0; label < counts.size(); ++label) {
    if (counts[label] > 0) by_key[label_key(outcomes.labels[label])] = counts[label];
  }
  return by_key;
}

std::vector<std::string> gold_keys(const LoadedRun& run) {
  std::vector<std::string> keys;
  for (const auto& entry : cases_of_labels(run.outcomes)) keys.push_back(entry.first);
  return keys;
}

// A state of a corpus, whose rows are read only if its record leaves a doubt.
class CorpusState {
 public:
  explicit CorpusState(const RunSource& run) : run_(&run) {}

  const RunRecord& record() const { return *run_->record; }

  bool is_named_as(const CorpusState& other) const {
    const auto& [own, its] = std::tie(record().corpus, other.record().corpus);
    return own.name == its.name &&
           (own.folder == its.folder || own.folder.empty() || its.folder.empty());
  }

  bool is_one_with(CorpusState& other) {
    if (are_side_by_side(record(), other.record())) return false;
    if (record().corpus.hash == other.record().corpus.hash) return true;
    const bool is_namesake = is_named_as(other);
    if (is_namesake && record().task.hash == other.record().task.hash) return true;
    try {
      return share_texts(rows(), other.rows()) ||
             (is_namesake && overlap_by_half(gold_keys(rows()), gold_keys(other.rows())));
    } catch (const Error&) {
      return is_namesake;
    }
  }

 private:
  const LoadedRun& rows() {
    if (!rows_) rows_ = load_run(*run_, {});
    return *rows_;
  }

  const RunSource* run_;
  std::optional<LoadedRun> rows_;
};

struct KnownCorpus {
  CorpusStamp newest;
  CorpusState oldest;
  std::vector<RunSource*> runs;
};

std::string distinct_name(const CorpusStamp& corpus, std::span<const KnownCorpus> all) {
  const auto count = [&](bool with_folder) {
    return std::ranges::count_if(all, [&](const KnownCorpus& other) {
      return other.newest.name == corpus.name &&
             (!with_folder || other.newest.folder == corpus.folder);
    });
  };
  if (count(false) == 1) return corpus.name;
  if (count(true) == 1) return (Path(corpus.folder) / corpus.name).string();
  return corpus.name + " " + corpus.hash.substr(0, 6);
}

}  // namespace

bool share_texts(const LoadedRun& a, const LoadedRun& b) {
  return overlap_by_half(a.totals.text_hashes, b.totals.text_hashes);
}

bool share_ids(const LoadedRun& a, const LoadedRun& b) {
  const std::optional<Pairing> pairing = pairing_if_related(a, b);
  return pairing && 2 * pairing->cases >= std::min(a.outcomes.case_count, b.outcomes.case_count) &&
         10 * pairing->gold_changes.size() <= pairing->cases;
}

bool have_equal_labels(const LoadedRun& a, const LoadedRun& b) {
  return cases_of_labels(a.outcomes) == cases_of_labels(b.outcomes);
}

bool are_side_by_side(const RunRecord& a, const RunRecord& b) {
  const auto lists_both = [&](const RunRecord& record) {
    return std::ranges::count(record.corpora, a.corpus.name) > 0 &&
           std::ranges::count(record.corpora, b.corpus.name) > 0;
  };
  return a.corpus.name != b.corpus.name && (lists_both(a) || lists_both(b));
}

void name_corpora(std::vector<RunSource*> runs) {
  std::erase_if(runs, [](const RunSource* run) { return !run->record; });
  std::ranges::stable_sort(runs, std::greater(), [](const RunSource* run) {
    return std::string_view(run->record->time);
  });
  std::vector<KnownCorpus> corpora;
  std::map<std::string, std::size_t> place_of_state;
  for (RunSource* run : runs) {
    const CorpusStamp& stamp = run->record->corpus;
    const auto [place, is_new] = place_of_state.try_emplace(stamp.hash + stamp.name);
    if (is_new) {
      CorpusState state(*run);
      auto known = std::ranges::find_if(corpora, [&](KnownCorpus& other) {
        return state.is_named_as(other.oldest) && state.is_one_with(other.oldest);
      });
      if (known == corpora.end()) {
        known = std::ranges::find_if(
            corpora, [&](KnownCorpus& other) { return state.is_one_with(other.oldest); });
      }
      place->second = known - corpora.begin();
      if (known == corpora.end()) {
        corpora.push_back({stamp, std::move(state)});
      } else {
        known->oldest = std::move(state);
      }
    }
    corpora[place->second].runs.push_back(run);
  }
  for (const KnownCorpus& corpus : corpora) {
    for (RunSource* run : corpus.runs) run->corpus = distinct_name(corpus.newest, corpora);
  }
}

void name_corpora(std::span<RunSource> runs) {
  std::vector<RunSource*> pointers;
  for (RunSource& run : runs) pointers.push_back(&run);
  name_corpora(std::move(pointers));
}

}  // namespace assay
