#include "harness/metrics/label_calibration.h"

#include <cmath>

#include "harness/metrics/calibration.h"

namespace assay {
namespace {

void add_bin(const LabelChances::Bin& more, LabelChances::Bin& bin) {
  bin = {bin.weight + more.weight, bin.chances + more.chances, bin.present + more.present};
}

std::optional<double> mean_over_labels(std::span<const LabelChances> labels,
                                       double (LabelChances::*figure)() const) {
  if (labels.empty()) return std::nullopt;
  double sum = 0;
  for (const LabelChances& label : labels) sum += (label.*figure)();
  return sum / static_cast<double>(labels.size());
}

}  // namespace

void LabelChances::add(double chance, bool is_present, double weight) {
  add_bin({weight, weight * chance, is_present ? weight : 0}, bins.at(bin_of(chance)));
  const double error = is_present ? 1 - chance : chance;
  squared_errors += weight * error * error;
}

void LabelChances::add(const LabelChances& more) {
  for (std::size_t at = 0; at < bins.size(); ++at) add_bin(more.bins.at(at), bins.at(at));
  squared_errors += more.squared_errors;
}

LabelChances::Bin LabelChances::total() const {
  Bin all;
  for (const Bin& bin : bins) add_bin(bin, all);
  return all;
}

double LabelChances::ece() const {
  double gaps = 0;
  for (const Bin& bin : bins) gaps += std::abs(bin.chances - bin.present);
  return gaps / total().weight;
}

std::optional<double> label_ece(std::span<const LabelChances> labels) {
  return mean_over_labels(labels, &LabelChances::ece);
}

std::optional<double> label_brier(std::span<const LabelChances> labels) {
  return mean_over_labels(labels, &LabelChances::brier);
}

}  // namespace assay
