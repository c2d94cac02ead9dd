#include "harness/report/runs_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "classifiers/usage.h"
#include "corpus/label_sets.h"
#include "corpus/votes.h"
#include "harness/report/curve_sections.h"
#include "harness/report/numbers.h"
#include "harness/report/run_tables.h"
#include "harness/report/suite_report.h"
#include "harness/report/threshold_sections.h"
#include "harness/score/summary_json.h"
#include "support/text/display.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay {
namespace {

constexpr std::size_t most_labels_in_a_matrix = 12;

void add_once(std::vector<std::string>& lines, const std::string& line) {
  if (!line.empty() && std::ranges::find(lines, line) == lines.end()) lines.push_back(line);
}

std::string describe_cases(const RunSummary& run) {
  const std::optional<RunRecord>& record = run.source.record;
  return (record ? describe_scored_corpus(*record) + ": " : "") + describe_case_counts(run);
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
    const Identity& findings = run.source.record->findings;
    if (const auto floor = findings.find("floor"); floor != findings.end()) {
      notes.push_back(fmt::format(
          "{}: a verdict under {}, a floor chosen in training, counts as {}", run.source.classifier,
          floor->second, run.source.record->task.abstain.value_or(abstain_column)));
    }
    if (const std::size_t copies = run.source.record->copies.scored; copies > 0) {
      add_once(notes, fmt::format("{} are copies, and each set of them counts as one group",
                                  counted(copies, "case")));
    }
  }
  for (const std::string& line : cases) page.paragraph(line);
  for (const std::string& line : notes) page.paragraph(line, Tone::faint);
}

void render_classes(const Figures& figures, Detail detail, Page& page) {
  const std::size_t classes = figures.classes.size();
  const std::size_t shown = detail == Detail::full || classes <= 20 ? classes : 10;
  page.titled_table(shown == classes ? "By label"
                                     : fmt::format("The {} weakest of {} labels (--full shows all)",
                                                   shown, classes),
                    class_table(figures, shown));
  if (figures.are_of_sets()) {
    page.titled_table("Given in place of what",
                      substitutions_table(figures, detail == Detail::full ? 50 : 10));
  } else if (classes <= most_labels_in_a_matrix) {
    page.titled_table("Confusion matrix", confusion_table(figures));
  } else {
    page.titled_table("Most confused pairs",
                      confused_pairs_table(figures, detail == Detail::full ? 50 : 10));
  }
}

// Those that the leaderboard has no room for.
std::string describe_other_figures(const Figures& figures, bool with_intervals) {
  std::vector<std::string> parts;
  for (const Figure& figure : figure_table()) {
    if (figure.is_of_counts() != with_intervals ||
        (with_intervals && figures.values.shows(figure)) || !figures.values.suits(figure) ||
        !figures.values[figure.name])
      continue;
    parts.push_back(fmt::format("{} {}", figure.title, figure_text(figure, figures.values, true)));
  }
  return capitalised(join(parts, ", "));
}

void render_calibration(const Figures& figures, Detail detail, Page& page) {
  const Table by_label = label_calibration_table(figures, detail == Detail::full ? SIZE_MAX : 5);
  page.titled_table(detail == Detail::full ? "Calibration by label" : "The least calibrated labels",
                    by_label);
  if (figures.calibration.count == 0 && !by_label.rows.empty())
    page.paragraph(describe_other_figures(figures, false), Tone::plain, 2);
  if (figures.calibration.count == 0) return;
  page.heading(figures.are_of_sets() ? "Calibration of the confidence in a whole set"
                                     : "Calibration");
  page.paragraph(describe_calibration(figures.calibration), Tone::strong, 2);
  page.paragraph(
      fmt::format("{}; chance alone gives an ECE of {}", describe_other_figures(figures, false),
                  decimal(figures.calibration.ece_noise)),
      Tone::plain, 2);
  page.table(reliability_table(figures.calibration));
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
    line("No answer, counted as wrong", describe_kinds(totals.errors_by_kind), Tone::bad);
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
  page.paragraph(describe_other_figures(figures, true));
  render_totals(run.totals, page);
  render_classes(figures, detail, page);
  render_calibration(figures, detail, page);
  render_coverage(run.figures.coverage, page);
  page.titled_table("By slice", slice_table(figures, detail == Detail::full ? SIZE_MAX : 10));
  page.titled_table("Confident mistakes",
                    mistakes_table(run.totals, detail == Detail::full ? 10 : 5));
}

