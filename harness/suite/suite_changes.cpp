#include "harness/suite/suite_changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace assay {
namespace {

using RecordedCell = std::map<std::size_t, const RunInSuite*>;  // By draw.

std::map<std::string, RecordedCell> cells_in(const SuiteRecord& record) {
  std::map<std::string, RecordedCell> cells;
  for (const RunInSuite& run : record.runs) {
    const std::string size =
        run.per_label > 0 ? fmt::format(" with {} a label", run.per_label) : "";
    cells[fmt::format("{} on {}{}", run.classifier, run.corpus, size)][run.draw] = &run;
  }
  return cells;
}

std::string mean_accuracy_of(const RecordedCell& cell) {
  double sum = 0;
  for (const auto& draw : cell) sum += draw.second->accuracy;
  return fmt::format("{:.2f}%", 100 * sum / static_cast<double>(cell.size()));
}

std::set<Change> changes_in_cell(const RecordedCell& before, const RecordedCell& after) {
  std::set<Change> changes;
  if (before.size() != after.size())
    changes.insert({"draws", std::to_string(before.size()), std::to_string(after.size())});
  for (const auto& [draw, run] : after) {
    const auto earlier = before.find(draw);
    if (earlier == before.end()) continue;
    for (const Change& change : changes_between(earlier->second->facts, run->facts))
      changes.insert(change);
    if (earlier->second->outcomes != run->outcomes)
      changes.insert({"answers, and accuracy", mean_accuracy_of(before), mean_accuracy_of(after)});
  }
  return changes;
}

}  // namespace

bool SuiteChanges::matter() const {
  return std::ranges::any_of(cells_by_change, [](const auto& entry) {
    const std::string& what = entry.first.what;
    return what != "commit" && what != "assay" && what != "server";
  });
}

SuiteChanges changes_since(const SuiteRecord& earlier, const SuiteRecord& now) {
  SuiteChanges found{earlier.file};
  std::map<std::string, RecordedCell> before = cells_in(earlier);
  for (const auto& [title, cell] : cells_in(now)) {
    const auto was = before.extract(title);
    for (const Change& change :
         was ? changes_in_cell(was.mapped(), cell) : std::set{Change{"cell", "absent", "present"}})
      found.cells_by_change[change].push_back(title);
  }
  for (const auto& entry : before)
    found.cells_by_change[{"cell", "present", "absent"}].push_back(entry.first);
  return found;
}

}  // namespace assay
