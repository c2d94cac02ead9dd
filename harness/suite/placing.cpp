#include "harness/suite/placing.h"

#include <algorithm>
#include <set>

#include "harness/compare/corpora.h"
#include "harness/suite/long_form.h"
#include "harness/suite/path_names.h"

namespace assay {
namespace {

using OnOneCorpus = std::vector<LoadedRun*>;

bool has_texts(const LoadedRun& run) { return !run.totals.text_hashes.empty(); }

bool are_named_apart(const RunSource& a, const RunSource& b) {
  return !a.corpus.empty() && !b.corpus.empty() && a.corpus != b.corpus &&
         a.record.has_value() == b.record.has_value();
}

// Rows with neither ids nor texts may be in any order.
bool could_be_the_same_cases(const LoadedRun& a, const LoadedRun& b) {
  const bool lack_ids = a.ids.size() == 0 || b.ids.size() == 0;
  return share_ids(a, b) ||
         (lack_ids && !(has_texts(a) && has_texts(b)) && have_equal_labels(a, b));
}

bool are_on_one_corpus(const LoadedRun& a, const LoadedRun& b, bool texts_may_differ) {
  if (are_named_apart(a.source, b.source)) return false;
  if (!a.source.corpus.empty() && a.source.corpus == b.source.corpus) return true;
  if (has_texts(a) && has_texts(b) && !texts_may_differ) return share_texts(a, b);
  return could_be_the_same_cases(a, b);
}

// Translations of a corpus have the same ids and labels, and so do two programs' prompts for one
// case. Other texts therefore make another corpus only if a second run has them too.
std::vector<OnOneCorpus> by_corpus(std::vector<LoadedRun>& runs) {
  OnOneCorpus order;
  for (LoadedRun& run : runs) order.push_back(&run);
  std::ranges::stable_partition(order,
                                [](const LoadedRun* run) { return !run->source.corpus.empty(); });
  std::vector<OnOneCorpus> corpora;
  const auto home_of = [&](const LoadedRun* run, bool texts_may_differ) {
    return std::ranges::find_if(corpora, [&](const OnOneCorpus& corpus) {
      return !corpus.empty() && corpus.front() != run &&
             are_on_one_corpus(*corpus.front(), *run, texts_may_differ);
    });
  };
  for (LoadedRun* run : order) {
    const auto home = home_of(run, false);
    (home == corpora.end() ? corpora.emplace_back() : *home).push_back(run);
  }
  for (OnOneCorpus& corpus : corpora) {
    if (corpus.size() != 1 || !corpus.front()->source.corpus.empty()) continue;
    if (const auto home = home_of(corpus.front(), true); home != corpora.end())
      home->push_back(std::exchange(corpus, {}).front());
  }
  std::erase(corpora, OnOneCorpus());
  return corpora;
}

// Files whose columns give them one name and seed differ in something else, as bert_4shot.csv and
// bert_16shot.csv do.
std::set<std::string> methods_named_twice(const std::vector<OnOneCorpus>& corpora) {
  std::set<std::string> methods;
  for (const OnOneCorpus& corpus : corpora) {
    std::set<std::pair<std::string, std::string>> met;
    for (const LoadedRun* run : corpus) {
      const RunSource& source = run->source;
      if (!source.record && !source.seed.empty() && !met.emplace(source.method, source.seed).second)
        methods.insert(source.method);
    }
  }
  return methods;
}

void name_by_paths(const std::vector<OnOneCorpus>& corpora) {
  std::vector<std::vector<Path>> paths;
  for (const OnOneCorpus& corpus : corpora) {
    paths.emplace_back();
    for (const LoadedRun* run : corpus) {
      if (!run->source.record) paths.back().push_back(run->source.path);
    }
  }
  const std::vector<PathNames> names = names_in_paths(paths);
  const std::set<std::string> ambiguous = methods_named_twice(corpora);
  std::set<std::string> taken;
  for (std::size_t at = 0; at < corpora.size(); ++at) {
    std::string name = corpora[at].front()->source.corpus;
    if (name.empty()) name = names[at].corpus;
    if (corpora.size() > 1 && (name.empty() || !taken.insert(name).second))
      name = "corpus " + std::to_string(at + 1);
    auto file = names[at].files.begin();
    for (LoadedRun* run : corpora[at]) {
      RunSource& source = run->source;
      source.corpus = name;
      if (source.record) continue;
      if (source.method.empty() || ambiguous.contains(source.method)) {
        source.method = file->method.find(source.method) == std::string::npos
                            ? source.method + "/" + file->method
                            : file->method;
      }
      if (source.seed.empty()) source.seed = file->seed;
      ++file;
    }
  }
}

}  // namespace

std::vector<LoadedRun> load_and_place(const std::vector<RunSource>& sources,
                                      const LoadOptions& options,
                                      const std::vector<std::string>& by) {
  std::vector<LoadedRun> runs = load_split(sources, options, by);
  std::vector<RunSource*> stored;
  stored.reserve(runs.size());
  for (LoadedRun& run : runs) stored.push_back(&run.source);
  name_corpora(std::move(stored));
  if (runs.size() > 1) name_by_paths(by_corpus(runs));
  return runs;
}

}  // namespace assay
