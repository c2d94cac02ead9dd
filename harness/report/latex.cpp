#include "harness/report/latex.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/compare/comparison.h"
#include "harness/report/latex_table.h"
#include "harness/report/latex_text.h"
#include "harness/report/numbers.h"
#include "harness/report/run_tables.h"
#include "harness/report/runs_report.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string with_interval(const Estimate& value, const Figure& figure, bool best) {
  return bold_if(best, latex_number(figure, value.value)) + " " + latex_interval(figure, value);
}

std::string caption_cases(const RunSummary& run) {
  const Figures& figures = run.figures;
  std::string size = "$n$ = " + counted(figures.cases, "case");
  if (figures.units < figures.cases) size += " in " + counted(figures.units, "group");
  size += ", " + counted(gold_labels(figures).size(), "label");
  if (!run.source.record) return size;
  return fmt::format("{} ({})", breakable_latex_text(describe_scored_corpus(*run.source.record)),
                     size);
}

class LatexLeaderboard {
 public:
  explicit LatexLeaderboard(std::span<const RunSummary> runs) : runs_(ranked(runs)) {
    std::erase_if(runs_, [](const RunSummary* run) { return run->figures.rows == 0; });
    if (runs_.empty()) throw Error("the runs have no cases to make a table of");
    for (const RunSummary* run : runs_) {
      sizes_differ_ |= run->figures.cases != runs_.front()->figures.cases;
      repeats_ |= run->figures.rows > run->figures.cases;
      costs_ |= run->totals.usage.full_cost_usd.value_or(0) > 0;
      timed_ |= run->totals.latency.has_value();
      floored_ |= run->figures.floor.floored > 0;
      ties_ |= run->tied_with_best == true;
      untested_ |= is_untested(*run);
    }
    for (const Figure& figure : figure_table()) {
      const auto has_it = [&](const RunSummary* run) {
        return run->figures.values[figure.name].has_value();
      };
      if (runs_.front()->figures.values.shows(figure) && std::ranges::any_of(runs_, has_it))
        figures_.push_back(&figure);
    }
  }

  std::string caption() const {
    std::vector<std::string> jackknifed;
    const std::string share(std::ranges::find(figures_, "accuracy", &Figure::name)[0]->title);
    for (const Figure* figure : figures_) {
      if (figure->is_of_counts() && figure->name != "accuracy")
        jackknifed.emplace_back(figure->title);
    }
    const std::string others = join(jackknifed, " and ");
    std::string text = "Classifiers on " + corpora() +
                       ".\n    Brackets are 95\\% intervals: " + "Wilson's for " + share +
                       ", and the jackknife's for " + others + ".";
    const auto add = [&](bool applies, const std::string& sentence) {
      if (applies) text += "\n    " + sentence;
    };
    std::set<std::string> protocols;
    for (const RunSummary* run : runs_) {
      const std::string training = run->source.record ? describe_training(*run->source.record) : "";
      add(!training.empty() && protocols.insert(training).second, latex_text(training) + ".");
    }
    add(runs_.front()->figures.effective_size.has_value(), "Cases count by their weights.");
    add(repeats_, "A case's repeats count as one unit.");
    for (const Figure* figure : figures_)
      add(!figure->meaning.empty(), fmt::format("{} is {}.", figure->title, figure->meaning));
    add(true, "A case with no answer counts as wrong.");
    add(floored_, "A verdict under the confidence floor is an abstention.");
    add(figures_.front()->name == "accuracy",
        "Always answering the commonest label scores " +
            unitless_percent(runs_.front()->figures.majority.share) + "\\%.");
    add(costs_, "Cost is that of the whole run with an empty cache.");
    add(timed_, "Latency is the median for a case.");
    add(runs_.size() > 1, "The best " + share + " and " + others + " are in bold.");
    add(ties_,
        fmt::format(
            "{}Cannot be told from the {} (paired test with Holm's correction, $p \\geq {}$).",
            tied_mark,
            figures_.front()->name == "accuracy"
                ? "most accurate"
                : fmt::format("best by {}", figures_.front()->title),
            usual_alpha));
    add(untested_, fmt::format("{}Scored on other cases or gold labels than the most accurate, so "
                               "not comparable with it.",
                               untested_mark));
    return text;
  }

