#include "harness/run/selection.h"

#include "harness/score/summary.h"

namespace assay {
namespace {

void keep_wrong_in(Cases& cases, const Path& path, const Limits& limits) {
  const LoadedRun run = load_run(find_run(path), {.file = {.limits = limits}});
  std::vector<bool> wrong(run.outcomes.case_count);
  for (const Outcome& row : run.outcomes.rows) {
    if (!row.right()) wrong[row.item] = true;
  }
  std::erase_if(cases, [&](const Case* item) {
    const std::optional<std::uint32_t> number = run.ids.find(item->id);
    return !number || !wrong[*number];
  });
  if (cases.empty()) {
    throw Error(Place{path.string()}, "the run got none of the scored cases wrong",
                {"cases are matched by id: check that the run is of this corpus and split"});
  }
}

}  // namespace

Cases filter_cases(const Cases& cases, const Selection& selection, const Limits& limits) {
  Cases chosen = cases;
  keep_where(chosen, selection.where);
  if (!selection.wrong_in.empty()) keep_wrong_in(chosen, selection.wrong_in, limits);
  return chosen;
}

std::vector<std::string> describe_filters(const Selection& selection) {
  std::vector<std::string> filters;
  filters.reserve(selection.where.size() + 1);
  for (const std::string& filter : selection.where) filters.push_back("--where " + filter);
  if (!selection.wrong_in.empty()) filters.push_back("--wrong-in " + selection.wrong_in.string());
  return filters;
}

}  // namespace assay
