#include "flaky/report/flaky_wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "harness/report/numbers.h"
#include "support/text/display.h"
#include "support/text/iso_time.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t name_columns = 100;
constexpr std::size_t reason_columns = 400;
constexpr std::size_t address_bytes = 400;

std::string short_name(std::string_view name) { return fit_middle(printable(name), name_columns); }

std::string rate_text(FlakeRate rate) {
  return fmt::format("{} of {}", with_commas(rate.flaky), counted(rate.builds, "build"));
}

}  // namespace

std::string time_lost(double seconds) {
  if (seconds < 59.5) return fmt::format("{:.0f} s", seconds);
  const double minutes = std::round(seconds / 60);
  if (minutes < 60) return fmt::format("{:.0f} min", minutes);
  return fmt::format("{:.0f} h {:.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

std::string day_text(double seconds) { return iso_time(seconds).substr(0, 10); }

std::string span_text(TimeSpan span) {
  return day_text(span.since) + " to " + day_text(std::max(span.since, span.until - 1));
}

std::string conclusion_of(const FlakyReport& report) {
  const FlakeShare& total = report.total;
  if (total.cost.failures == 0) {
    return fmt::format("No flaky job was found in {}{}.", counted(total.builds, "build"),
                       report.scan.partial.empty() ? "" : ", but the scan is partial");
  }
  const std::string builds =
      total.builds < total.cost.builds
          ? counted(total.cost.builds, "build")
          : fmt::format("{} ({})", rate_text({total.cost.builds, total.builds}),
                        percent(static_cast<double>(total.cost.builds) /
                                static_cast<double>(total.builds)));
  std::string text =
      fmt::format("Flaky jobs hit {}, and cost {} of waiting and {} of compute.", builds,
                  time_lost(total.cost.waiting_seconds), time_lost(total.cost.compute_seconds));
  const TrendDirection direction = total.trend.direction;
  if (direction == TrendDirection::unknown || direction == TrendDirection::too_few) return text;
  if (direction == TrendDirection::gone) return text + " The second half had none.";
  if (direction == TrendDirection::steady) return text + " No change in the overall rate shows.";
  if (direction != TrendDirection::appeared) {
    return fmt::format("{} The rate is {}.", text, name_of(direction));
  }
  return fmt::format("{} The {} had none.", text,
                     report.basis == TrendBasis::halves ? "first half" : "period before");
}

std::vector<std::string> cautions_of(const ScanSummary& scan) {
  std::vector<std::string> cautions;
  if (scan.demo) cautions.emplace_back("This is demo data, not a real repository.");
  if (!scan.partial.empty()) {
    std::string reason = fit(printable(scan.partial), reason_columns);
    if (reason.ends_with('.')) reason.pop_back();
    cautions.push_back(
        fmt::format("The scan is partial, so flaky jobs may be missing: {}.", reason));
  }
  return cautions;
}

std::vector<std::string> notices_of(const FlakyReport& report) {
  std::vector<std::string> notices = cautions_of(report.scan);
  if (report.expired > 0) {
    notices.push_back(fmt::format("The log has expired for {}: counted, but grouped only by job.",
                                  counted(report.expired, "flaky failure")));
  }
  if (report.without_log > report.expired) {
    notices.push_back(fmt::format("The scan has no log for {}: counted, but grouped only by job.",
                                  counted(report.without_log - report.expired, "flaky failure")));
  }
  if (report.unclassified > 0) {
    notices.push_back(
        fmt::format("No cause yet for {}: run \"assay ci classify\" on the scan to add causes.",
                    counted(report.unclassified, "flaky failure")));
  }
  if (report.never_rerun > 0) {
    notices.push_back(fmt::format("Nobody reran {}, so more may be flaky than is counted here.",
                                  counted(report.never_rerun, "other failed job")));
  }
  return notices;
}

std::string method_of(const FlakyReport& report) {
  std::string text =
      "A job is flaky when it both failed and passed on one commit. Waiting runs from its first "
      "start to its last end, with the overlap of one build's jobs counted once; compute is the "
      "sum of its tries. ";
  const CiCosts& whole = report.scan.stats;
  if (report.period.since == report.scan.since && whole.waiting_seconds > 0) {
    text += fmt::format("With all their other jobs, the flaky builds took {} of waiting. ",
                        time_lost(whole.waiting_seconds));
  }
  if (report.no_trend.empty()) {
    text += fmt::format("Trends set flaky builds per build in {} against {}{}.",
                        span_text(report.after), span_text(report.before),
                        report.basis == TrendBasis::halves ? ", the two halves of the scan" : "");
  } else {
    text += fmt::format("There is no trend, since {}.", report.no_trend);
  }
  if (!report.causes.empty() && !report.scan.classifier.empty()) {
    text += fmt::format(" Causes are the verdicts of {}.", short_name(report.scan.classifier));
  }
  return text;
}

std::string trend_word(const FlakeTrend& trend) {
  if (trend.direction == TrendDirection::unknown) return "–";
  return std::string(trend.direction == TrendDirection::too_few ? "too few to tell"
                                                                : name_of(trend.direction));
}

std::string trend_text(const FlakeTrend& trend) {
  if (trend.direction == TrendDirection::unknown) return "";
  return fmt::format("{}: {}, after {}", trend_word(trend), rate_text(trend.after),
                     rate_text(trend.before));
}

std::string cause_text(const FlakeCause& cause) {
  const Diagnosis& diagnosis = cause.diagnosis;
  std::string text = short_name(diagnosis.label);
  if (!diagnosis.raw_label.empty() && diagnosis.raw_label != diagnosis.label) {
    text += fmt::format(", perhaps {}", short_name(diagnosis.raw_label));
  }
  if (cause.agreeing == cause.diagnosed) return text;
  return fmt::format("{} ({} of {})", text, cause.agreeing, cause.diagnosed);
}

std::string rerun_text(const FlakeGroup& group) {
  const std::string record =
      group.cost.failures == 1
          ? fmt::format("passed after {}, the one time that it was seen",
                        counted(group.cost.reruns, "rerun"))
          : fmt::format("passed at the first rerun {} of {}", group.cost.green_at_first_rerun,
                        counted(group.cost.failures, "time"));
  if (group.cause && group.cause->diagnosis.rerun_helps == false) {
    return fmt::format("A rerun alone does not usually mend this cause, though it {}.", record);
  }
  if (group.cost.green_at_first_rerun * 2 > group.cost.failures) {
    return fmt::format("A rerun helps: it {}.", record);
  }
  return fmt::format("It may take more than one rerun: it {}.", record);
}

std::string job_title(const FailedJob& job) {
  return short_name(job.workflow) + " / " + short_name(job.job);
}

std::vector<std::string> job_titles(const Flakes& flakes) {
  std::vector<std::string> titles;
  titles.reserve(flakes.size());
  for (const FailedJob* job : flakes) titles.push_back(job_title(*job));
  std::ranges::sort(titles);
  titles.erase(std::ranges::unique(titles).begin(), titles.end());
  return titles;
}

std::string web_address(std::string_view address) {
  const bool is_web = address.starts_with("https://") || address.starts_with("http://");
  if (!is_web || address.size() > address_bytes) return "";
  std::string safe;
  for (const char c : address) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       std::string_view(":/?#=%._~-+&").find(c) != std::string_view::npos;
    safe += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return safe;
}

}  // namespace assay::flaky
