#include "harness/report/suite_layout.h"

#include <fmt/core.h>

#include <set>

#include "harness/compare/comparison.h"
#include "harness/report/numbers.h"
#include "harness/report/runs_report.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay {
namespace {

void add_new(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

std::string corpus_title(const SuiteColumn& column) {
  return column.corpus.empty() ? "these cases" : column.corpus;
}

void add_rows_of(const Ranking& ranking, SuiteGrid& grid) {
  for (const Standing& standing : ranking.standings)
    grid.classifiers.push_back(standing.classifier);
  for (const SuiteColumn* column : grid.columns) {
    for (const SuiteCell& cell : column->cells) add_new(grid.classifiers, cell.classifier);
  }
}

// Phrases, each with the classifiers that it holds for.
class Phrases {
 public:
  void add(const std::string& phrase, const std::string& classifier) {
    if (phrase.empty()) return;
    auto known = std::ranges::find(entries_, phrase, &Entry::first);
    if (known == entries_.end()) known = entries_.insert(known, {phrase, {}});
    add_new(known->second, classifier);
  }

  // A phrase that has no rival names no classifier, unless under `of` have it.
  void append_to(std::vector<std::string>& parts, std::size_t of = 0) const {
    for (const auto& [phrase, names] : entries_) {
      const bool is_general = entries_.size() == 1 && names.size() >= of;
      parts.push_back(is_general ? phrase : fmt::format("{} ({})", phrase, join_some(names, 6)));
    }
  }

 private:
  using Entry = std::pair<std::string, std::vector<std::string>>;
  std::vector<Entry> entries_;
};

std::string describe_floor(const RunSummary& run) {
  const std::optional<RunRecord>& record = run.source.record;
  if (const double floor = run.rows->outcomes.floor; floor > 0)
    return fmt::format("a verdict under {} is an abstention", floor);
  return record && record->findings.contains("floor")
             ? "a verdict under a floor chosen in training is an abstention"
             : "";
}

std::string describe_corpus(const Suite& suite, const std::string& corpus,
                            std::span<const RunSummary> runs) {
  Phrases cases;
  Phrases training;
  Phrases floors;
  std::set<std::string> classifiers;
  std::string title;
  for (const SuiteColumn& column : suite.columns) {
    if (column.corpus != corpus) continue;
    title = corpus_title(column);
    for (const SuiteCell& cell : column.cells) {
      const RunSummary& run = runs[cell.runs.front()];
      const std::optional<RunRecord>& record = run.source.record;
      const std::string part = record ? describe_scored_part(*record) : "";
      for (const std::size_t at : cell.runs)
        cases.add(describe_case_counts(runs[at]) + (part.empty() ? "" : " (" + part + ")"),
                  cell.classifier);
      if (record && !record->settings.training.empty())
        training.add("training from " + describe_training_side(*record), cell.classifier);
      floors.add(describe_floor(run), cell.classifier);
      classifiers.insert(cell.classifier);
    }
  }
  std::vector<std::string> parts;
  cases.append_to(parts);
  training.append_to(parts);
  floors.append_to(parts, classifiers.size());
  return fmt::format("{}: {}.", title, join(parts, "; "));
}

bool share_one_seed(const SuiteColumn& column, std::span<const RunSummary> runs) {
  std::set<std::set<std::uint64_t>> seeds_of_cells;
  for (const SuiteCell& cell : column.cells) {
    std::set<std::uint64_t> seeds;
    for (const std::size_t at : cell.runs) {
      const std::optional<RunRecord>& record = runs[at].source.record;
      if (record && record->settings.draw > 0) seeds.insert(record->settings.seed);
    }
    if (!seeds.empty()) seeds_of_cells.insert(seeds);
  }
  return seeds_of_cells.size() <= 1;
}

std::string describe_leader(const Ranking& ranking, const Suite& suite) {
  const Figure& figure = *suite.figure;
  const Standing& best = ranking.standings.front();
  const std::string value = figure_text(figure, best.mean);
  if (ranking.standings.size() == 1) {
    return ranking.corpora == 1
               ? fmt::format("{} has {} {}.", best.classifier, figure.title, value)
               : fmt::format("{} has a mean {} of {} on {} corpora.", best.classifier, figure.title,
                             value, ranking.corpora);
  }
  if (ranking.corpora > 1) {
    const Standing& second = ranking.standings[1];
    return fmt::format("{} has the best mean rank on {} corpora, {:.1f}{}, and a mean {} of {}.",
                       best.classifier, ranking.corpora, best.mean_rank,
                       second.mean_rank == best.mean_rank ? ", with " + second.classifier : "",
                       figure.title, value);
  }
  std::vector<std::string> tied;
  for (const RankTest& test : ranking.tests) {
    if (test.a == best.classifier && test.counts.wins == 0) tied.push_back(test.b);
  }
  return fmt::format("{} has the best {}, at {}, {}.", best.classifier, figure.title, value,
                     tied.empty() ? "by more than chance explains"
                                  : "but no test tells it from " + join_some(tied, 3));
}

}  // namespace

std::string describe_size_of_draw(std::size_t per_label) {
  return per_label == 0 ? "all cases" : fmt::format("{} a label", per_label);
}

std::vector<SuiteGrid> grids_of(const Suite& suite) {
  std::vector<SuiteGrid> grids;
  if (suite.corpora().size() == 1) {
    SuiteGrid& grid = grids.emplace_back();
    for (const SuiteColumn& column : suite.columns) {
      grid.columns.push_back(&column);
      const bool has_sizes = suite.columns.front().per_label > 0;
      grid.column_titles.push_back(has_sizes ? describe_size_of_draw(column.per_label)
                                             : corpus_title(column));
    }
    add_rows_of(suite.rankings.back(), grid);
    return grids;
  }
  for (const Ranking& ranking : suite.rankings) {
    SuiteGrid& grid = grids.emplace_back(SuiteGrid{.ranking = &ranking});
    if (suite.rankings.front().per_label > 0) grid.title = describe_size_of_draw(ranking.per_label);
    for (const SuiteColumn& column : suite.columns) {
      if (column.per_label != ranking.per_label) continue;
      grid.columns.push_back(&column);
      grid.column_titles.push_back(column.corpus);
    }
    add_rows_of(ranking, grid);
  }
  return grids;
}

std::vector<std::string> suite_conclusion(const Suite& suite) {
  if (suite.record && suite.record->is_part()) {
    const Shard& shard = *suite.record->shard;
    return {fmt::format("This is shard {}/{} of a suite; `assay merge` makes the whole table.",
                        shard.index, shard.count)};
  }
  std::vector<std::string> lines;
  for (const Ranking& ranking : suite.rankings) {
    const std::string size = suite.rankings.front().per_label > 0
                                 ? "With " + describe_size_of_draw(ranking.per_label) + ": "
                                 : "";
    lines.push_back(size + (ranking.standings.empty()
                                ? "No classifier has a score on every corpus, so none is ranked."
                                : describe_leader(ranking, suite)));
  }
  return lines;
}

std::vector<std::string> suite_protocol(const Suite& suite, std::span<const RunSummary> runs) {
  std::vector<std::string> lines;
  for (const std::string& corpus : suite.corpora())
    lines.push_back(describe_corpus(suite, corpus, runs));
  Phrases origins;
  for (const SuiteColumn& column : suite.columns) {
    for (const SuiteCell& cell : column.cells) {
      const std::optional<RunRecord>& record = runs[cell.runs.front()].source.record;
      const std::size_t count = cell.runs.size();
      if (!record) {
        origins.add("Predictions made elsewhere, with training unknown", cell.classifier);
      } else if (record->settings.training.empty()) {
        origins.add("Not trained on these corpora", cell.classifier);
      } else if (column.per_label > 0) {
        origins.add(fmt::format("Trained on {}, each with at most the stated number of cases a "
                                "label, and {} for every classifier",
                                counted(count, "seeded sample"),
                                share_one_seed(column, runs) ? "the same" : "not the same"),
                    cell.classifier);
      }
      if (count > 1 && (!record || record->settings.draw == 0)) {
        const bool varies = any_cell(suite, [&](const SuiteCell& other) {
          return other.classifier == cell.classifier && other.runs.size() != count;
        });
        origins.add("The mean of " + counted(count, "seed"),
                    cell.classifier + (varies ? " on " + corpus_title(column) : ""));
      }
    }
  }
  const std::size_t first = lines.size();
  origins.append_to(lines, SIZE_MAX);
  for (std::string& line : std::span(lines).subspan(first)) line += ".";
  return lines;
}

std::string describe_rank_tests(const Ranking& ranking) {
  if (ranking.tests.empty()) return "";
  if (!ranking.has_enough_corpora()) {
    return fmt::format("Too few corpora for a signed-rank test: with {} it needs {}, and there {}.",
                       counted(ranking.standings.size(), "classifier"), ranking.corpora_needed,
                       ranking.corpora == 1 ? "is one" : fmt::format("are {}", ranking.corpora));
  }
  std::vector<std::string> found;
  for (const RankTest& test : ranking.tests) {
    if (test.p_holm < usual_alpha)
      found.push_back(fmt::format("{} from {} (p = {:.2g})", test.a, test.b, test.p_holm));
  }
  return "The signed-rank test over the corpora, with Holm's correction, tells " +
         (found.empty() ? "no two classifiers apart." : join_some(found, 10) + ".");
}

std::vector<std::string> suite_legend(const Suite& suite) {
  std::vector<std::string> lines{
      any_cell(suite, [](const SuiteCell& cell) { return cell.runs.size() > 1; })
          ? "With several draws or seeds, a cell is their mean ± the SD between them, and its 95% "
            "interval counts both them and the test cases."
          : "Brackets are 95% intervals, which count the test cases."};
  if (suite.corpora().size() > 1 && std::ranges::any_of(suite.rankings, [](const Ranking& ranking) {
        return !ranking.tests.empty();
      })) {
    lines.emplace_back(
        "Wins, ties and losses are against each other classifier on each corpus, by "
        "paired tests with Holm's correction within the corpus.");
  }
  return lines;
}

std::vector<std::string> suite_gaps(const Suite& suite, std::span<const RunSummary> runs) {
  std::vector<std::string> lines;
  if (suite.record && !suite.record->finished)
    lines.emplace_back("The suite is unfinished, so cells may be missing.");
  for (const CellFailure& cell : suite.failures)
    lines.push_back(
        fmt::format("{} has no score on {}: {}.", cell.classifier, cell.corpus, cell.reason));
  if (suite.record && suite.record->is_part()) return lines;
  for (const SuiteColumn& column : suite.columns) {
    for (const SuiteCell& cell : column.cells) {
      const std::optional<RunRecord>& record = runs[cell.runs.front()].source.record;
      if (record && cell.runs.size() < record->settings.draws) {
        add_new(lines,
                fmt::format("{} on {} has {} of its {}.", cell.classifier, corpus_title(column),
                            cell.runs.size(), counted(record->settings.draws, "draw")));
      }
    }
  }
  std::vector<std::string> unranked;
  for (const SuiteGrid& grid : grids_of(suite)) {
    for (const std::string& name : grid.classifiers) {
      if (grid.ranking != nullptr && grid.ranking->standing_of(name) == nullptr)
        add_new(unranked, name);
    }
  }
  if (!unranked.empty())
    lines.push_back(
        "Not ranked, for want of a score on every corpus's cases: " + join_some(unranked) + ".");
  return lines;
}

std::string suite_command(const Suite& suite) {
  std::vector<std::string> words =
      suite.record ? suite.record->command : std::vector<std::string>();
  for (std::string& word : words) word = shell_word(word);
  return join(words, " ");
}

}  // namespace assay
