#include "harness/score/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/score/thresholds.h"
#include "support/text/text.h"

namespace assay {

void check_positive(const std::string& positive, const std::vector<std::string>& gold_labels) {
  if (gold_labels.size() > 2) {
    throw Error(
        fmt::format("--positive is for a task of two labels, and this has {}", gold_labels.size()));
  }
  if (std::ranges::find(gold_labels, label_key(positive), label_key) == gold_labels.end()) {
    throw Error(fmt::format("--positive: no case has the label \"{}\"", positive),
                {suggest(positive, gold_labels)});
  }
}

namespace {

// Beside classifiers that chose a floor, one with none would look far worse than it is.
void warn_if_it_never_abstains(const LoadedRun& run, Figures& figures) {
  const std::optional<LabelId> label = run.outcomes.abstention;
  const std::vector<Outcome>& rows = run.outcomes.rows;
  if (!label || run.outcomes.floor > 0 || !run.source.record || figures.calibration.count == 0 ||
      std::ranges::count(rows, *label, &Outcome::gold) == 0 ||
      std::ranges::count(rows, *label, &Outcome::predicted) > 0) {
    return;
  }
  figures.warnings.push_back(
      fmt::format("{} has no floor, and never answers {}; give --min-confidence",
                  run.source.classifier, run.outcomes.labels[*label]));
}

}  // namespace

RunSummary summarise(LoadedRun loaded, const SummaryOptions& options) {
  const auto rows = std::make_shared<const LoadedRun>(std::move(loaded));
  const LoadedRun& run = *rows;
  const std::uint64_t seed =
      options.seed.value_or(run.source.record ? run.source.record->settings.seed : 0);
  RunSummary summary{
      .source = run.source, .totals = run.totals, .no_score = unfit_for(Purpose::score, run)};
  summary.figures =
      compute_figures(run.outcomes, run.outcomes.abstention,
                      run.source.record ? run.source.record->sampled_from : SampledLabels());
  summary.rows = rows;
  if (!summary.no_score) summary.perturbations = perturbation_figures(run);
  warn_if_it_never_abstains(run, summary.figures);
  for (const SliceColumn& slice : run.outcomes.slices) {
    if (!run.outcomes.is_weighted &&
        (fold_case(slice.name) == "weight" || fold_case(slice.name) == "weights"))
      summary.figures.warnings.push_back(fmt::format(
          "\"{0}\" is read as a slice; to weigh the cases by it, give --weight-column {0}",
          slice.name));
  }
  add_thresholds(run, options, seed, summary);
  if (options.positive.empty()) return summary;
  if (run.outcomes.classes().are_in_sets())
    throw Error("--positive is for a task of two labels, of which a case has one");
  const std::vector<std::string>& labels = run.outcomes.labels;
  const auto positive = std::ranges::find(labels, label_key(options.positive), label_key);
  summary.curves = curves_of(run.outcomes, positive - labels.begin());
  if (!summary.curves) {
    summary.figures.warnings.push_back(fmt::format(
        "no curves for {}: they need confidences on cases of both labels", run.source.classifier));
  }
  return summary;
}

}  // namespace assay