// What accuracy alone hides.
void render_parts_of_accuracy(const Figures& figures, Page& page) {
  std::vector<std::string> parts;
  for (const Figure& figure : figure_table()) {
    if (figure.kinds == scoped_task && figures.values["out_of_scope_recall"] &&
        figures.values[figure.name])
      parts.push_back(fmt::format("{} {}", figure.title, figure_text(figure, figures.values)));
  }
  if (!parts.empty()) page.paragraph(capitalised(join(parts, ", ")));
  parts.clear();
  for (const SliceFigures& each : figures.slices) {
    if (each.slice == agreement_slice)
      parts.push_back(
          fmt::format("{} of {} {}", percent(each.accuracy), with_commas(each.rows), each.value));
  }
  if (!parts.empty()) page.paragraph("Right on " + join(parts, " cases, and ") + " cases");
}

void render_in_short(const RunSummary& run, Page& page) {
  constexpr std::size_t most_rows = 4;
  constexpr std::size_t small_matrix = 7;
  const Figures& figures = run.figures;
  page.section(run.source.classifier);
  render_parts_of_accuracy(figures, page);
  render_totals(run.totals, page);
  const std::size_t classes = figures.classes.size();
  page.titled_table(classes <= most_rows
                        ? "By label"
                        : fmt::format("The {} weakest of {} labels", most_rows, classes),
                    class_table(figures, most_rows));
  if (figures.are_of_sets()) {
    page.titled_table("Given in place of what", substitutions_table(figures, most_rows));
  } else if (classes <= small_matrix || (classes <= most_labels_in_a_matrix &&
                                         run.rows->outcomes.scheme().kind == TaskKind::ordinal)) {
    page.titled_table("Confusion matrix", confusion_table(figures));
  } else {
    page.titled_table("Commonest confusions", confused_pairs_table(figures, most_rows));
  }
}

std::string verdict_on(std::span<const RunSummary* const> order) {
  const RunSummary& best = *order.front();
  const Figure& leader = best.figures.values.leader();
  const bool is_accuracy = leader.name == "accuracy";
  const std::string value = figure_text(leader, best.figures.values.leading().value);
  if (order.size() == 1) {
    return is_accuracy ? fmt::format("{} is right {} of the time.", best.source.classifier, value)
                       : fmt::format("{} has {} {}, and is exactly right {} of the time.",
                                     best.source.classifier, leader.title, value,
                                     percent(best.figures.accuracy().value));
  }
  std::vector<std::string> tied;
  for (const RunSummary* run : order) {
    if (run->tied_with_best == true) tied.push_back(run->source.classifier);
  }
  const bool all_tested = std::ranges::all_of(order.subspan(1), [&](const RunSummary* run) {
    const auto& [own, other] = std::tie(run->source.record, best.source.record);
    return run->tied_with_best && (!own || !other || own->corpus.name == other->corpus.name);
  });
  return fmt::format(
      "{} {}, at {}, {}.", best.source.classifier,
      is_accuracy ? "is the most accurate" : fmt::format("has the best {}", leader.title), value,
      !tied.empty() ? "but these cases cannot tell it from " + join_some(tied, 3)
      : all_tested  ? "by more than chance explains"
                    : "but not all were tested against it on the same cases");
}

void render_dropped_citations(std::span<const RunSummary* const> order, Page& page) {
  std::vector<std::string> counts;
  for (const RunSummary* run : order) {
    const CitationTotals& quotes = run->totals.citations;
    if (quotes.offered > 0)
      counts.push_back(fmt::format("{} {} of {}", run->source.classifier,
                                   with_commas(quotes.dropped), with_commas(quotes.offered)));
  }
  if (order.size() > 1 && !counts.empty())
    page.paragraph("Dropped citations: " + join(counts, ", ") + ".", Tone::plain, 2);
}

void render_shortened(std::span<const RunSummary* const> order, Page& page) {
  std::vector<std::string> counts;
  for (const RunSummary* run : order) {
    if (run->totals.shortened > 0)
      counts.push_back(run->source.classifier + " " + counted(run->totals.shortened, "text"));
  }
  if (order.size() > 1 && !counts.empty())
    page.paragraph("Shortened to fit: " + join(counts, ", ") + ".", Tone::plain, 2);
}

