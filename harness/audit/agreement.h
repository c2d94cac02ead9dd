#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/splits.h"
#include "harness/import/loaded_run.h"
#include "harness/metrics/estimate.h"

namespace assay {

struct AnnotatorAgreement {
  std::string name;
  std::size_t cases = 0;
  Estimate with_others;
};

// A classifier, held to the annotators' test on the cases that it answered.
struct RunAgreement {
  enum class Verdict : std::uint8_t { as_good, worse, too_close };

  std::string classifier;
  std::size_t cases = 0;
  Estimate agreement;
  Estimate ceiling;
  Estimate difference;  // The first minus the second.
  Verdict verdict = Verdict::too_close;
  std::optional<Estimate> on_agreed;    // Its accuracy where all annotators give one label,
  std::optional<Estimate> on_disputed;  // and elsewhere.
  std::optional<Estimate> extra_error;  // On a scale: its MAE less that of an annotator.
};

struct DisputedCase {
  std::string id;
  std::string text;
  std::string label;
  Annotations annotations;
  double disagreement = 0;  // The mean distance between two of its annotators.
};

// Only cases with two annotators or more count. One "matches the others" when their label is that
// which the vote of the rest would give; a tie shares the credit.
struct Agreement {
  std::string corpus;
  std::string scored_on;
  TaskKind kind = TaskKind::single;
  std::size_t cases = 0;
  std::size_t lone_cases = 0;  // With fewer annotators.
  std::size_t agreed = 0;
  std::size_t ties = 0;
  std::optional<Estimate> alpha;
  Estimate ceiling;
  double margin = 0;
  std::vector<AnnotatorAgreement> annotators;  // Who matches least first.
  std::vector<DisputedCase> disputed;          // The most disputed first.
  std::vector<RunAgreement> runs;
};

struct AgreementOptions {
  std::optional<Split> on;  // Absent: the split that `eval` would score. `none` is every case.
  double margin = 0.02;     // A classifier that is behind by less is as good.
};

Agreement agreement_in(const Corpus& corpus, std::span<const LoadedRun> runs,
                       const AgreementOptions& options = {});

}  // namespace assay
