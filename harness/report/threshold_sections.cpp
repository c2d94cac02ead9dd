#include "harness/report/threshold_sections.h"

#include <fmt/core.h>

#include "harness/report/numbers.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::vector<Cell> cells_of(const FloorFigures& figures) {
  return {fmt::format("{}", figures.floor), with_commas(figures.covered), percent(figures.coverage),
          figures.covered > 0 ? percent(figures.accuracy) : "-"};
}

std::string why_no_floor(const FloorChoice& choice, bool has_confidences) {
  if (!choice.best) {
    return fmt::format(
        "No floor can be chosen: the half that chooses has under {} independent answers.",
        fewest_covered_units);
  }
  if (!has_confidences) {
    return fmt::format("No floor reaches {}: no row has a confidence.", percent(choice.target));
  }
  return fmt::format(
      "No floor reaches {}. On the half that chooses, the best is {}, at floor {}, covering {}.",
      percent(choice.target), percent(choice.best->accuracy), choice.best->floor,
      percent(choice.best->coverage));
}

const char* held_out_verdict(const FloorFigures& held_out, double target) {
  if (held_out.covered == 0) return "It covers none of the held-out half, so it is untested.";
  if (held_out.accuracy.low >= target) return "The held-out half confirms it.";
  if (held_out.accuracy.value >= target) {
    return "The held-out half reaches the target too, but its interval allows less.";
  }
  return held_out.accuracy.high >= target
             ? "The held-out half falls short of the target, by no more than chance would explain."
             : "The held-out half falls clearly short of the target: do not rely on this floor.";
}

void render_floor(const FloorChoice& choice, bool has_confidences, Page& page) {
  page.heading(fmt::format("A floor for {} accuracy", percent(choice.target)));
  if (!choice.lowest) {
    page.paragraph(why_no_floor(choice, has_confidences), Tone::bad, 2);
    return;
  }
  if (choice.cautious) {
    const FloorFigures& held_out = choice.cautious->held_out;
    page.paragraph(
        fmt::format("--min-confidence {} reaches it, with 95% confidence.", held_out.floor),
        Tone::strong, 2);
    page.paragraph(held_out_verdict(held_out, choice.target), Tone::plain, 2);
  } else {
    page.paragraph(
        "No floor can be promised to reach it: that takes more cases, or a lower target.",
        Tone::bad, 2);
  }
  Table table{{name_column("held out"), {"floor"}, {"covered"}, {"coverage"}, {"accuracy"}}};
  const auto add = [&](const char* name, const FloorFigures& figures) {
    std::vector<Cell>& row = table.rows.emplace_back(cells_of(figures));
    row.insert(row.begin(), name);
  };
  if (choice.cautious) add("95% sure", choice.cautious->held_out);
  if (!choice.cautious || choice.cautious->held_out.floor != choice.lowest->held_out.floor)
    add("at best an even chance", choice.lowest->held_out);
  page.table(table);
  page.paragraph(
      fmt::format("Chosen on {}, and reported on the other {}.",
                  counted(choice.choosing_rows, "row"), with_commas(choice.held_out_rows)),
      Tone::faint, 2);
}

void render_conformal(const ConformalSets& sets, Page& page) {
  page.heading(fmt::format("Sets that hold the gold label {} of the time", percent(sets.target)));
  page.paragraph(sets.threshold > 0
                     ? fmt::format("Keep every label with a probability of {} or more.",
                                   roundest_floor(0.995 * sets.threshold, sets.threshold))
                     : "Keep every label: the cases are too few, or too many give the gold label "
                       "no probability.",
                 Tone::strong, 2);
  const auto share_of_size = [&](std::size_t size) {
    return percent(
        ratio_or_zero(size < sets.sizes.size() ? sets.sizes[size] : 0, sets.held_out_rows));
  };
  page.paragraph(
      fmt::format("A set then has {:.2f} labels on average, and holds the gold one in {}.",
                  sets.mean_size(), percent(sets.coverage)),
      Tone::plain, 2);
  page.paragraph(
      fmt::format("{} have one label, and {} none. Chosen on {}, and reported on the other {}.",
                  share_of_size(1), share_of_size(0), counted(sets.choosing_rows, "row"),
                  with_commas(sets.held_out_rows)),
      Tone::faint, 2);
}

void render_recalibration(const Recalibration& result, Page& page) {
  page.heading("Recalibration");
  Table table{
      {name_column("confidence"), {"ECE"}, {"gain"}, {"Brier"}, {"gain"}, {"log loss"}, {"gain"}}};
  const auto add = [&](const std::string& name, const CalibrationScores& scores) {
    std::vector<Cell>& row = table.rows.emplace_back(1, name);
    for (const auto figure :
         {&CalibrationScores::ece, &CalibrationScores::brier, &CalibrationScores::log_loss}) {
      row.emplace_back(decimal(scores.*figure));
      row.emplace_back(&scores == &result.stated
                           ? ""
                           : fmt::format("{:+.3f}", result.stated.*figure - scores.*figure));
    }
  };
  add("as stated", result.stated);
  add(fmt::format("temperature {:.2f}", result.temperature), result.by_temperature);
  add("isotonic", result.by_isotonic);
  page.table(table);
  page.paragraph(fmt::format("Cross-validated in {} folds of {}. Log loss is of {}.", result.folds,
                             counted(result.rows, "row"),
                             result.of_probabilities ? "the gold label's probability"
                                                     : "the label being right or wrong"),
                 Tone::faint, 2);
}

}  // namespace

void render_coverage(const Coverage& coverage, Page& page) {
  if (coverage.levels.size() < 2) return;
  Table table{{{"floor"}, {"covered"}, {"coverage"}, {"accuracy"}}};
  for (const FloorFigures& level : coverage.levels) table.rows.push_back(cells_of(level));
  page.titled_table("Accuracy against coverage", table);
}

void render_threshold_advice(const RunSummary& run, Page& page) {
  if (run.floor_choice) render_floor(*run.floor_choice, run.figures.calibration.count > 0, page);
  if (run.conformal) render_conformal(*run.conformal, page);
  if (run.recalibration) render_recalibration(*run.recalibration, page);
}

}  // namespace assay
