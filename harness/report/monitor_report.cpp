#include "harness/report/monitor_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "harness/report/numbers.h"
#include "harness/score/summary_json.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string shifted_thing(const DriftTest& test) {
  return test.name == "labels" ? "the mix of labels" : "the " + test.name;
}

std::string describe_drift(const Monitoring& found) {
  const PeriodFigures& last = found.judged();
  const std::string what = fmt::format("{} ({})", last.name, counted(last.verdicts, "verdict"));
  if (!found.reference) return what + " has no --reference, so drift is not tested.";
  std::vector<std::string> shifted;
  for (const DriftTest& test : last.tests) {
    if (test.alarms) shifted.push_back(shifted_thing(test));
  }
  std::string finding = shifted.empty()
                            ? fmt::format("{} shows no drift from {}.", what, found.reference->name)
                            : fmt::format("{} has drifted from {}, in {}.", what,
                                          found.reference->name, join(shifted, ", "));
  for (const auto& [name, flag] :
       {std::pair("confidence", "--confidence-column"), {"texts", "--text-column"}}) {
    if (std::ranges::count(last.tests, name, &DriftTest::name) == 0)
      finding +=
          fmt::format(" The {} could not be compared, for want of a column ({}).", name, flag);
  }
  if (found.ends_early)
    finding += fmt::format(" {} has too few verdicts yet to be judged.", found.periods.back().name);
  return finding;
}

std::string describe_known_accuracy(const PeriodFigures& period) {
  if (period.accuracy)
    return fmt::format("It is right on {}, by {}.", percent(*period.accuracy),
                       counted(period.labelled, "label"));
  if (period.labels_are_skewed) {
    return fmt::format(
        "Its accuracy is not known: the {} labelled rows differ from the rest in their verdicts or "
        "confidence, so they are no random sample. Leave them out, and label those that --sample "
        "draws.",
        with_commas(period.labelled));
  }
  return "Without labels its accuracy is not known, and confidence does not tell it. --sample 300 "
         "draws cases to label.";
}

Table drift_tests_table(const PeriodFigures& period, const MonitorOptions& options) {
  Table table{{name_column("shift in"), {"size"}, {"p"}, name_column("")}};
  for (const DriftTest& test : period.tests) {
    table.rows.push_back({shifted_thing(test), percent(test.shift.size), p_text(test.shift.p),
                          test.alarms ? Cell("drift", Tone::bad)
                                      : Cell(test.shift.p <= options.alpha ? "too small to act on"
                                                                           : "no evidence")});
  }
  return table;
}

// Those that moved most from the reference or from `first`, else the commonest.
std::vector<std::size_t> notable_labels(const PeriodFigures& period, std::size_t most,
                                        const PeriodFigures* first = nullptr) {
  std::vector<std::size_t> order(period.shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) {
    return std::abs(period.shares[at].of_verdicts.value -
                    period.shares[at].before.value_or(
                        first != nullptr ? first->shares[at].of_verdicts.value : 0));
  });
  order.resize(std::min(order.size(), most));
  return order;
}

void render_shares(const PeriodFigures& period, std::size_t most, Page& page) {
  Table table{{name_column("label"), {"of the verdicts"}}};
  if (!period.tests.empty()) table.columns.push_back({"in the reference"});
  if (period.accuracy) table.columns.push_back({"true share"});
  for (const std::size_t at : notable_labels(period, most)) {
    const LabelShare& share = period.shares[at];
    std::vector<Cell>& row =
        table.rows.emplace_back(std::vector<Cell>{share.label, percent(share.of_verdicts)});
    if (share.before) row.emplace_back(percent(*share.before));
    if (share.corrected) row.emplace_back(percent(*share.corrected));
  }
  page.titled_table(most >= period.shares.size()
                        ? "Labels"
                        : fmt::format("The {} of {} labels that {}", most, period.shares.size(),
                                      period.tests.empty() ? "are commonest" : "moved most"),
                    table);
}

void render_topics(std::span<const Topic> topics, Page& page) {
  for (const Topic& topic : topics) {
    page.heading(fmt::format(
        "{}: {} of the texts, from {}",
        topic.words.empty() ? "Unfamiliar texts" : "More of \"" + join(topic.words, ", ") + "\"",
        percent(topic.share), percent(topic.share_before)));
    for (const std::string& text : topic.examples)
      page.paragraph(utf8_prefix(squeeze_space(text), 96), Tone::plain, 2);
  }
}

using PeriodValue = std::function<std::optional<double>(const PeriodFigures&)>;

