#include "cli/doctor/doctor_report.h"

#include <fmt/core.h>

#include <array>

#include "support/json/json_optional.h"
#include "support/text/text.h"
#include "support/version.h"

namespace assay::cli {
namespace {

const char* health_name(Health health) {
  constexpr std::array names{"ok", "absent", "unchecked", "limited", "broken"};
  return names.at(static_cast<std::size_t>(health));
}

Json service_facts_json(const ServiceFacts& facts) {
  return {{"url", facts.url},
          {"key_variable", facts.key_variable.empty() ? Json() : Json(facts.key_variable)},
          {"key_set", facts.key_set},
          {"answers", facts.answers},
          {"takes_key", facts.takes_key},
          {"version", facts.version.empty() ? Json() : Json(facts.version)},
          {"models", facts.models}};
}

}  // namespace

void render(const Checkup& checkup, Page& page) {
  std::string area;
  for (const Observation& seen : checkup.observations) {
    if (std::exchange(area, seen.area) != seen.area) page.heading(area);
    page.paragraph(fmt::format("[{}] {}: {}", health_name(seen.health), seen.name, seen.detail),
                   seen.health == Health::broken ? Tone::bad : Tone::plain, 2);
    for (const std::string& mend : seen.mends) page.paragraph("→ " + mend, Tone::faint, 4);
  }
  page.gap();
  if (checkup.broken() == 0) {
    page.paragraph("Nothing is broken.", Tone::good);
  } else {
    page.paragraph(counted(checkup.broken(), "thing") + " to mend.", Tone::bad);
  }
}

void to_json(Json& json, const Checkup& checkup) {
  json["version"] = version();
  json["ok"] = checkup.broken() == 0;
  for (const Observation& seen : checkup.observations) {
    Json check{{"area", seen.area},
               {"name", seen.name},
               {"status", health_name(seen.health)},
               {"detail", seen.detail},
               {"mends", seen.mends}};
    if (!seen.path.empty()) check["path"] = seen.path;
    if (seen.bytes) check["bytes"] = *seen.bytes;
    if (seen.service) check["service"] = service_facts_json(*seen.service);
    json["checks"].push_back(std::move(check));
  }
}

}  // namespace assay::cli
