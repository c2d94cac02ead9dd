#include "flaky/report/diagnoses_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "flaky/jobs/scan_file.h"
#include "harness/report/verdict_wording.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t jobs_shown = 10;
constexpr std::size_t quotes_shown = 2;
constexpr std::size_t short_sha = 7;

std::map<std::string, std::size_t> count_causes(const Scan& scan) {
  std::map<std::string, std::size_t> causes;
  for (const FailedJob& job : scan.flaky) {
    if (job.diagnosis->error.empty()) ++causes[job.diagnosis->label];
  }
  return causes;
}

std::string headline(const Diagnosis& diagnosis) {
  if (!diagnosis.error.empty()) return "no cause, since " + diagnosis.error;
  return label_headline(diagnosis.label, diagnosis.raw_label, diagnosis.confidence);
}

void render_job(const FailedJob& job, Page& page) {
  const Diagnosis& diagnosis = *job.diagnosis;
  page.gap();
  page.paragraph(fmt::format("{} / {} at {}: {}", job.workflow, job.job,
                             utf8_prefix(job.sha, short_sha), headline(diagnosis)),
                 diagnosis.error.empty() ? Tone::strong : Tone::faint);
  render_grounds(diagnosis.citations, quotes_shown, diagnosis.dropped_citations.size(),
                 diagnosis.mitigation, page);
}

}  // namespace

void render(const Diagnosed& diagnosed, Page& page) {
  const Scan& scan = diagnosed.scan;
  const std::string& why = diagnosed.why_this_classifier;
  page.paragraph(fmt::format("{} in {}, classified by {}{}.",
                             counted(scan.flaky.size(), "flaky job"), scan.summary.repository,
                             scan.summary.classifier, why.empty() ? "" : ": " + why));
  std::vector<std::string> causes;
  for (const auto& [label, count] : count_causes(scan))
    causes.push_back(fmt::format("{} {}", label, count));
  if (!causes.empty()) page.paragraph("Causes: " + join(causes, ", ") + ".");

  std::vector<const FailedJob*> costliest;
  for (const FailedJob& job : scan.flaky) costliest.push_back(&job);
  std::ranges::stable_sort(costliest, std::greater(), &FailedJob::waiting_seconds);
  costliest.resize(std::min(costliest.size(), jobs_shown));
  for (const FailedJob* job : costliest) render_job(*job, page);
  page.gap();
  if (scan.flaky.size() > jobs_shown) {
    page.paragraph(fmt::format("These are the {} that cost most time.", jobs_shown), Tone::faint);
  }
  if (!diagnosed.written.empty()) {
    page.paragraph(
        fmt::format("Stored in {0}. Next: assay ci report {0}", diagnosed.written.string()),
        Tone::faint);
  }
}

void to_json(Json& json, const Diagnosed& diagnosed) {
  to_json(json, diagnosed.scan);
  json["causes"] = count_causes(diagnosed.scan);
}

}  // namespace assay::flaky
