#include <fmt/core.h>

#include "harness/report/suite_layout.h"
#include "harness/report/suite_report.h"
#include "harness/score/summary_json.h"
#include "support/json/json_optional.h"

namespace assay {
namespace {

Json size_json(std::size_t per_label) { return per_label > 0 ? Json(per_label) : Json(); }

Json sd_json(const SuiteCell& cell, std::string_view figure) {
  const auto found = cell.sds.find(figure);
  return found == cell.sds.end() ? Json() : Json(found->second);
}

void add_column_json(const SuiteColumn& column, Json& json) {
  const Json place{{"corpus", column.corpus}, {"per_label", size_json(column.per_label)}};
  for (const SuiteCell& cell : column.cells) {
    Json& entry = json["cells"].emplace_back(place);
    entry.update(
        {{"classifier", cell.classifier}, {"draws", cell.runs.size()}, {"runs", cell.runs}});
    entry.update(figures_json(cell.values, [](const Figure&) { return true; }));
    entry.update({{"sd", sd_json(cell, "accuracy")},
                  {"sds", cell.sds},
                  {"cost_usd", cell.cost_usd},
                  {"seconds", cell.seconds},
                  {"comparable", cell.is_comparable},
                  {"best", cell.is_best},
                  {"tied_with_best", cell.tied_with_best}});
  }
  for (const CellComparison& test : column.comparisons) {
    json["comparisons"].emplace_back(place).update(
        {{"a", test.a},
         {"b", test.b},
         {"difference", test.difference},
         {"p_value", test.p_value},
         {"p_holm", test.p_holm},
         {"verdict", test.winner > 0   ? "better"
                     : test.winner < 0 ? "worse"
                                       : "no_evidence"}});
  }
}

void add_ranking_json(const Ranking& ranking, Json& json) {
  const auto entry_with = [&](Json entry, const WinCounts& counts) {
    entry.update({{"per_label", size_json(ranking.per_label)},
                  {"wins", counts.wins},
                  {"ties", counts.ties},
                  {"losses", counts.losses}});
    return entry;
  };
  for (const auto& [classifier, mean, rank, counts] : ranking.standings)
    json["ranking"].push_back(
        entry_with({{"classifier", classifier}, {"mean", mean}, {"mean_rank", rank}}, counts));
  Json pairs = Json::array();
  for (const auto& [a, b, counts, p_value, p_holm] : ranking.tests)
    pairs.push_back(
        entry_with({{"a", a}, {"b", b}, {"p_value", p_value}, {"p_holm", p_holm}}, counts));
  json["rank_tests"].push_back({{"per_label", size_json(ranking.per_label)},
                                {"corpora", ranking.corpora},
                                {"corpora_needed", ranking.corpora_needed},
                                {"too_few_corpora", !ranking.has_enough_corpora()},
                                {"friedman_p", ranking.friedman_p},
                                {"pairs", pairs}});
}

Json suite_changes_json(const SuiteChanges& changes) {
  Json list = Json::array();
  for (const auto& [change, cells] : changes.cells_by_change)
    list.push_back({{"what", change.what},
                    {"before", change.before},
                    {"after", change.after},
                    {"cells", cells}});
  return {{"record", changes.earlier.string()}, {"changes", list}};
}

std::string exact_number(std::optional<double> number) {
  return number ? fmt::format("{}", *number) : "";
}

std::vector<std::string> suite_row(const Suite& suite, const Ranking& ranking,
                                   const std::string& classifier) {
  const std::vector<std::string> corpora = suite.corpora();
  std::vector<std::string> values(corpora.size());
  std::vector<std::string> spreads(3 * corpora.size());
  for (const SuiteColumn& column : suite.columns) {
    const SuiteCell* cell =
        column.per_label == ranking.per_label ? column.cell_of(classifier) : nullptr;
    const auto value = cell != nullptr ? cell->values[suite.figure->name] : std::nullopt;
    if (!value) continue;
    const std::size_t at = std::ranges::find(corpora, column.corpus) - corpora.begin();
    values[at] = exact_number(value->value);
    spreads[3 * at] = exact_number(value->low);
    spreads[3 * at + 1] = exact_number(value->high);
    spreads[3 * at + 2] =
        exact_number(sd_json(*cell, suite.figure->name).get<std::optional<double>>());
  }
  if (const Standing* own = ranking.standing_of(classifier)) {
    for (const double number :
         std::array<double, 5>{own->mean, own->mean_rank, 1.0 * own->counts.wins,
                               1.0 * own->counts.ties, 1.0 * own->counts.losses})
      values.push_back(exact_number(number));
  }
  values.resize(corpora.size() + 5);
  values.insert(values.end(), spreads.begin(), spreads.end());
  return values;
}

}  // namespace

Json suite_json(const Suite& suite) {
  Json json{{"figure", suite.figure->name}, {"corpora", suite.corpora()}};
  for (const char* list : {"cells", "comparisons", "ranking", "rank_tests"})
    json[list] = Json::array();
  for (const SuiteColumn& column : suite.columns) add_column_json(column, json);
  for (const Ranking& ranking : suite.rankings) add_ranking_json(ranking, json);
  json["failures"] = suite.failures;
  json["record"] =
      suite.record && !suite.record->file.empty() ? Json(suite.record->file.string()) : Json();
  json["since"] = suite.changes ? suite_changes_json(*suite.changes) : Json();
  return json;
}

TextTable suite_table(const Suite& suite) {
  const bool has_sizes = !suite.rankings.empty() && suite.rankings.front().per_label > 0;
  TextTable table{.header = {"classifier"}};
  std::vector<std::string>& header = table.header;
  if (has_sizes) header.emplace_back("per_label");
  table.holds_numbers.resize(header.size());
  std::vector<std::string> corpora = suite.corpora();
  std::ranges::replace(corpora, std::string(), std::string(suite.figure->name));
  header.insert(header.end(), corpora.begin(), corpora.end());
  header.insert(header.end(), {"mean", "mean_rank", "wins", "ties", "losses"});
  for (const std::string& corpus : corpora)
    header.insert(header.end(), {corpus + ".low", corpus + ".high", corpus + ".sd"});
  table.holds_numbers.resize(header.size(), true);
  const std::vector<SuiteGrid> grids = grids_of(suite);
  for (std::size_t at = 0; const Ranking& ranking : suite.rankings) {
    for (const std::string& classifier : grids[std::min(at++, grids.size() - 1)].classifiers) {
      std::vector<std::string>& row = table.rows.emplace_back(std::vector{classifier});
      if (has_sizes)
        row.push_back(ranking.per_label > 0 ? std::to_string(ranking.per_label) : "all");
      std::ranges::move(suite_row(suite, ranking, classifier), std::back_inserter(row));
    }
  }
  return table;
}

}  // namespace assay
