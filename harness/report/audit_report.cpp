#include "harness/report/audit_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "corpus/label_sets.h"
#include "corpus/logs/signal.h"
#include "harness/report/audit_findings.h"
#include "harness/report/numbers.h"
#include "harness/run/plan.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t sets_shown = 5;
constexpr std::size_t rows_shown = 10;
constexpr std::size_t cases_shown_of_a_set = 3;
constexpr std::size_t text_bytes = 300;

// Of a log, the first line that says most about its failure.
std::string glimpse(const Case& item, bool is_log) {
  std::string_view text = trim(item.text);
  if (is_log) {
    Signal strongest = Signal::none;
    for (const std::string_view line : split(text, '\n')) {
      if (const Signal signal = signal_of(line); signal > strongest) {
        strongest = signal;
        text = trim(line);
      }
    }
  }
  return squeeze_space(utf8_prefix(text, text_bytes));
}

// One of each label comes first, so that a disagreement shows.
Cases examples_in(const Cases& set) {
  Cases examples{set.front()};
  for (const bool new_labels_only : {true, false}) {
    for (const Case* item : set) {
      if (examples.size() == cases_shown_of_a_set) return examples;
      const auto repeats = [&](const Case* shown) {
        return shown == item || (new_labels_only && shown->label == item->label);
      };
      if (std::ranges::none_of(examples, repeats)) examples.push_back(item);
    }
  }
  return examples;
}

class AuditPage {
 public:
  AuditPage(const AuditReport& report, Page& page)
      : report_(report), audit_(report.audit), page_(page) {}

  void leaks() {
    if (audit_.leaked.empty()) return;
    constexpr std::array ways{"same text", "near text", "same group"};
    Table table{
        {name_column("shares"), name_column("case"), name_column("label"), prose_column("text")}};
    const std::size_t count = shown(audit_.leaked.size(), sets_shown);
    for (const LeakedCase& leak : std::span(audit_.leaked).first(count)) {
      add_case(table, {ways.at(static_cast<std::size_t>(leak.by)), Tone::bad}, *leak.held_out);
      add_case(table, {"  with", Tone::faint}, *leak.source);
    }
    section(
        "Leaks: a held-out case, then what gives it away", table, audit_.leaked.size() - count,
        "A classifier that learns can get these right from memory. Keep each set on one side, or "
        "drop its training cases; --json lists the sets under \"leaks\".");
  }

  void sets(const char* title, std::vector<Cases> sets, const char* advice) {
    if (sets.empty()) return;
    std::ranges::stable_sort(sets, std::greater{}, &Cases::size);
    Table table{{{"set of"}, name_column("case"), name_column("label"), prose_column("text")}};
    const std::size_t count = shown(sets.size(), sets_shown);
    for (const Cases& set : std::span(sets).first(count)) {
      std::string size = with_commas(set.size());
      for (const Case* item : is_full() ? set : examples_in(set))
        add_case(table, std::exchange(size, ""), *item);
    }
    section(title, table, sets.size() - count, advice);
  }

  void suspects() {
    if (!audit_.label_check || audit_.label_check->suspects.empty()) return;
    const LabelCheck& check = *audit_.label_check;
    const std::size_t all = check.suspects.size();
    const std::size_t count = report_.every_suspect ? all : shown(all, rows_shown);
    Table table{{name_column("case"), prose_column("label, the model's choice, and the text")}};
    for (const Suspect& suspect : std::span(check.suspects).first(count)) {
      const Opinion& opinion = suspect.opinion;
      table.rows.push_back(
          {opinion.item->id, fmt::format("{} ({}) → {} ({})", label_words(opinion.item->label),
                                         percent(opinion.for_label),
                                         opinion.rival.empty() ? "-" : label_words(opinion.rival),
                                         percent(opinion.for_rival))});
      table.rows.push_back({"", {glimpse(*opinion.item, audit_.are_logs), Tone::faint}});
    }
    section("Labels that look wrong, the likeliest first", table, all - count,
            "Read from the top, and stop when most turn out right. Judge by the text: taking the "
            "model's word for a test case only flatters that model.");
  }

