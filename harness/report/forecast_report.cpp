#include "harness/report/forecast_report.h"

#include <nlohmann/json.hpp>

#include "harness/report/numbers.h"
#include "harness/store/prediction.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {

void render(const ForecastReport& report, Page& page) {
  Table table{{name_column("classifier"),
               {"rows"},
               {"requests"},
               {"cached"},
               {"tokens in"},
               {"tokens out"},
               {"cost"}}};
  for (const RunForecast& run : report.runs) {
    if (!run.forecast) {
      table.rows.push_back({run.classifier, with_commas(run.rows), "-", "-", "-", "-", "-"});
      continue;
    }
    page.section(run.classifier);
    for (const auto& [role, content] : run.forecast->first_prompt) {
      page.heading("[" + role + "]");
      const std::string masked = redact_keys(content);
      for (const std::string_view line : split(masked, '\n')) page.verbatim(line);
    }
    const Usage& usage = run.forecast->usage;
    table.rows.push_back({run.classifier, with_commas(run.rows), with_commas(usage.requests),
                          with_commas(usage.cached_replies), with_commas(usage.input_tokens),
                          with_commas(usage.output_tokens),
                          usage.cost_usd ? dollars(usage.cost_usd) : "unknown"});
  }
  page.section("Dry run: nothing was sent");
  page.table(table);
  page.paragraph("Tokens and cost are estimates, without repairs, thinking or prompt caching.",
                 Tone::faint, 2);
}

void to_json(Json& json, const ForecastReport& report) {
  json["dry_run"] = true;
  Json& runs = json["runs"] = Json::array();
  for (const RunForecast& run : report.runs) {
    Json prompt = Json::array();
    const Forecast forecast = run.forecast.value_or(Forecast{});
    for (const auto& [role, content] : forecast.first_prompt) {
      prompt.push_back({{"role", role}, {"content", content}});
    }
    runs.push_back({{"classifier", run.classifier},
                    {"n", run.rows},
                    {"usage", run.forecast ? Json(forecast.usage) : Json()},
                    {"first_prompt", prompt}});
  }
}

}  // namespace assay
