#include "flaky/jobs/diagnose.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "classifiers/remote/local_model.h"
#include "corpus/logs/excerpt.h"
#include "corpus/logs/log_lines.h"
#include "flaky/data.h"
#include "support/json/toml.h"

namespace assay::flaky {
namespace {

// Knows the failures that a rerun alone does not mend.
class LastingFaults {
 public:
  LastingFaults() {
    constexpr const char* name = "ci/lasting-faults.toml";
    const TomlValue root = TomlValue::parse(find_embedded(flaky_data(), name).value(), name);
    for (const TomlValue& fault : root.entries()) {
      patterns_.emplace_back("(?i)" + fault.at("pattern").text());
      mitigations_.push_back(fault.at("mitigation").text());
    }
  }

  // Only the lines at a failure count: a passing step may speak of labels or caches too.
  std::optional<std::string> mitigation_for(std::string_view excerpt) const {
    for (const ExcerptLine& line : lines_at_failures(possible_causes(lines_of_log(excerpt)))) {
      for (std::size_t at = 0; at < patterns_.size(); ++at) {
        const re2::StringPiece text(line.text.data(), line.text.size());
        if (RE2::PartialMatch(text, patterns_[at])) return mitigations_[at];
      }
    }
    return std::nullopt;
  }

 private:
  std::deque<RE2> patterns_;
  std::vector<std::string> mitigations_;
};

Diagnosis diagnosis_of(const Prediction& verdict, const Task& task, const LastingFaults& lasting) {
  if (verdict.error) return {.error = verdict.error->message};
  const Label* label = task.find_label(verdict.predicted);
  Diagnosis diagnosis{
      .label = verdict.predicted,
      .raw_label = verdict.raw_predicted.empty() ? verdict.predicted : verdict.raw_predicted,
      .confidence = verdict.confidence,
      .citations = verdict.citations,
      .dropped_citations = verdict.dropped_citations,
      .explanation = verdict.explanation,
      .mitigation = label == nullptr ? "" : label->mitigation};
  if (const std::optional<std::string> mitigation = lasting.mitigation_for(verdict.text)) {
    diagnosis.mitigation = *mitigation;
    diagnosis.rerun_helps = false;
  } else if (label != nullptr && label->name != task.abstain) {
    diagnosis.rerun_helps = true;
  }
  return diagnosis;
}

std::string why_no_log(LogState state) {
  if (state == LogState::expired) return "its log has expired";
  if (state == LogState::unreadable) return "its log could not be read";
  return state == LogState::kept ? "its log is empty" : "its log was not fetched";
}

std::string choose_classifier(ClassifyOptions& options) {
  if (options.spec) return "";
  if (const std::optional<std::string> model = local_ollama_model()) {
    options.spec = Spec{.kind = "ollama", .target = *model, .name = "ollama:" + *model};
    return "the first model of the Ollama on this machine";
  }
  options.spec = parse_spec("regex");
  return "the built-in rules, since no Ollama with a chat model answers on this machine";
}

}  // namespace

Diagnosed diagnose(Scan scan, ClassifyOptions options, const Registry& registry, Context context) {
  const bool has_own_task =
      !options.train.empty() || (options.spec && registry.stored_task({&*options.spec, 1}));
  if (options.task.empty() && !has_own_task) options.task = flaky_causes_task;
  const std::string why = choose_classifier(options);

  std::vector<FailedJob*> asked;
  for (FailedJob& job : scan.flaky) {
    if (job.excerpt.empty()) {
      job.diagnosis = Diagnosis{.error = why_no_log(job.log)};
    } else {
      asked.push_back(&job);
    }
  }
  const auto cases_for = [&](const Context& settled) {
    const std::optional<std::size_t> budget = settled.task.excerpt_bytes;
    std::vector<Case> cases;
    cases.reserve(asked.size());
    for (const FailedJob* job : asked) {
      cases.push_back(
          {.id = std::to_string(job->failed_job_id),
           .text = budget ? excerpt_log(job->excerpt, {*budget, settled.limits}) : job->excerpt,
           .slices = {{"job", job->job}, {"workflow", job->workflow}}});
    }
    return cases;
  };
  const Classified classified = classify_cases(options, cases_for, registry, std::move(context));
  const LastingFaults lasting;
  for (std::size_t at = 0; at < asked.size(); ++at) {
    asked[at]->diagnosis = diagnosis_of(classified.verdicts[at], classified.task, lasting);
  }
  scan.summary.classifier = classified.classifier;
  scan.summary.task = classified.task.name;
  return {std::move(scan), why};
}

bool classifier_failed(const Scan& scan) {
  const auto has_log = [](const FailedJob& job) { return !job.excerpt.empty(); };
  const auto has_verdict = [](const FailedJob& job) {
    return job.diagnosis && job.diagnosis->error.empty();
  };
  return std::ranges::any_of(scan.flaky, has_log) && std::ranges::none_of(scan.flaky, has_verdict);
}

}  // namespace assay::flaky