  void giveaways() {
    const std::vector<Giveaway>& found = audit_.giveaways.found;
    if (found.empty()) return;
    Table table{
        {name_column("in"), prose_column("clue"), name_column("label"), {"right"}, {"covers"}}};
    const std::size_t count = shown(found.size(), rows_shown);
    for (const Giveaway& clue : std::span(found).first(count)) {
      table.rows.push_back(
          {clue.source, join_some(clue.clues, 3), clue.label,
           fmt::format("{} of {}", with_commas(clue.with_both), with_commas(clue.with_clue)),
           percent(ratio_or_zero(clue.with_both, clue.with_label))});
    }
    section(
        "What predicts a label on its own", table, found.size() - count,
        fmt::format("A word that is the reason for its label is fine. One that came with how the "
                    "cases were gathered or named is a shortcut: remove it, or add cases that "
                    "break it. Groups and duplicates count once, and each clue holds at 5% "
                    "after allowing for {}.",
                    counted(audit_.giveaways.tests, "test")));
  }

  void balance() {
    std::vector<std::pair<std::string, LabelBalance>> labels(audit_.labels.begin(),
                                                             audit_.labels.end());
    std::ranges::stable_sort(labels, std::greater{},
                             [](const auto& label) { return label.second.cases; });
    const bool grouped = std::ranges::any_of(
        labels, [](const auto& label) { return label.second.units < label.second.cases; });
    Table table{{name_column("label"), {"cases"}, {"share"}}};
    if (grouped) table.columns.push_back({"groups"});
    std::vector<std::size_t> splits;
    for (const Split split : {Split::train, Split::validation, Split::test}) {
      const auto at = static_cast<std::size_t>(split);
      if (std::ranges::none_of(labels,
                               [&](const auto& label) { return label.second.by_split.at(at) > 0; }))
        continue;
      splits.push_back(at);
      table.columns.push_back({split_name(split)});
    }
    const std::size_t hidden = labels.size() - shown(labels.size(), rows_shown);
    const auto middle = labels.begin() + std::ssize(labels) / 2 -
                        static_cast<std::ptrdiff_t>(hidden / 2 + hidden % 2);
    labels.erase(middle, middle + static_cast<std::ptrdiff_t>(hidden));
    for (const auto& [label, counts] : labels) {
      std::vector<Cell> row{label, with_commas(counts.cases),
                            percent(ratio_or_zero(counts.cases, audit_.corpus->cases.size()))};
      if (grouped) row.emplace_back(with_commas(counts.units));
      for (const std::size_t split : splits)
        row.emplace_back(with_commas(counts.by_split.at(split)));
      table.rows.push_back(std::move(row));
    }
    section(hidden > 0 ? "Balance: the commonest and the rarest labels" : "Balance", table, hidden,
            "");
  }

 private:
  bool is_full() const { return report_.detail == Detail::full; }
  std::size_t shown(std::size_t all, std::size_t usual) const {
    return is_full() ? all : std::min(all, usual);
  }

  void add_case(Table& table, Cell lead, const Case& item) const {
    table.rows.push_back({std::move(lead), item.id, item.label, glimpse(item, audit_.are_logs)});
  }

  void section(const char* title, const Table& table, std::size_t hidden, std::string_view advice) {
    page_.titled_table(title, table);
    if (hidden > 0)
      page_.paragraph(fmt::format("and {} more; --full lists them", with_commas(hidden)),
                      Tone::faint, 2);
    if (!advice.empty()) page_.paragraph(advice, Tone::plain, 2);
  }

  const AuditReport& report_;
  const Audit& audit_;
  Page& page_;
};

}  // namespace

void render(const AuditReport& report, Page& page) {
  const Audit& audit = report.audit;
  render_findings(audit, page);
  if (report.detail == Detail::brief) return;
  AuditPage details(report, page);
  details.leaks();
  details.sets("The same text under two labels", audit.conflicts,
               "No classifier can get all of these right. Choose one label for each set.");
  details.sets("Nearly the same text under two labels", audit.near_conflicts,
               "If the difference does not explain the labels, one of them is wrong.");
  details.sets("Duplicates, the largest sets first", undeclared_duplicates(audit),
               "Copies make an interval look narrower than it is, and near copies leak between "
               "folds. Keep one of each set, or give its cases one \"group\".");
  details.suspects();
  details.giveaways();
  details.balance();
}

}  // namespace assay