  std::string tabular() const {
    const std::vector<std::string> header = titles();
    std::string text = fmt::format("  \\begin{{tabular}}{{@{{}}l{}@{{}}}}\n    \\toprule\n",
                                   std::string(header.size() - 1, 'r'));
    text += latex_row(header) + "    \\midrule\n";
    for (const RunSummary* run : runs_) text += latex_row(cells(*run));
    return text + "    \\bottomrule\n  \\end{tabular}";
  }

 private:
  bool is_untested(const RunSummary& run) const {
    return &run != runs_.front() && !run.tied_with_best.has_value();
  }

  // A file of predictions names no corpus; beside a run of the same cases, it adds nothing.
  std::string corpora() const {
    const bool named = std::ranges::any_of(
        runs_, [](const RunSummary* run) { return run->source.record.has_value(); });
    std::set<std::string> descriptions;
    for (const RunSummary* run : runs_) {
      if (run->source.record || !named || untested_) descriptions.insert(caption_cases(*run));
    }
    return join(std::vector(descriptions.begin(), descriptions.end()), "; and on ");
  }

  std::vector<std::string> titles() const {
    std::vector<std::string> row{"Classifier"};
    if (sizes_differ_) row.emplace_back("$n$");
    for (const Figure* figure : figures_)
      row.push_back(capitalised(figure->title) + (figure->is_percentage ? " (\\%)" : ""));
    if (floored_) row.insert(row.end(), {"Answered (\\%)", "Before floor (\\%)"});
    row.emplace_back("No answer");
    if (costs_) row.emplace_back("Cost");
    if (timed_) row.emplace_back("Latency");
    return row;
  }

  std::string name_cell(const RunSummary& run) const {
    const std::string& name = run.source.classifier;
    const std::string mark = run.tied_with_best == true ? tied_mark
                             : is_untested(run)         ? untested_mark
                                                        : "";
    return latex_name(name, mark);
  }

  std::string figure_cell(const Figure& figure, const RunSummary& run) const {
    const std::optional<Estimate> own = run.figures.values[figure.name];
    if (!own) return dash;
    if (!figure.is_of_counts()) return latex_number(figure, own->value);
    const auto beats_it = [&](const RunSummary* rival) {
      const double other = rival->figures.values[figure.name].value_or(*own).value;
      return figure.better == Direction::higher ? other > own->value : other < own->value;
    };
    return with_interval(*own, figure, runs_.size() > 1 && std::ranges::none_of(runs_, beats_it));
  }

  std::vector<std::string> cells(const RunSummary& run) const {
    const Figures& figures = run.figures;
    std::vector<std::string> row{name_cell(run)};
    if (sizes_differ_) row.push_back(with_commas(figures.cases));
    for (const Figure* figure : figures_) row.push_back(figure_cell(*figure, run));
    if (floored_)
      row.insert(row.end(), {unitless_percent(figures.floor.answered),
                             unitless_percent(figures.floor.accuracy_before.value)});
    row.push_back(with_commas(figures.errors));
    const std::optional<double>& cost = run.totals.usage.full_cost_usd;
    if (costs_) row.push_back(cost ? latex_text(dollars(cost)) : dash);
    const std::optional<Latency>& latency = run.totals.latency;
    if (timed_) row.push_back(latency ? duration(latency->median) : dash);
    return row;
  }

  std::vector<const RunSummary*> runs_;  // The most accurate first.
  std::vector<const Figure*> figures_;
  bool sizes_differ_ = false;
  bool repeats_ = false;
  bool costs_ = false;
  bool timed_ = false;
  bool floored_ = false;
  bool ties_ = false;
  bool untested_ = false;
};

}  // namespace

std::string leaderboard_latex(const RunsReport& report) {
  const LatexLeaderboard leaderboard(report.runs);
  std::vector<std::string> comments;
  for (const RunSummary& run : report.runs) {
    if (run.no_score)
      comments.push_back(
          fmt::format("Left out: {}: {}", run.source.classifier, run.no_score->reason));
  }
  return latex_table(leaderboard.caption(), leaderboard.tabular(), warnings_of(report), comments);
}

}  // namespace assay
