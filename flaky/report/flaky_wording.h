#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flaky/jobs/digest/flaky_report.h"

namespace assay::flaky {

// The sentences that every form of the flaky report shares. They are plain text, not yet escaped.

std::string conclusion_of(const FlakyReport& report);

// What the reader must know to trust the figures: demo data, a partial scan.
std::vector<std::string> cautions_of(const ScanSummary& scan);

// Those, and what is missing: logs, causes, reruns.
std::vector<std::string> notices_of(const FlakyReport& report);

// How time and the trend were measured.
std::string method_of(const FlakyReport& report);

// "rising", "too few to tell".
std::string trend_word(const FlakeTrend& trend);

// "rising: 9 of 120 builds, after 1 of 110".
std::string trend_text(const FlakeTrend& trend);

// "network (3 of 4)".
std::string cause_text(const FlakeCause& cause);

// Whether a rerun helps, by the record and by the cause.
std::string rerun_text(const FlakeGroup& group);

// "CI / test (ubuntu)".
std::string job_title(const FailedJob& job);
std::vector<std::string> job_titles(const Flakes& flakes);

// "45 s", "12 min", "2 h 5 min".
std::string time_lost(double seconds);

// "2026-03-01".
std::string day_text(double seconds);
std::string span_text(TimeSpan span);

// `address` with no character that could end a link, if it is http(s); else empty.
std::string web_address(std::string_view address);

}  // namespace assay::flaky
