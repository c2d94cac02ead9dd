#include "harness/run/predict.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "classifiers/usage.h"
#include "corpus/label_sets.h"
#include "corpus/votes.h"
#include "harness/metrics/citations.h"
#include "harness/metrics/outcomes.h"
#include "support/interrupt.h"

namespace assay {
namespace {

constexpr std::size_t most_probabilities_stored = 200;
constexpr const char* stage_slice = "answered_by";

// With thousands of labels, all of them on every row would outweigh the corpus. Gold's stays, for
// the log loss.
void keep_likeliest(Probabilities& probabilities, const std::string& gold) {
  if (probabilities.size() <= most_probabilities_stored) return;
  const std::vector<std::string> golds = members_of(gold);
  std::ranges::partial_sort(probabilities, probabilities.begin() + most_probabilities_stored, {},
                            [&](const auto& entry) {
                              return std::tuple(!std::ranges::binary_search(golds, entry.first),
                                                -entry.second, std::string_view(entry.first));
                            });
  probabilities.resize(most_probabilities_stored);
}

void decide_label(const Verdict& verdict, const Task& task, Prediction& prediction) {
  const std::string abstention = task.abstain.value_or(abstain_column);
  prediction.predicted = verdict.label.value_or(abstention);
  if (!verdict.label) return;
  if (task.takes_sets()) prediction.predicted = label_set(members_of(*verdict.label));
  prediction.confidence = verdict.confidence;
  prediction.floor = std::max(task.min_confidence, verdict.floor);
  if (verdict.confidence && *verdict.confidence < prediction.floor) {
    prediction.raw_predicted = std::exchange(prediction.predicted, abstention);
  }
}

std::vector<Example> examples_from(const Cases& cases) {
  std::vector<Example> examples;
  examples.reserve(cases.size());
  for (const Case* item : cases) examples.push_back({query_for(*item), item->label, item->group});
  return examples;
}

std::vector<Query> queries_in(std::span<const Question> questions) {
  std::vector<Query> queries;
  for (const Question& question : questions) {
    const Query plain = queries.emplace_back(query_for(*question.item, question.repeat));
    for (const Variant& variant : question.variants) queries.push_back(variant.applied_to(plain));
  }
  return queries;
}

Prediction prediction_from(const Case& item, Verdict verdict, const Task& task) {
  Prediction prediction{.id = item.id,
                        .label = item.label,
                        .error = verdict.error,
                        .group = item.group,
                        .must_pass = item.must_pass,
                        .weight = item.weight,
                        .slices = {item.slices.begin(), item.slices.end()},
                        .text = std::move(verdict.shown).value_or(item.text),
                        .shortened = verdict.shortened,
                        .raw_reply = std::move(verdict.raw_reply),
                        .repaired = std::move(verdict.repaired),
                        .seconds = verdict.seconds};
  if (const std::string agreement = agreement_on(item);
      !agreement.empty() && !item.slices.contains(agreement_slice))
    prediction.slices.emplace_back(agreement_slice, agreement);
  if (!verdict.answered_by.empty()) {
    std::erase_if(prediction.slices, [](const auto& slice) { return slice.first == stage_slice; });
    prediction.slices.emplace_back(stage_slice, std::move(verdict.answered_by));
  }
  if (verdict.usage.requests + verdict.usage.cached_replies > 0) prediction.usage = verdict.usage;
  if (verdict.error) {
    prediction.predicted = error_column;
  } else {
    decide_label(verdict, task, prediction);
    CheckedCitations checked = check_citations(verdict.citations, prediction.text);
    prediction.citations = std::move(checked.kept);
    prediction.dropped_citations = std::move(checked.dropped);
    prediction.explanation = std::move(verdict.explanation);
    prediction.neighbours = std::move(verdict.neighbours);
    prediction.probabilities = std::move(verdict.probabilities);
    keep_likeliest(prediction.probabilities, item.label);
  }
  if (!item.evidence.empty()) {
    prediction.evidence_hit = hits_evidence(prediction.citations, item.evidence);
  }
  return prediction;
}

// The plain row is the first. If a variant's request never got through, the case is asked again.
Prediction with_variants(std::map<std::size_t, Prediction> rows,
                         std::span<const Variant> variants) {
  Prediction row = std::move(rows.at(0));
  Usage usage = row.usage.value_or(Usage());
  for (std::size_t at = 0; at < variants.size(); ++at) {
    const Prediction& other = rows.at(at + 1);
    row.perturbed.emplace_back(variants[at].name, other.predicted);
    usage += paid_in_vain(other.usage.value_or(Usage()));
    if (other.error && other.error->kind == transport_failure) row.error = other.error;
  }
  if (row.error) row.predicted = error_column;
  if (has_replies(usage)) row.usage = usage;
  return row;
}

}  // namespace

Query query_for(const Case& item, int repeat) {
  const Slices& shown = item.shown_slices ? *item.shown_slices : item.slices;
  return {.id = item.id,
          .text = item.text,
          .features = item.features.empty() ? nullptr : &item.features,
          .slices = shown.empty() ? nullptr : &shown,
          .repeat = repeat,
          .text_name = item.text_name,
          .texts = item.texts.empty() ? nullptr : &item.texts};
}

std::vector<Query> queries_for(const Cases& cases) {
  std::vector<Query> queries;
  queries.reserve(cases.size());
  for (const Case* item : cases) queries.push_back(query_for(*item));
  return queries;
}

std::vector<Question> questions_about(const Cases& cases, std::size_t repeats) {
  std::vector<Question> questions;
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    for (const Case* item : cases) questions.push_back({item, static_cast<int>(repeat)});
  }
  return questions;
}

FittedClassifier::FittedClassifier(Classifier& classifier, const Cases& training)
    : classifier_(classifier), examples_(examples_from(training)) {
  if (classifier.learns()) classifier.train(examples_);
}

void FittedClassifier::predict(std::span<const Question> questions, const Task& task,
                               const Take& take) const {
  const std::size_t each = questions.empty() ? 1 : 1 + questions.front().variants.size();
  std::mutex mutex;
  std::map<std::size_t, std::map<std::size_t, Prediction>> waiting;
  classifier_.classify(queries_in(questions), [&](std::size_t query, Verdict verdict) {
    const std::size_t index = query / each;
    Prediction row = prediction_from(*questions[index].item, std::move(verdict), task);
    if (each > 1) {
      const std::scoped_lock lock(mutex);
      waiting[index].emplace(query % each, std::move(row));
      if (waiting[index].size() < each) return;
      row = with_variants(std::move(waiting.extract(index).mapped()), questions[index].variants);
    }
    take(index, std::move(row));
    check_interrupt();
  });
}

std::optional<Forecast> FittedClassifier::forecast(std::span<const Question> questions) const {
  return classifier_.forecast(queries_in(questions));
}

}  // namespace assay
