#include "harness/report/runs_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "classifiers/usage.h"
#include "harness/report/curve_sections.h"
#include "harness/report/numbers.h"
#include "harness/report/run_tables.h"
#include "harness/report/threshold_sections.h"
#include "harness/score/summary_json.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay {
namespace {

constexpr std::size_t most_labels_in_a_matrix = 12;

void add_once(std::vector<std::string>& lines, const std::string& line) {
  if (!line.empty() && std::ranges::find(lines, line) == lines.end()) lines.push_back(line);
}

std::string describe_cases(const RunSummary& run) {
  const Figures& figures = run.figures;
  std::string text = counted(figures.cases, "case");
  if (figures.units < figures.cases) text += " in " + counted(figures.units, "group");
  if (figures.rows > figures.cases) text += ", " + counted(figures.rows, "row") + " with repeats";
  text += ", " + counted(gold_labels(figures).size(), "label");
  if (!run.source.record) return text;
  return describe_scored_corpus(*run.source.record) + ": " + text;
}

std::string describe_task(const RunRecord& record) {
  const TaskStamp& task = record.task;
  std::string text = task.origin.starts_with("made from")
                         ? "Task " + task.origin
                         : fmt::format("Task {} ({})", task.name, task.origin);
  if (record.settings.min_confidence > 0) {
    text += fmt::format("; a verdict under {} counts as {}", record.settings.min_confidence,
                        task.abstain.value_or(abstain_column));
  }
  return text;
}

void render_setting(const RunsReport& report, Page& page) {
  std::vector<std::string> cases;
  std::vector<std::string> notes;
  for (const RunSummary& run : report.runs) {
    add_once(cases, describe_cases(run));
    if (!run.source.record) continue;
    add_once(notes, describe_task(*run.source.record));
    add_once(notes, describe_training(*run.source.record));
    if (const std::size_t copies = run.source.record->copies.scored; copies > 0) {
      add_once(notes, fmt::format("{} are copies, and each set of them counts as one group",
                                  counted(copies, "case")));
    }
  }
  for (const std::string& line : cases) page.paragraph(line, Tone::strong);
  for (const std::string& line : notes) page.paragraph(line, Tone::faint);
}

void render_classes(const Figures& figures, Detail detail, Page& page) {
  const std::size_t classes = figures.classes.size();
  const std::size_t shown = detail == Detail::full || classes <= 20 ? classes : 10;
  page.titled_table(shown == classes ? "By label"
                                     : fmt::format("The {} weakest of {} labels (--full shows all)",
                                                   shown, classes),
                    class_table(figures, shown));
  if (classes <= most_labels_in_a_matrix) {
    page.titled_table("Confusion matrix", confusion_table(figures));
  } else {
    page.titled_table("Most confused pairs",
                      confused_pairs_table(figures, detail == Detail::full ? 50 : 10));
  }
}

void render_calibration(const Calibration& calibration, Page& page) {
  if (calibration.count == 0) return;
  page.heading("Calibration");
  std::string text =
      fmt::format("ECE {} ({} from chance alone), Brier {}", decimal(calibration.ece),
                  decimal(calibration.ece_noise), decimal(calibration.brier));
  if (calibration.auroc) text += ", AUROC " + decimal(calibration.auroc);
  if (calibration.log_loss) text += ", log loss " + decimal(calibration.log_loss);
  page.paragraph(text, Tone::plain, 2);
  page.table(reliability_table(calibration));
}

std::string describe_citations(const CitationTotals& citations) {
  std::string text = fmt::format("{} offered, {} dropped as not in the text",
                                 with_commas(citations.offered), with_commas(citations.dropped));
  if (citations.with_evidence > 0) {
    text += fmt::format("; gold evidence hit in {} of {}", with_commas(citations.evidence_hits),
                        with_commas(citations.with_evidence));
  }
  return text;
}

std::string describe_kinds(const std::map<std::string, std::size_t>& counts) {
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : counts) kinds.push_back(with_commas(count) + " " + kind);
  return join_some(kinds);
}

