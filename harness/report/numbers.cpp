#include "harness/report/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

constexpr const char* absent = "-";

double points(double share) {
  return share <= 0 || share >= 1 ? 100 * share : std::clamp(100 * share, 0.1, 99.9);
}

}  // namespace

std::string percent(double share) { return fmt::format("{:.1f}%", points(share)); }

std::string percent(const Estimate& share) {
  const auto bound = [](double value) {
    return value == 1 ? " 100" : fmt::format("{:4.1f}", points(value));
  };
  return fmt::format("{} [{}, {}]", percent(share.value), bound(share.low), bound(share.high));
}

std::string decimal(std::optional<double> value) {
  return value ? fmt::format("{:.3f}", *value) : absent;
}

std::string decimal(const Estimate& value) {
  return fmt::format("{:.3f} [{:.3f}, {:.3f}]", value.value, value.low, value.high);
}

std::string figure_text(const Figure& figure, const FigureValues& values, bool in_full) {
  const std::optional<Estimate> value = values[figure.name];
  if (!value) return "-";
  if (figure.is_of_counts() || (figure.interval && in_full))
    return figure.is_percentage ? percent(*value) : decimal(*value);
  return figure.is_percentage ? percent(value->value) : decimal(value->value);
}

std::string figure_text(const Figure& figure, double value) {
  return figure.is_percentage ? percent(value) : decimal(value);
}

std::string difference_text(const Estimate& difference, bool in_points) {
  const auto [value, low, high] = difference;
  return in_points ? fmt::format("{:+.1f} [{:+5.1f}, {:+5.1f}]", 100 * value, 100 * low, 100 * high)
                   : fmt::format("{:+.3f} [{:+.3f}, {:+.3f}]", value, low, high);
}

std::string gap_text(const Figure& figure, double gap) {
  return figure.is_percentage ? fmt::format("{:.1f}", 100 * gap) : decimal(gap);
}

std::string p_text(double p) { return p < 0.0001 ? "<0.0001" : fmt::format("{:.2g}", p); }

std::string capitalised(std::string_view text) {
  std::string words(text);
  if (!words.empty() && words[0] >= 'a' && words[0] <= 'z') words[0] += 'A' - 'a';
  return words;
}

std::string dollars(std::optional<double> amount) {
  if (!amount) return absent;
  if (*amount == 0) return "$0";
  if (*amount < 0.0001) return "<$0.0001";
  return fmt::format("${:.{}f}", *amount, *amount < 1 ? 4 : 2);
}

std::string duration(std::optional<double> seconds) {
  if (!seconds) return absent;
  if (*seconds < 0.9995) return fmt::format("{:.{}f} ms", *seconds * 1000, *seconds < 0.01 ? 1 : 0);
  if (*seconds < 59.95) return fmt::format("{:.1f} s", *seconds);
  const long whole = std::lround(*seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace assay
