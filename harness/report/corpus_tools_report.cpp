#include "harness/report/corpus_tools_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <numeric>

#include "corpus/partition.h"
#include "harness/report/numbers.h"
#include "support/text/text.h"

namespace assay {
namespace {

using State = ListedCorpus::State;

std::size_t sum_of(const CountBySplit& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

std::size_t count_on(const CountBySplit& counts, Split side) {
  return counts.at(static_cast<std::size_t>(side));
}

std::vector<Split> sides_used(const WrittenCorpus& written) {
  std::vector<Split> sides{Split::train, Split::validation, Split::test, Split::none};
  std::erase_if(sides, [&](Split side) { return count_on(written.totals, side) == 0; });
  return sides;
}

Table sides_table(const WrittenCorpus& written) {
  const std::vector<Split> sides = sides_used(written);
  Table table{.columns = {name_column("label"), {"cases"}}};
  for (const Split side : sides) table.columns.push_back({name_of_split(side)});
  const auto add_row = [&](const std::string& name, const CountBySplit& counts, Tone tone) {
    std::vector<Cell> row{{name, tone}, {with_commas(sum_of(counts)), tone}};
    for (const Split side : sides) {
      const std::size_t count = count_on(counts, side);
      const double share = static_cast<double>(count) / static_cast<double>(sum_of(counts));
      row.emplace_back(fmt::format("{} ({})", with_commas(count), percent(share)),
                       count == 0 ? Tone::bad : tone);
    }
    table.rows.push_back(std::move(row));
  };
  for (const auto& [label, counts] : written.labels) add_row(label, counts, Tone::plain);
  add_row("(all)", written.totals, Tone::strong);
  return table;
}

std::string count_or_dash(std::optional<std::size_t> count) {
  return count ? with_commas(*count) : "-";
}

Json count_or_null(std::optional<std::size_t> count) { return count ? Json(*count) : Json(); }

Cell state_cell(const ListedCorpus& corpus) {
  if (corpus.state == State::not_fetched) return {"not fetched", Tone::faint};
  return {corpus.state == State::built_in ? "built in" : "fetched", Tone::good};
}

std::string describe_corrections(const AppliedCorrections& applied) {
  std::string text = counted(applied.changed.size(), "label");
  if (applied.already_right > 0)
    text += fmt::format(" ({} already had the new one)", counted(applied.already_right, "case"));
  return text;
}

void render_corrections(const AppliedCorrections& applied, Page& page) {
  page.paragraph("Corrected " + describe_corrections(applied) + ".");
  if (applied.moves.empty()) return;
  Table table{.columns = {name_column("from"), name_column("to"), {"cases"}}};
  for (const auto& [move, count] : applied.moves)
    table.rows.push_back({move.first, move.second, with_commas(count)});
  page.gap();
  page.table(table);
  page.gap();
}

Json corrections_json(const AppliedCorrections& applied) {
  Json json;
  json["changed"] = applied.changed.size();
  json["changed_in_test"] = applied.changed_in_test;
  json["already_right"] = applied.already_right;
  Json& changes = json["changes"] = Json::array();
  for (const auto& [move, count] : applied.moves)
    changes.push_back({{"from", move.first}, {"to", move.second}, {"count", count}});
  return json;
}

}  // namespace

std::string corrections_in_a_line(const AppliedCorrections& applied) {
  std::vector<std::string> moves;
  for (const auto& [move, count] : applied.moves)
    moves.push_back(fmt::format("{} -> {} ({})", move.first, move.second, with_commas(count)));
  return "corrected " + describe_corrections(applied) +
         (moves.empty() ? "" : ": " + join_some(moves));
}

void render(const WrittenCorpus& written, Page& page) {
  const std::size_t cases = sum_of(written.totals);
  if (written.corrections) render_corrections(*written.corrections, page);
  page.paragraph(fmt::format(
      "{} {}{} of {}, with {}{}.", written.method.empty() ? "Exported" : "Split",
      cases < written.read ? with_commas(cases) + " of the " : "", counted(written.read, "case"),
      written.corpus, counted(written.labels.size(), "label"),
      written.method.empty() ? "" : ": " + written.method));
  if (!written.method.empty()) {
    page.gap();
    page.table(sides_table(written));
    page.gap();
  }
  for (const Path& file : written.files) page.verbatim("Wrote " + file.string());
}

void to_json(Json& json, const WrittenCorpus& written) {
  const auto by_side = [sides = sides_used(written)](const CountBySplit& counts) {
    Json object = Json::object();
    for (const Split side : sides) object[name_of_split(side)] = count_on(counts, side);
    return object;
  };
  json["corpus"] = written.corpus;
  json["read"] = written.read;
  json["cases"] = sum_of(written.totals);
  if (!written.method.empty()) json["method"] = written.method;
  if (written.corrections) json["corrections"] = corrections_json(*written.corrections);
  json["splits"] = by_side(written.totals);
  for (const auto& [label, counts] : written.labels) json["labels"][label] = by_side(counts);
  json["files"] = std::vector<std::string>(written.files.begin(), written.files.end());
}

void render(const Catalogue& catalogue, Page& page) {
  Table corpora{.columns = {name_column("corpus"),
                            {"cases"},
                            {"labels"},
                            {"download"},
                            name_column("licence"),
                            name_column("state")}};
  for (const ListedCorpus& corpus : catalogue.corpora) {
    corpora.rows.push_back({corpus.name, count_or_dash(corpus.cases), count_or_dash(corpus.labels),
                            corpus.download_bytes ? describe_size(*corpus.download_bytes) : "-",
                            corpus.licence, state_cell(corpus)});
  }
  page.table(corpora);
  page.heading("What they hold, and who made them");
  for (const ListedCorpus& corpus : catalogue.corpora) {
    page.paragraph(fmt::format("{}: {}", corpus.name, corpus.description));
    page.paragraph(corpus.credit, Tone::faint, 2);
  }
  Table tasks{.columns = {name_column("task"), {"labels"}, prose_column("decides")}};
  for (const Task& task : catalogue.tasks) {
    tasks.rows.push_back({task.name, with_commas(task.labels.size()), task.description});
  }
  page.titled_table("Built-in tasks", tasks);
  page.gap();
  page.paragraph("After `assay corpus fetch NAME`, every command takes NAME as a corpus.");
}

void to_json(Json& json, const Catalogue& catalogue) {
  for (const ListedCorpus& corpus : catalogue.corpora) {
    Json& row = json["corpora"].emplace_back();
    row["name"] = corpus.name;
    row["built_in"] = corpus.state == State::built_in;
    row["fetched"] = corpus.state == State::fetched;
    row["description"] = corpus.description;
    row["cases"] = count_or_null(corpus.cases);
    row["labels"] = count_or_null(corpus.labels);
    row["download_bytes"] = count_or_null(corpus.download_bytes);
    row["licence"] = corpus.licence;
    row["credit"] = corpus.credit;
    row["path"] = corpus.folder.empty() ? Json() : Json(corpus.folder.string());
  }
  for (const Task& task : catalogue.tasks) {
    Json& row = json["tasks"].emplace_back();
    row["name"] = task.name;
    row["description"] = task.description;
    row["labels"] = task.label_names();
  }
}

void render(const FetchReport& report, Page& page) {
  for (const FetchedCorpus& corpus : report.corpora) {
    if (&corpus != report.corpora.data()) page.gap();
    page.paragraph(fmt::format("{} {}: {} with {}.", corpus.downloaded ? "Fetched" : "Already have",
                               corpus.name, counted(corpus.receipt.cases, "case"),
                               counted(corpus.receipt.labels, "label")));
    page.paragraph("Licence: " + corpus.receipt.licence);
    page.paragraph("Credit: " + corpus.receipt.credit);
    page.verbatim("Stored in " + corpus.folder.string());
    page.verbatim("Try: assay eval " +
                  (report.found_by_name ? corpus.name : corpus.folder.string()));
  }
}

void to_json(Json& json, const FetchReport& report) {
  for (const FetchedCorpus& corpus : report.corpora) {
    Json& row = json["corpora"].emplace_back();
    row["name"] = corpus.name;
    row["path"] = corpus.folder.string();
    row["downloaded"] = corpus.downloaded;
    row["cases"] = corpus.receipt.cases;
    row["labels"] = corpus.receipt.labels;
    row["licence"] = corpus.receipt.licence;
    row["credit"] = corpus.receipt.credit;
  }
}

}  // namespace assay
