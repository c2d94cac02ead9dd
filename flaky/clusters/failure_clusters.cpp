#include "flaky/clusters/failure_clusters.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "support/disjoint_sets.h"
#include "support/hash.h"
#include "support/numerics/minhash.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t id_digits = 12;
constexpr std::size_t witnesses = 16;  // Of a group's first members, and of its last.
constexpr std::size_t groups_tried = 32;

// The failures that are equal once normalised.
struct Wording {
  const FailureFingerprint* print = nullptr;  // Of `example`.
  ErrorWording error;
  std::string core;
  std::uint32_t example = 0;  // The first seen.
  std::vector<std::uint32_t> failures;
  std::vector<std::uint32_t> tests;
  std::size_t occurrences = 0;
  std::size_t first_run = 0;
  std::size_t last_run = 0;
};

using WordingGroup = std::vector<std::size_t>;  // The oldest first.

// In the order first seen.
std::vector<Wording> wordings_in(const TestHistory& history,
                                 const std::vector<FailureFingerprint>& prints,
                                 const ClusterSettings& settings) {
  std::vector<Wording> wordings;
  std::unordered_map<std::string, std::size_t> by_text;
  std::unordered_map<std::uint64_t, std::size_t> by_failure_and_test;
  const auto wording_for = [&](const TestResult& result, std::size_t run) -> Wording& {
    const FailureFingerprint& print = prints[result.failure];
    const std::uint64_t key =
        (std::uint64_t{result.failure} << 32) | (print.needs_test ? result.test : 0);
    const auto [known, is_unseen] = by_failure_and_test.try_emplace(key);
    if (!is_unseen) return wordings[known->second];
    const std::string scope = print.needs_test ? history.tests[result.test].id : "";
    std::string family = family_of(print, scope);
    const auto [found, is_new] =
        by_text.try_emplace(family + '\n' + join(print.words, " "), wordings.size());
    if (is_new) {
      Wording& added = wordings.emplace_back();
      added.print = &print;
      added.error = wording_of(print, std::move(family), settings);
      added.core = print.core.empty() ? core_of(print, scope) : print.core;
      added.example = result.failure;
      added.first_run = run;
    }
    known->second = found->second;
    wordings[found->second].failures.push_back(result.failure);
    return wordings[found->second];
  };
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    for (const TestResult& result : history.runs[run].results) {
      if (result.failure == no_failure) continue;
      Wording& wording = wording_for(result, run);
      wording.tests.push_back(result.test);
      wording.last_run = run;
      ++wording.occurrences;
    }
  }
  std::ranges::sort(wordings, {}, [](const Wording& wording) {
    return std::tie(wording.first_run, wording.error.family, wording.error.text);
  });
  return wordings;
}

// MinHash finds the chains of similar wordings. Each chain is then cut into groups whose members
// are like one another. Older wordings choose first, so a new one never regroups them.
std::vector<WordingGroup> group_wordings(const std::vector<Wording>& wordings,
                                         const ClusterSettings& settings) {
  std::vector<TokenSet> sets;
  sets.reserve(wordings.size());
  for (const Wording& wording : wordings) sets.push_back(wording.error.all);
  const auto alike = [&](std::size_t a, std::size_t b) {
    return are_alike(wordings[a].error, wordings[b].error, settings);
  };
  const auto fits = [&](std::size_t wording, const WordingGroup& group) {
    const auto is_like = [&](std::size_t member) { return alike(wording, member); };
    const std::size_t first = std::min(witnesses, group.size());
    const std::size_t last = std::min(witnesses, group.size() - first);
    return std::ranges::all_of(std::span(group).first(first), is_like) &&
           std::ranges::all_of(std::span(group).last(last), is_like);
  };

  const std::vector<std::size_t> chains =
      similar_clusters(sets, {.threshold = settings.similarity, .accept = alike});
  std::vector<WordingGroup> groups;
  std::vector<std::vector<std::size_t>> open(wordings.size());  // By chain, the last joined last.
  for (std::size_t wording = 0; wording < wordings.size(); ++wording) {
    std::vector<std::size_t>& tried = open[chains[wording]];
    const auto home =
        std::ranges::find_if(tried, [&](auto at) { return fits(wording, groups[at]); });
    if (home != tried.end()) {
      std::rotate(home, home + 1, tried.end());
    } else {
      if (tried.size() == groups_tried) tried.erase(tried.begin());
      tried.push_back(groups.size());
      groups.emplace_back();
    }
    groups[tried.back()].push_back(wording);
  }
  return groups;
}

