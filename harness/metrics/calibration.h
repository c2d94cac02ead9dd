#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "harness/metrics/estimate.h"
#include "harness/metrics/outcomes.h"

namespace assay {

constexpr std::size_t calibration_bins = 15;

// A confidence, and whether the label that it was about (the one before the floor) was right.
struct Confidence {
  double confidence = 0;
  bool right = false;
  auto operator<=>(const Confidence&) const = default;
};

// Of the rows that have a confidence, least confident first. The functions below rely on that.
std::vector<Confidence> sorted_confidences(std::span<const Outcome> rows);

// Bins are equally wide and closed on the right; 0 belongs to the first.
std::size_t bin_of(double confidence);

// The mean over confidences of |accuracy - mean confidence| in its bin.
double expected_calibration_error(std::span<const Confidence> confidences);

// The ECE to expect if each answer were right with exactly the chance stated.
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
  std::size_t count = 0;
  std::optional<double> ece_noise;
  std::optional<double> mean_confidence_right;
  std::optional<double> mean_confidence_wrong;
  std::vector<CalibrationBin> bins;  // Those that hold a confidence.
};

Calibration calibration(const Outcomes& outcomes, std::span<const Confidence> confidences);

}  // namespace assay
