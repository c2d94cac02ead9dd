#include "flaky/clusters/cluster_causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "classifiers/remote/local_model.h"
#include "corpus/logs/excerpt.h"
#include "harness/run/classify.h"
#include "support/io/environment.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr const char* hosted_model = "claude:claude-haiku-5-5";
constexpr std::size_t quote_bytes = 240;

struct Choice {
  std::optional<Spec> spec;
  std::string why;
};

Choice choose_classifier() {
  if (const std::optional<std::string> model = local_ollama_model()) {
    return {Spec{.kind = "ollama", .target = *model, .name = "ollama:" + *model},
            " (the first model of the Ollama on this machine)"};
  }
  if (!environment("ANTHROPIC_API_KEY")) return {};
  return {parse_spec(hosted_model), " (no local Ollama answers, and ANTHROPIC_API_KEY is set)"};
}

std::string one_line(std::string_view text) {
  const std::string line = squeeze_space(text);
  return line.size() <= quote_bytes ? line : std::string(utf8_prefix(line, quote_bytes)) + "...";
}

Case case_of(const FailureCluster& cluster, const TestHistory& history, const Context& context) {
  const TestFailure& failure = history.failures[cluster.example];
  std::string text;
  for (const std::string& part : {failure.type, failure.message}) {
    if (failure.trace.find(part) == std::string::npos) text += part + '\n';
  }
  text += failure.trace;
  const std::size_t budget = context.task.excerpt_bytes.value_or(ExcerptOptions().budget_bytes);
  if (text.size() > budget) text = excerpt_log(text, {budget, context.limits});
  return {.id = cluster.id, .text = std::move(text)};
}

bool has_text(const TestFailure& failure) {
  return !trim(failure.type).empty() || !trim(failure.message).empty() ||
         !trim(failure.trace).empty();
}

std::string cause_from(const Prediction& verdict, const Task& task) {
  // Under the floor, the explanation argues for a label that was not given.
  std::string detail = verdict.raw_predicted.empty() ? verdict.explanation : "";
  const Label* label = task.find_label(verdict.predicted);
  if (detail.empty() && label != nullptr) detail = label->description;
  return one_line(detail.empty() ? verdict.predicted : verdict.predicted + ": " + detail);
}

// The classifier's own notices, held back so that a failure is told once.
struct HeldNotices {
  std::mutex mutex;
  std::vector<std::string> messages;
};

}  // namespace

std::string explain_clusters(std::vector<FailureCluster>& clusters, const TestHistory& history,
                             const CauseOptions& options, const Registry& registry,
                             Context context) {
  std::vector<FailureCluster*> asked;
  for (FailureCluster& cluster : clusters) {
    if (asked.size() == options.most_clusters) break;
    if (has_text(history.failures[cluster.example])) asked.push_back(&cluster);
  }
  if (asked.empty()) return "";

  const Notify notify = context.notify;
  HeldNotices held;
  context.notify = [&held](const std::string& message) {
    const std::scoped_lock lock(held.mutex);
    held.messages.push_back(message);
  };
  const auto cases_for = [&](const Context& settled) {
    std::vector<Case> cases;
    cases.reserve(asked.size());
    for (const FailureCluster* cluster : asked)
      cases.push_back(case_of(*cluster, history, settled));
    return cases;
  };
  Choice choice{options.spec, ""};
  Classified classified;
  try {
    if (!choice.spec) choice = choose_classifier();
    if (!choice.spec) {
      return "No causes: no local Ollama answers, and ANTHROPIC_API_KEY is not set.";
    }
    classified = classify_cases({.spec = choice.spec, .task = options.task}, cases_for, registry,
                                std::move(context));
  } catch (const std::exception& error) {
    notify(fmt::format("{}{} gave no causes: {}", choice.spec ? choice.spec->name : "-c auto",
                       choice.why, one_line(error.what())));
    return "";
  }

  std::vector<std::string> errors;
  for (std::size_t at = 0; at < asked.size(); ++at) {
    const Prediction& verdict = classified.verdicts[at];
    if (verdict.error) {
      errors.push_back(verdict.error->message);
    } else {
      asked[at]->cause = cause_from(verdict, classified.task);
    }
  }
  const std::string who = classified.classifier + choice.why;
  if (errors.empty()) {
    std::ranges::for_each(held.messages, notify);
  } else {
    notify(fmt::format("{} gave no cause for {} of {}: {}", who, errors.size(),
                       counted(asked.size(), "cluster"), one_line(errors.front())));
  }
  if (errors.size() == asked.size()) return "";
  if (asked.size() == clusters.size()) return fmt::format("Causes by {}.", who);
  return fmt::format("Causes by {}, which was asked about {} of {}: the largest that have text.",
                     who, asked.size(), counted(clusters.size(), "cluster"));
}

}  // namespace assay::flaky