// What flags such as --positive asked for.
void render_requests(const RunSummary& run, bool needs_title, Page& page) {
  if (!run.curves && run.learning_curve.empty() && !run.floor_choice && !run.conformal &&
      !run.recalibration && run.perturbations.empty())
    return;
  if (needs_title) page.section("More on " + run.source.classifier);
  if (run.curves) render_curves(*run.curves, page);
  render_learning_curve(run.learning_curve, page);
  render_threshold_advice(run, page);
  Table perturbed{{name_column("perturbation"),
                   {"verdicts changed"},
                   {"accuracy left"},
                   {"points"},
                   {"no answer"}}};
  for (const PerturbationFigures& each : run.perturbations) {
    perturbed.rows.push_back(
        {each.name,
         percent(each.changed),
         percent(each.accuracy),
         {difference_text(each.difference), each.difference.high < 0 ? Tone::bad : Tone::plain},
         with_commas(each.errors)});
  }
  page.titled_table("When the cases are perturbed", perturbed);
}

void render_where(const RunsReport& report, const RunSummary* best, Page& page) {
  const auto stored = std::ranges::find_if(
      report.runs, [](const RunSummary& run) { return run.source.record.has_value(); });
  if (report.detail == Detail::screen && best != nullptr) {
    page.heading(stored == report.runs.end() || report.runs.size() == 1
                     ? "For every table:"
                     : fmt::format("Each run is a folder in {}. For every table of one:",
                                   stored->source.path.parent_path().string()));
    page.verbatim(fmt::format("  assay score {} --full", shell_word(best->source.path.string())));
    return;
  }
  if (stored != report.runs.end()) page.heading("Stored in");
  for (const RunSummary& run : report.runs) {
    if (run.source.record) page.verbatim("  " + run.source.path.string());
  }
}

// The floor is there to be beaten; its details would only push the others off the screen.
bool deserves_details(const RunSummary& run, const RunsReport& report) {
  if (report.detail < Detail::usual || run.figures.rows == 0) return false;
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
  const std::vector<const RunSummary*> order = scored_runs(report);
  if (order.front()->figures.rows == 0) return;
  page.paragraph(describe_majority(order.front()->figures), Tone::faint, 2);
  const RunSummary* unfloored = std::ranges::max(
      order, {}, [](const RunSummary* run) { return run->figures.floor.accuracy_before.value; });
  if (unfloored != order.front() && order.front()->figures.values.leader().name == "accuracy")
    page.paragraph(fmt::format("Without the floor, {} would lead.", unfloored->source.classifier),
                   Tone::plain, 2);
}

}  // namespace

std::string describe_case_counts(const RunSummary& run) {
  const Figures& figures = run.figures;
  std::string text = counted(figures.cases, "case");
  if (figures.units < figures.cases) text += " in " + counted(figures.units, "group");
  if (figures.rows > figures.cases) text += ", " + counted(figures.rows, "row") + " with repeats";
  text += ", " + counted(gold_labels(figures).size(), "label");
  if (figures.are_of_sets()) text += " (any number a case)";
  if (figures.effective_size)
    text += fmt::format("; weighted, and worth {} unweighted",
                        with_commas(std::lround(*figures.effective_size)));
  if (run.totals.unlabelled > 0)
    text += "; " + counted(run.totals.unlabelled, "unlabelled row") + " left out";
  return text;
}

std::string describe_scored_part(const RunRecord& record) {
  const RunSettings& settings = record.settings;
  std::vector<std::string> parts;
  if (settings.scored_on != "all")
    parts.push_back(settings.scored_on == "newest" ? "the newest" : settings.scored_on + " split");
  if (!settings.subset.empty()) parts.push_back("subset " + join(settings.subset, " "));
  if (settings.limit) parts.emplace_back("a sample");
  if (settings.shard) {
    parts.push_back(fmt::format("shard {}/{}", settings.shard->index, settings.shard->count));
  }
  return join(parts, ", ");
}

std::string describe_scored_corpus(const RunRecord& record) {
  const std::string part = describe_scored_part(record);
  return record.corpus.name + (part.empty() ? "" : ", " + part);
}

std::string describe_training_side(const RunRecord& record) {
  const CopyCounts& copies = record.copies;
  const std::string leaks =
      record.settings.keep_leaks ? "with any copies of scored cases (--keep-leaks)"
      : copies.by_time           ? "with any repeats, since failures recur"
      : copies.left_out > 0      ? fmt::format("leaving out {} that would give a scored case away",
                                               with_commas(copies.left_out))
                                 : "with no copy of a scored case";
  return record.settings.training + ", " + leaks;
}