void render_totals(const Totals& totals, Page& page) {
  const auto line = [&](std::string_view title, const std::string& text, Tone tone = Tone::plain) {
    page.paragraph(fmt::format("{}: {}", title, text), tone);
  };
  if (totals.citations.offered > 0) line("Citations", describe_citations(totals.citations));
  if (!totals.errors_by_kind.empty()) {
    line("Errors, counted as wrong", describe_kinds(totals.errors_by_kind), Tone::bad);
  }
  if (!totals.repairs_by_kind.empty())
    line("Repairs asked for", describe_kinds(totals.repairs_by_kind));
  const Usage& usage = totals.usage;
  if (usage.requests + usage.cached_replies > 0) {
    line("Replies", fmt::format("{} from the server, {} from the cache; {} tokens in, {} out",
                                with_commas(usage.requests), with_commas(usage.cached_replies),
                                with_commas(usage.input_tokens), with_commas(usage.output_tokens)));
    line("Cost", describe_cost(usage));
  }
  if (totals.latency) {
    line("Latency", fmt::format("median {}, 95th percentile {}", duration(totals.latency->median),
                                duration(totals.latency->p95)));
  }
  if (totals.shortened > 0) line("Shortened to fit", counted(totals.shortened, "text"));
}

void render_run(const RunSummary& run, Detail detail, Page& page) {
  const Figures& figures = run.figures;
  page.section(run.source.classifier);
  page.paragraph(fmt::format("Balanced accuracy {}, weighted F1 {}",
                             percent(figures.balanced_accuracy), decimal(figures.weighted_f1)));
  page.paragraph(fmt::format("MCC {}, kappa {}", decimal(figures.mcc),
                             figures.kappa ? decimal(*figures.kappa) : "undefined"));
  render_totals(run.totals, page);
  render_classes(figures, detail, page);
  render_calibration(figures.calibration, page);
  render_coverage(run.coverage, page);
  if (run.curves) render_curves(*run.curves, page);
  render_learning_curve(run.learning_curve, page);
  page.titled_table("By slice", slice_table(figures, detail == Detail::full ? SIZE_MAX : 10));
  page.titled_table("Confident mistakes",
                    mistakes_table(run.totals, detail == Detail::full ? 10 : 5));
}

// The floor is there to be beaten; its details would only push the others off the screen.
bool deserves_details(const RunSummary& run, const RunsReport& report) {
  if (report.detail == Detail::brief || run.figures.rows == 0) return false;
  const bool is_floor = run.source.record && run.source.record->spec == "majority";
  return !is_floor || report.runs.size() == 1 || report.detail == Detail::full;
}

void render_leaderboard(const RunsReport& report, Page& page) {
  if (scored_runs(report).empty()) return;
  page.gap();
  page.table(leaderboard_table(report.runs));
  const bool ties = std::ranges::any_of(
      report.runs, [](const RunSummary& run) { return run.tied_with_best == true; });
  page.paragraph(std::string("Brackets are 95% intervals.") +
                     (ties ? " ≈ cannot be told from the best on these cases." : ""),
                 Tone::faint, 2);
}

}  // namespace

std::string describe_scored_corpus(const RunRecord& record) {
  const RunSettings& settings = record.settings;
  std::vector<std::string> parts{record.corpus.name};
  if (settings.scored_on != "all")
    parts.push_back(settings.scored_on == "newest" ? "the newest" : settings.scored_on + " split");
  if (!settings.subset.empty()) parts.push_back("subset " + join(settings.subset, " "));
  if (settings.limit) parts.emplace_back("a sample");
  if (settings.shard) {
    parts.push_back(fmt::format("shard {}/{}", settings.shard->index, settings.shard->count));
  }
  return join(parts, ", ");
}

