#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "harness/import/tool_logs/logged_run.h"
#include "harness/import/tool_logs/promptfoo_tests.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t longest_prompt_name = 40;

// A column of promptfoo's table.
struct PromptfooColumn {
  double index = 0;
  std::string provider;
  std::string prompt;
  auto operator<=>(const PromptfooColumn&) const = default;
};

PromptfooColumn column_of_result(const LooseJson& result) {
  const LooseJson& provider = result["provider"];
  const LooseJson& prompt = result["prompt"];
  return {result["promptIdx"].number().value_or(0),
          std::string(provider["label"].or_else(provider["id"]).or_else(provider).text()),
          std::string(prompt["label"].or_else(prompt["display"]).text())};
}

// A prompt with no label of the user's is labelled with its template, after its file if it has one.
std::string prompt_name(std::string_view label, std::size_t number) {
  label = trim(label.substr(0, label.find(": ")));
  const bool is_name = !label.empty() && label.size() <= longest_prompt_name &&
                       label.find_first_of("{\n") == label.npos;
  return is_name ? std::string(label) : fmt::format("prompt {}", number);
}

void name_runs(std::map<PromptfooColumn, LoggedRun>& runs) {
  std::vector<std::string> prompts;
  for (const auto& [column, run] : runs) {
    if (std::ranges::count(prompts, column.prompt) == 0) prompts.push_back(column.prompt);
  }
  std::map<std::string, std::size_t> uses;
  for (auto& [column, run] : runs) {
    run.name = column.provider.empty() ? "promptfoo" : column.provider;
    const std::size_t number = std::ranges::find(prompts, column.prompt) - prompts.begin() + 1;
    if (prompts.size() > 1) run.name += " / " + prompt_name(column.prompt, number);
    if (const std::size_t use = ++uses[run.name]; use > 1) run.name += fmt::format(" ({})", use);
  }
}

// A failed assertion fills `error` too, so an error is a result with no output to judge.
std::optional<Failure> provider_failure(const LooseJson& result) {
  const LooseJson& response = result["response"];
  const std::optional<double> reason = result["failureReason"].number();
  const bool unanswered =
      response["output"].text().empty() && reason != 1.0 &&
      (reason == 2.0 || (!result["error"].text().empty() && response["output"].is_null()));
  if (!unanswered && response["error"].text().empty()) return std::nullopt;
  return Failure{"reported", std::string(response["error"].or_else(result["error"]).text())};
}

void add_spending(const LooseJson& result, Prediction& row) {
  const LooseJson& response = result["response"];
  const LooseJson& tokens = response["tokenUsage"].or_else(result["tokenUsage"]);
  const bool cached = response["cached"].text() == "true";
  if (const auto latency = result["latencyMs"].number(); latency && !cached && !row.error) {
    row.seconds = *latency / 1000;
  }
  // A result's own cost is 0 when the provider states none.
  std::optional<double> cost = response["cost"].number();
  if (!cost && result["cost"].number() > 0.0) cost = result["cost"].number();
  if (row.error || (!cost && !cached && tokens.is_null())) return;
  const auto count = [&](std::string_view key) {
    return static_cast<std::int64_t>(std::clamp(tokens[key].number().value_or(0), 0.0, 1e12));
  };
  row.usage = Usage{.requests = cached ? 0 : 1,
                    .cached_replies = cached ? 1 : 0,
                    .input_tokens = count("prompt"),
                    .output_tokens = count("completion"),
                    .cost_usd = cached ? 0 : cost,
                    .full_cost_usd = cached && cost == 0.0 ? std::nullopt : cost};
}

LoggedCase case_of_result(const LooseJson& result, PromptfooTest test) {
  LoggedCase logged{.row = std::move(test.row),
                    .answer = std::string(result["response"]["output"].text()),
                    .also_right = std::move(test.also_right),
                    .excluded = std::move(test.excluded)};
  logged.row.raw_reply = logged.answer;
  logged.row.error = provider_failure(result);
  add_spending(result, logged.row);
  // A test that asserts nothing passes whatever the answer.
  const LooseJson& grading = result["gradingResult"];
  if (!grading["componentResults"].children().empty() || grading["assertion"].is_object() ||
      !result["testCase"]["assert"].children().empty()) {
    logged.passed = parse_flag(result["success"].text());
  }
  return logged;
}

void number_repeats(std::vector<LoggedCase>& cases) {
  std::map<std::string, std::uint32_t> seen;
  for (LoggedCase& each : cases) each.row.repeat = seen[each.row.id]++;
  if (seen.size() < cases.size()) return;
  for (LoggedCase& each : cases) each.row.repeat.reset();
}

std::vector<LoggedRun> runs_of_results(std::span<const LooseJson> results, const LooseJson& table,
                                       const Place& place, const PredictionFileOptions& options) {
  if (results.empty()) throw Error(place, "this output of promptfoo's holds no results");
  std::vector<PromptfooTest> tests = promptfoo_tests(results, table, options.label_column, place);
  // Results are logged as they arrive.
  std::vector<std::size_t> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t at) { return results[at]["testIdx"].number(); });
  std::map<PromptfooColumn, LoggedRun> by_column;
  for (const std::size_t at : order) {
    by_column[column_of_result(results[at])].cases.push_back(
        case_of_result(results[at], std::move(tests[at])));
  }
  name_runs(by_column);
  std::vector<LoggedRun> runs;
  for (auto& [column, run] : by_column) {
    run.tool = "promptfoo";
    number_repeats(run.cases);
    settle_answers(run, options.predicted_column);
    runs.push_back(std::move(run));
  }
  return runs;
}

// Calls `use(results, table)`, whichever of promptfoo's forms `text` has.
auto with_results(std::string text, const std::string& file, const Limits& limits,
                  const auto& use) {
  using Results = std::span<const LooseJson>;
  const std::string_view first_line = trim(trim(text).substr(0, trim(text).find('\n')));
  if (first_line.size() < trim(text).size() && first_line.starts_with('{') &&
      first_line.ends_with('}')) {
    std::vector<LooseJson> results;
    for (Place line{file}; const std::string_view row : split(text, '\n')) {
      ++line.line;
      if (trim(row).empty()) continue;
      results.push_back(LooseJson::parse_or_refuse(std::string(row), line, limits));
    }
    return use(Results(results), LooseJson());
  }
  const LooseJson log = LooseJson::parse_or_refuse(std::move(text), {file, 1}, limits);
  if (log.is_list()) return use(Results(log.children()), LooseJson());
  if (log["results"].is_null()) return use(Results(&log, 1), LooseJson());
  const LooseJson& summary = log["results"].is_object() ? log["results"] : log;
  return use(Results(summary["results"].children()), summary["table"]);
}

}  // namespace

std::vector<LoggedRun> read_promptfoo(std::string text, const std::string& file,
                                      const PredictionFileOptions& options) {
  return with_results(std::move(text), file, options.limits,
                      [&](std::span<const LooseJson> results, const LooseJson& table) {
                        return runs_of_results(results, table, {file}, options);
                      });
}

std::vector<std::string> promptfoo_run_names(std::string text, const std::string& file) {
  const auto names_of = [](std::span<const LooseJson> results, const LooseJson& /*table*/) {
    std::map<PromptfooColumn, LoggedRun> by_column;
    for (const LooseJson& result : results) by_column.try_emplace(column_of_result(result));
    name_runs(by_column);
    std::vector<std::string> names;
    names.reserve(by_column.size());
    for (const auto& [column, run] : by_column) names.push_back(run.name);
    return names;
  };
  return with_results(std::move(text), file, {}, names_of);
}

}  // namespace assay
