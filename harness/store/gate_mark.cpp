#include "harness/store/gate_mark.h"

#include <algorithm>
#include <array>

#include "support/io/byte_source.h"
#include "support/json/json_optional.h"

namespace assay {
namespace {

constexpr int mark_format = 1;
constexpr const char* mark_name = "gate.json";
constexpr std::array<std::string_view, 5> mark_verdicts{"started", "passed", "accepted", "failed",
                                                        "inconclusive"};

}  // namespace

std::optional<GateMark> read_gate_mark(const Path& folder) {
  const Place place{(folder / mark_name).string()};
  std::error_code absent;
  if (!std::filesystem::exists(place.file, absent)) return std::nullopt;
  const Json json = parse_json(read_text(place.file), place);
  // The gate's own output, which a user may have saved under this name.
  if (json.contains("runs")) return std::nullopt;
  const auto* verdict = std::ranges::find(mark_verdicts, text_in(json, "verdict"));
  try {
    if (json.at("format") == mark_format && verdict != mark_verdicts.end()) {
      return GateMark{static_cast<GateMark::Verdict>(verdict - mark_verdicts.begin()),
                      json.at("baseline").get<std::optional<std::string>>(), json.at("anchor"),
                      json.at("replaced"), json.at("reasons")};
    }
  } catch (const Json::exception& fault) {
    throw Error(place, std::string("not the gate's verdict: ") + fault.what(),
                {"delete it, and gate the run again"});
  }
  throw Error(place, "this assay does not know the format of this verdict", {"upgrade assay"});
}

void write_gate_mark(const Path& folder, const GateMark& mark) {
  write_atomically(
      folder / mark_name,
      pretty_json({{"format", mark_format},
                   {"verdict", mark_verdicts.at(static_cast<std::size_t>(mark.verdict))},
                   {"baseline", mark.baseline},
                   {"anchor", mark.anchor},
                   {"replaced", mark.replaced},
                   {"reasons", mark.reasons}}));
}

}  // namespace assay
