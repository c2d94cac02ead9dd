#include "harness/store/changes.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

namespace assay {
namespace {

std::string with_short_hashes(std::string value) {
  static const RE2 hash("([0-9a-f]{12})[0-9a-f]{28,}");
  RE2::GlobalReplace(&value, hash, "\\1");
  return value;
}

std::string describe(const CorpusStamp& corpus) {
  return fmt::format("{} cases, {}", corpus.cases, corpus.hash);
}

}  // namespace

RunFacts facts_of(const RunRecord& record) {
  const RunSettings& settings = record.settings;
  RunFacts facts{
      {"SPEC", record.spec},
      {"corpus", describe(record.corpus)},
      {"training corpus", record.train ? describe(*record.train) : ""},
      {"task", record.task.name + ", " + record.task.hash},
      {"seed", std::to_string(settings.seed)},
      {"repeats", std::to_string(settings.repeats)},
      {"floor", fmt::format("{}", settings.min_confidence)},
      {"split", settings.scored_on},
      {"leaks", settings.training.empty() ? ""
                : settings.keep_leaks     ? "kept"
                                          : "left out"},
      {"cases a label", settings.per_label > 0 ? std::to_string(settings.per_label) : ""},
      {"draw", settings.draw > 0 ? std::to_string(settings.draw) : ""},
      {"assay", record.version},
      {"commit",
       record.commit ? record.commit->sha + (record.commit->dirty ? " (dirty)" : "") : ""},
  };
  for (const auto& [key, value] : record.identity) {
    std::string what = key.ends_with("_hash") ? key.substr(0, key.size() - 5) : key;
    std::ranges::replace(what, '_', ' ');
    facts[what] = value;
  }
  for (const auto& [key, what] :
       {std::pair("served_model", "served model"), {"rejected", "left out of requests"}}) {
    if (record.findings.contains(key)) facts[what] = record.findings.at(key);
  }
  return facts;
}

std::vector<Change> changes_between(const RunFacts& before, const RunFacts& after) {
  std::map<std::string, Change> all;
  for (const auto& [what, value] : before) all[what].before = value;
  for (const auto& [what, value] : after) all[what].after = value;
  std::vector<Change> changes;
  for (const auto& [what, change] : all) {
    if (change.before != change.after)
      changes.push_back({what, with_short_hashes(change.before), with_short_hashes(change.after)});
  }
  return changes;
}

}  // namespace assay
