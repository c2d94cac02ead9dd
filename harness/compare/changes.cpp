#include "harness/compare/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace assay {
namespace {

std::string short_hash(const std::string& value) {
  const bool is_hash =
      value.size() >= 40 && value.find_first_not_of("0123456789abcdef") == value.npos;
  return is_hash ? value.substr(0, 12) : value;
}

std::string describe(const CorpusStamp& corpus) {
  return fmt::format("{} cases, {}", corpus.cases, short_hash(corpus.hash));
}

std::map<std::string, std::string> facts_of(const RunRecord& record) {
  const RunSettings& settings = record.settings;
  std::map<std::string, std::string> facts{
      {"SPEC", record.spec},
      {"corpus", describe(record.corpus)},
      {"training corpus", record.train ? describe(*record.train) : ""},
      {"task", record.task.name + ", " + short_hash(record.task.hash)},
      {"seed", std::to_string(settings.seed)},
      {"repeats", std::to_string(settings.repeats)},
      {"floor", fmt::format("{}", settings.min_confidence)},
      {"split", settings.scored_on},
      {"leaks", settings.training.empty() ? ""
                : settings.keep_leaks     ? "kept"
                                          : "left out"},
      {"assay", record.version},
      {"commit", record.commit
                     ? short_hash(record.commit->sha) + (record.commit->dirty ? " (dirty)" : "")
                     : ""},
  };
  for (const auto& [key, value] : record.identity) {
    std::string what = key.ends_with("_hash") ? key.substr(0, key.size() - 5) : key;
    std::ranges::replace(what, '_', ' ');
    facts[what] = short_hash(value);
  }
  for (const auto& [key, what] :
       {std::pair("served_model", "served model"), {"rejected", "left out of requests"}}) {
    if (record.findings.contains(key)) facts[what] = record.findings.at(key);
  }
  return facts;
}

}  // namespace

std::vector<Change> changes_between(const RunRecord& before, const RunRecord& after) {
  std::map<std::string, Change> all;
  for (const auto& [what, value] : facts_of(before)) all[what].before = value;
  for (const auto& [what, value] : facts_of(after)) all[what].after = value;
  std::vector<Change> changes;
  for (const auto& [what, change] : all) {
    if (change.before != change.after) changes.push_back({what, change.before, change.after});
  }
  return changes;
}

}  // namespace assay
