#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "harness/metrics/estimate.h"
#include "harness/metrics/outcomes.h"

namespace assay {

// A confidence, and whether the label that it was about (the one before the floor) was right.
struct Confidence {
  double confidence = 0;
  bool right = false;
  std::uint32_t unit = 0;
  double weight = 1;
  auto operator<=>(const Confidence&) const = default;
};

// Of the rows that have a confidence, least confident first. The functions below rely on that.
// Unless the rows are `clustered`, each is made a unit of its own.
std::vector<Confidence> sorted_confidences(std::span<const Outcome> rows, bool clustered = false);

// The same with "right" for in scope, and with the confidence that a case is that: the answer's, or
// what it leaves where the answer is the abstain label.
std::vector<Confidence> scope_confidences(std::span<const Outcome> rows, const Outcomes& run);

double total_weight(std::span<const Confidence> confidences);
double weight_right(std::span<const Confidence> confidences);
bool has_weights(std::span<const Confidence> confidences);

// Bins are equally wide and closed on the right; 0 belongs to the first.
std::size_t bin_of(double confidence);

// The confidences of each bin that has any.
std::vector<std::span<const Confidence>> split_into_bins(std::span<const Confidence> confidences);

// The mean confidence less the share that is right.
double mean_gap(std::span<const Confidence> confidences);

// The mean over confidences of |accuracy - mean confidence| in its bin.
double expected_calibration_error(std::span<const Confidence> confidences);

// The ECE to expect if each answer were right with exactly the chance stated, and the
// rows of a unit went together as much as they do here.
double ece_noise(std::span<const Confidence> confidences);

// The mean of (confidence - right)².
double brier_score(std::span<const Confidence> confidences);

// The chance that a right answer is more confident than a wrong one, ties counting half.
std::optional<double> auroc(std::span<const Confidence> confidences);

// The mean of -ln(probability of the gold label), over the rows that have probabilities.
std::optional<double> log_loss(std::span<const Outcome> rows);

struct CalibrationBin {
  double low = 0;
  double high = 0;
  std::size_t count = 0;
  double mean_confidence = 0;
  Estimate accuracy;
};

// What is shown beside the figures of confidences.
struct Calibration {
  // `mixed` is too sure at some confidences and not sure enough at others.
  enum class Verdict { no_evidence, overconfident, underconfident, mixed };

  std::size_t count = 0;
  std::optional<double> ece_noise;
  std::optional<double> mean_confidence_right;
  std::optional<double> mean_confidence_wrong;
  std::vector<CalibrationBin> bins;       // Those that hold a confidence.
  std::vector<CalibrationBin> wide_bins;  // Neighbours joined until each has enough units to show.
  Estimate overconfidence;                // The mean confidence less the share that is right.
  Verdict verdict = Verdict::no_evidence;
};

Calibration calibration(std::span<const Confidence> confidences,
                        const std::optional<Estimate>& ece);

}  // namespace assay