// A bar for each period, from the least to the most.
void add_trend(const std::string& name, std::span<const PeriodFigures> periods,
               const PeriodValue& value_of, Table& table) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::vector<double> known;
  for (const PeriodFigures& period : periods) {
    if (const std::optional<double> value = value_of(period)) known.push_back(*value);
  }
  if (known.empty()) return;
  const auto [least, most] = std::ranges::minmax(known);
  std::string line;
  for (const PeriodFigures& period : periods) {
    const std::optional<double> value = value_of(period);
    line += value ? bars.at(std::lround(7 * (*value - least) / std::max(most - least, 0.05))) : "·";
  }
  table.rows.push_back({name, line, percent(known.front()), percent(known.back())});
}

void render_periods(std::span<const PeriodFigures> all, std::size_t most, Page& page) {
  const auto drawn = all.last(std::min<std::size_t>(all.size(), 40));
  Table trend{{name_column(""), {"trend"}, {"first"}, {"last"}}};
  add_trend(
      "accuracy", drawn,
      [](const PeriodFigures& period) {
        return period.accuracy ? std::optional(period.accuracy->value) : std::nullopt;
      },
      trend);
  add_trend("mean confidence", drawn, &PeriodFigures::mean_confidence, trend);
  for (const std::size_t at : notable_labels(all.back(), 3, &drawn.front()))
    add_trend(
        all.back().shares[at].label, drawn,
        [&](const PeriodFigures& period) { return period.shares[at].of_verdicts.value; }, trend);
  page.titled_table(fmt::format("From {} to {}", drawn.front().name, drawn.back().name), trend);
  Table table{
      {name_column("period"), {"verdicts"}, {"labelled"}, {"accuracy"}, prose_column("drift in")}};
  for (const PeriodFigures& period : all.last(std::min(all.size(), most))) {
    std::vector<std::string> shifted;
    for (const DriftTest& test : period.tests | std::views::filter(&DriftTest::alarms))
      shifted.push_back(test.name + " " + percent(test.shift.size));
    table.rows.push_back({period.name,
                          with_commas(period.verdicts),
                          with_commas(period.labelled),
                          period.accuracy ? percent(*period.accuracy) : "-",
                          {join(shifted, ", "), Tone::bad}});
  }
  page.titled_table("By period", table);
}

Json period_json(const PeriodFigures& period) {
  Json::object_t shares;
  Json::object_t of_verdicts;
  for (const LabelShare& share : period.shares) {
    shares.emplace_back(share.label, share.corrected.value_or(share.of_verdicts));
    of_verdicts.emplace_back(share.label, share.of_verdicts);
  }
  Json json{{"period", period.name},
            {"n", period.verdicts},
            {"labelled", period.labelled},
            {"shares", shares},
            {"corrected", period.accuracy.has_value()},
            {"verdict_shares", of_verdicts},
            {"accuracy", period.accuracy ? Json(*period.accuracy) : Json()},
            {"mean_confidence", period.mean_confidence},
            {"drift", period.drift()},
            {"tests", Json::object()},
            {"topics", Json::array()}};
  for (const DriftTest& test : period.tests)
    json["tests"][test.name] = {
        {"size", test.shift.size}, {"p", test.shift.p}, {"drift", test.alarms}};
  for (const Topic& topic : period.topics)
    json["topics"].push_back({{"words", topic.words},
                              {"share", topic.share},
                              {"reference_share", topic.share_before},
                              {"examples", topic.examples}});
  return json;
}

}  // namespace

void render(const MonitorReport& report, Page& page) {
  const Monitoring& found = report.found;
  const PeriodFigures& last = found.judged();
  const std::size_t most = report.detail == Detail::full ? SIZE_MAX : 6;
  page.paragraph(describe_drift(found), last.drift() == true ? Tone::bad : Tone::strong);
  page.paragraph(describe_known_accuracy(last));
  if (last.mean_confidence && found.reference && found.reference->mean_confidence)
    page.paragraph(fmt::format("Its mean confidence is {}, and the reference's {}.",
                               decimal(last.mean_confidence),
                               decimal(found.reference->mean_confidence)));
  if (report.detail != Detail::brief) {
    page.titled_table("Against the reference", drift_tests_table(last, found.options));
    render_shares(last, most, page);
    render_topics(std::span(last.topics).first(std::min(last.topics.size(), most / 2)), page);
    if (found.periods.size() > 1) render_periods(found.periods, most, page);
  }
  if (report.next_step.empty()) return;
  page.gap();
  page.paragraph(report.next_step);
}

void to_json(Json& json, const MonitorReport& report) {
  const Monitoring& found = report.found;
  json["findings"] = Json::array({describe_drift(found), describe_known_accuracy(found.judged())});
  json.update(period_json(found.judged()));
  json["reference"] = found.reference ? period_json(*found.reference) : Json();
  for (const PeriodFigures& period : found.periods) json["periods"].push_back(period_json(period));
}

}  // namespace assay