std::string describe_training(const RunRecord& record) {
  const RunSettings& settings = record.settings;
  if (settings.training.empty()) return "";
  const std::string draw =
      settings.draw == 0
          ? ""
          : fmt::format("at most {} a label (draw {} of {}) from ",
                        counted(settings.per_label, "case"), settings.draw, settings.draws);
  return "Classifiers that learn are trained on " + draw + describe_training_side(record);
}

std::string describe_calibration(const Calibration& calibration) {
  if (calibration.count == 0) return "";
  const double gap = 100 * std::abs(calibration.overconfidence.value);
  switch (calibration.verdict) {
    case Calibration::Verdict::overconfident:
      return fmt::format("It is overconfident: it is right {:.1f} points less often than it says.",
                         gap);
    case Calibration::Verdict::underconfident:
      return fmt::format("It is underconfident: it is right {:.1f} points more often than it says.",
                         gap);
    case Calibration::Verdict::mixed:
      return "It is overconfident at some confidences, and underconfident at others.";
    default:
      return "There is no evidence that it is overconfident or underconfident.";
  }
}

std::string describe_majority(const Figures& figures) {
  return fmt::format("Always answering the commonest {}, {}, would {} {}.",
                     figures.are_of_sets() ? "set" : "label", label_words(figures.majority.label),
                     figures.values.leader().name == "accuracy" ? "score" : "be exactly right on",
                     percent(figures.majority.share));
}

std::string describe_luck(double accuracy, std::optional<double> expected) {
  if (!expected || percent(*expected) == percent(accuracy)) return "";
  return fmt::format("Winning takes some luck: on new cases, expect about {}.", percent(*expected));
}

std::string describe_cache(const Usage& usage) {
  if (!has_replies(usage)) return "";
  std::string share =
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
  if (report.suite) return render_suite(report, page);
  const std::vector<const RunSummary*> order = ranked(report.runs);
  const RunSummary* best =
      order.empty() || order.front()->figures.rows == 0 ? nullptr : order.front();
  if (best != nullptr) {
    page.paragraph(verdict_on(order), Tone::strong);
    if (const std::string luck =
            describe_luck(best->figures.accuracy().value, best->expected_accuracy);
        !luck.empty())
      page.paragraph(luck);
    page.gap();
  }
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
  if (report.detail == Detail::screen && best != nullptr) {
    render_dropped_citations(order, page);
    render_shortened(order, page);
    render_in_short(*best, page);
  }
  for (const RunSummary* run : order) {
    if (deserves_details(*run, report)) render_run(*run, report.detail, page);
  }
  for (const RunSummary* run : order) render_requests(*run, order.size() > 1, page);
  render_where(report, best, page);
}

void to_json(Json& json, const RunsReport& report) {
  Json& runs = json["runs"] = Json::array();
  for (const RunSummary& run : report.runs) runs.push_back(summary_json(run));
  if (report.suite) json["suite"] = suite_json(*report.suite);
}

std::vector<Error> faults_of(const RunsReport& report) {
  std::vector<Error> faults;
  for (const RunSummary& run : report.runs) {
    if (run.no_score && !report.suite) faults.push_back(run.no_score->error(run.source));
  }
  for (const CellFailure& cell : report.suite ? report.suite->failures : std::vector<CellFailure>())
    faults.emplace_back(fmt::format("{} on {}: {}", cell.classifier, cell.corpus, cell.reason),
                        cell.hints);
  return faults;
}

std::vector<std::string> warnings_of(const RunsReport& report) {
  std::vector<std::string> warnings;
  const bool shows_labels =
      !report.suite || report.suite->figure->name != "accuracy" || report.detail == Detail::full;
  std::set<std::string> told_of_labels;
  for (const RunSummary& run : report.runs) {
    const std::string& corpus = run.source.corpus;
    const auto add = [&](const std::vector<std::string>& lines) {
      for (const std::string& line : lines)
        add_once(warnings, report.suite && !corpus.empty() ? corpus + ": " + line : line);
    };
    if (run.source.record) add(run.source.record->warnings);
    if (run.no_score) continue;
    if (const std::optional<Unfit> unfit = unfit_for(Purpose::compare, run.source))
      add({fmt::format("{} is not ranked: {}", run.source.classifier, unfit->reason)});
    add(run.figures.warnings);
    if (shows_labels && (!report.suite || told_of_labels.insert(corpus).second))
      add(run.figures.label_warnings);
  }
  return warnings;
}

}  // namespace assay
