#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

namespace assay {

constexpr std::size_t calibration_bins = 15;

// How the probabilities that one of several labels was given compare with how often it was there.
struct LabelChances {
  struct Bin {
    double weight = 0;
    double chances = 0;
    double present = 0;
  };

  std::string label;
  std::array<Bin, calibration_bins> bins{};
  double squared_errors = 0;

  void add(double chance, bool is_present, double weight);
  void add(const LabelChances& more);

  Bin total() const;
  double ece() const;
  double brier() const { return squared_errors / total().weight; }
};

// Means over the labels. Nothing if there are none.
std::optional<double> label_ece(std::span<const LabelChances> labels);
std::optional<double> label_brier(std::span<const LabelChances> labels);

}  // namespace assay