// Groups that hold a key in common are one.
std::vector<WordingGroup> joined_by_keys(const std::vector<WordingGroup>& groups,
                                         const std::vector<Wording>& wordings,
                                         const std::vector<FailureFingerprint>& prints) {
  DisjointSets sets(groups.size());
  std::unordered_map<std::string_view, std::size_t> first_with;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const std::size_t wording : groups[group]) {
      for (const std::uint32_t failure : wordings[wording].failures) {
        for (const std::string& key : prints[failure].keys) {
          sets.join(group, first_with.try_emplace(key, group).first->second);
        }
      }
    }
  }
  std::vector<WordingGroup> joined(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::ranges::copy(groups[group], std::back_inserter(joined[sets.first_of(group)]));
  }
  std::erase_if(joined, [](const WordingGroup& group) { return group.empty(); });
  return joined;
}

// For a cluster whose core an older one has too.
std::string whole_id(const Wording& wording) {
  return sha256(wording.error.family + "\n\n" + wording.error.text).substr(0, id_digits);
}

template <typename Value>
void sort_distinct(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

FailureCluster cluster_of(const WordingGroup& group, const std::vector<Wording>& wordings,
                          std::set<std::string>& taken_ids) {
  const Wording& oldest = wordings[group.front()];
  FailureCluster cluster;
  cluster.title = oldest.print->title;
  cluster.example = oldest.example;
  cluster.first_run = oldest.first_run;
  std::map<std::string, std::size_t> cores;
  std::size_t most = 0;
  std::map<std::uint32_t, std::uint64_t> wording_of_failure;
  for (const std::size_t at : group) {
    const Wording& wording = wordings[at];
    const std::uint64_t digest =
        stable_hash(wording.error.text, stable_hash(family_of(*wording.print, "")));
    for (const std::uint32_t failure : wording.failures) wording_of_failure[failure] = digest;
    std::ranges::copy(wording.tests, std::back_inserter(cluster.tests));
    cluster.occurrences += wording.occurrences;
    cluster.last_run = std::max(cluster.last_run, wording.last_run);
    const std::string core = sha256(wording.core).substr(0, id_digits);
    const std::size_t count = cores[core] += wording.occurrences;
    if (count > most) {
      most = count;
      cluster.id = core;
    }
  }
  for (const auto& [failure, digest] : wording_of_failure) {
    cluster.failures.push_back(failure);
    cluster.wordings.push_back(digest);
  }
  sort_distinct(cluster.tests);
  if (taken_ids.contains(cluster.id)) cluster.id = whole_id(oldest);
  while (!taken_ids.insert(cluster.id).second) cluster.id = sha256(cluster.id).substr(0, id_digits);
  return cluster;
}

}  // namespace

std::vector<FailureCluster> cluster_failures(const TestHistory& history,
                                             const ClusterSettings& settings) {
  std::vector<FailureFingerprint> prints(history.failures.size());
  parallel_for(prints.size(), 0,
               [&](std::size_t at) { prints[at] = failure_fingerprint(history.failures[at]); });
  const std::vector<Wording> wordings = wordings_in(history, prints, settings);

  std::vector<FailureCluster> clusters;
  std::set<std::string> taken_ids;
  for (const WordingGroup& group :
       joined_by_keys(group_wordings(wordings, settings), wordings, prints)) {
    clusters.push_back(cluster_of(group, wordings, taken_ids));
  }
  std::ranges::sort(clusters, [](const FailureCluster& a, const FailureCluster& b) {
    return std::forward_as_tuple(b.occurrences, b.tests.size(), b.last_run, a.id) <
           std::forward_as_tuple(a.occurrences, a.tests.size(), a.last_run, b.id);
  });
  return clusters;
}

}  // namespace assay::flaky
