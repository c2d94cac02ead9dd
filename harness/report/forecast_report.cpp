#include "harness/report/forecast_report.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "classifiers/usage.h"
#include "harness/report/numbers.h"
#include "harness/store/prediction.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {

namespace {

Usage whole_usage(const ForecastReport& report) {
  Usage whole{.cost_usd = 0, .full_cost_usd = 0};
  for (const RunForecast& run : report.runs) {
    if (run.forecast) whole += run.forecast->usage;
  }
  return whole;
}

std::vector<Cell> forecast_row(const std::string& title, std::size_t rows, const Usage& usage) {
  return {title,
          with_commas(rows),
          with_commas(usage.requests),
          with_commas(usage.cached_replies),
          with_commas(usage.input_tokens),
          with_commas(usage.output_tokens),
          usage.cost_usd ? dollars(usage.cost_usd) : "unknown"};
}

}  // namespace

void render(const ForecastReport& report, Page& page) {
  const bool names_corpora = std::ranges::any_of(report.runs, [&](const RunForecast& run) {
    return run.corpus != report.runs.front().corpus;
  });
  std::size_t rows = 0;
  Table table{{name_column("classifier"),
               {"rows"},
               {"requests"},
               {"cached"},
               {"tokens in"},
               {"tokens out"},
               {"cost"}}};
  for (const RunForecast& run : report.runs) {
    const std::string title = run.classifier + (names_corpora ? " on " + run.corpus : "");
    rows += run.rows;
    if (!run.forecast) {
      table.rows.push_back({title, with_commas(run.rows), "-", "-", "-", "-", "-"});
      continue;
    }
    page.section(title);
    for (const auto& [role, content] : run.forecast->first_prompt) {
      page.heading("[" + role + "]");
      const std::string masked = redact_keys(content);
      for (const std::string_view line : split(masked, '\n')) page.verbatim(line);
    }
    table.rows.push_back(forecast_row(title, run.rows, run.forecast->usage));
  }
  if (table.rows.size() > 1)
    table.rows.push_back(forecast_row("in all", rows, whole_usage(report)));
  page.section("Dry run: nothing was sent");
  page.table(table);
  page.paragraph("Tokens and cost are estimates, without repairs, thinking or prompt caching.",
                 Tone::faint, 2);
}

void to_json(Json& json, const ForecastReport& report) {
  json["dry_run"] = true;
  json["usage"] = whole_usage(report);
  Json& runs = json["runs"] = Json::array();
  for (const RunForecast& run : report.runs) {
    Json prompt = Json::array();
    const Forecast forecast = run.forecast.value_or(Forecast{});
    for (const auto& [role, content] : forecast.first_prompt) {
      prompt.push_back({{"role", role}, {"content", content}});
    }
    runs.push_back({{"classifier", run.classifier},
                    {"corpus", run.corpus},
                    {"n", run.rows},
                    {"usage", run.forecast ? Json(forecast.usage) : Json()},
                    {"first_prompt", prompt}});
  }
}

}  // namespace assay