std::string describe_training(const RunRecord& record) {
  if (record.settings.training.empty()) return "";
  const CopyCounts& copies = record.copies;
  const std::string leaks =
      record.settings.keep_leaks ? "with any copies of scored cases (--keep-leaks)"
      : copies.by_time           ? "with any repeats, since failures recur"
      : copies.left_out > 0      ? fmt::format("leaving out {} that would give a scored case away",
                                               with_commas(copies.left_out))
                                 : "with no copy of a scored case";
  return fmt::format("Classifiers that learn are trained on {}, {}", record.settings.training,
                     leaks);
}

std::string describe_cache(const Usage& usage) {
  if (!has_replies(usage)) return "";
  const std::string share =
      fmt::format("{} of {} replies came from the cache", with_commas(usage.cached_replies),
                  with_commas(usage.cached_replies + usage.requests));
  const double age = usage.cache_age_seconds.value_or(-1);
  if (age < 0) return share;
  const std::string span = age >= 2 * seconds_a_day
                               ? fmt::format("{:.0f} days", age / seconds_a_day)
                           : age >= 60 ? duration(age)
                                       : "under a minute";
  return fmt::format("{}, the oldest {} old", share, span);
}

std::string describe_cost(const Usage& usage) {
  if (!usage.cost_usd && !usage.full_cost_usd) return "unknown";
  const auto amount = [](std::optional<double> cost) {
    return cost ? dollars(cost) : "an unknown sum";
  };
  return fmt::format("{} paid, {} with an empty cache", amount(usage.cost_usd),
                     amount(usage.full_cost_usd));
}

std::vector<const RunSummary*> scored_runs(const RunsReport& report) { return ranked(report.runs); }

void render(const RunsReport& report, Page& page) {
  const std::vector<const RunSummary*> order = ranked(report.runs);
  const auto detailed = [&](const RunSummary* run) { return deserves_details(*run, report); };
  render_setting(report, page);
  render_leaderboard(report, page);
  for (const RunSummary& run : report.runs) {
    const std::string& name = run.source.classifier;
    const std::string cache = describe_cache(run.totals.usage);
    if (run.no_score)
      page.paragraph(fmt::format("{} has no score: {}.", name, run.no_score->reason), Tone::bad, 2);
    const std::optional<double> paid = run.totals.usage.cost_usd;
    if (!cache.empty())
      page.paragraph(
          fmt::format("{}: {}{}.", name, cache, paid > 0 ? "; " + dollars(paid) + " paid" : ""),
          Tone::faint, 2);
  }
  for (const RunSummary* run : order) {
    if (detailed(run)) render_run(*run, report.detail, page);
  }
  // By now the comparison has scrolled away, and it is what the reader came for.
  if (std::ranges::count_if(order, detailed) > 1) {
    page.section("Leaderboard");
    render_leaderboard(report, page);
  }
  for (const RunSummary* run : order) {
    if (!run->floor_choice && !run->recalibration) continue;
    if (order.size() > 1) page.section("Thresholds for " + run->source.classifier);
    render_threshold_advice(*run, page);
  }
  bool titled = false;
  for (const RunSummary& run : report.runs) {
    if (!run.source.record) continue;
    if (!std::exchange(titled, true)) page.heading("Stored in");
    page.verbatim("  " + run.source.path.string());
  }
}

void to_json(Json& json, const RunsReport& report) {
  Json& runs = json["runs"] = Json::array();
  for (const RunSummary& run : report.runs) runs.push_back(summary_json(run));
}

std::vector<std::string> warnings_of(const RunsReport& report) {
  std::vector<std::string> warnings;
  for (const RunSummary& run : report.runs) {
    if (run.source.record) {
      for (const std::string& warning : run.source.record->warnings) add_once(warnings, warning);
    }
    if (run.no_score) continue;
    if (const std::optional<Unfit> unfit = unfit_for(Purpose::compare, run.source)) {
      add_once(warnings, fmt::format("{} is not ranked: {}", run.source.classifier, unfit->reason));
    }
    for (const std::string& warning : run.figures.warnings) add_once(warnings, warning);
  }
  return warnings;
}

}  // namespace assay
