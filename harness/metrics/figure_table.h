#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/metrics/calibration.h"
#include "harness/metrics/confusion.h"

namespace assay {

enum class Direction { higher, lower };

// A number about a whole run. Intervals, JSON, comparisons, bounds, history and every report are
// driven by these rows, and name none but accuracy, which ranks.
struct Figure {
  std::string_view name;  // In JSON and in flags.
  std::string_view title;
  std::string_view meaning;  // Of a title that is an abbreviation, on the leaderboard.
  Direction better = Direction::higher;
  double lowest = 0;
  bool exceeds_one = false;
  bool is_percentage = false;
  bool on_leaderboard = false;

  // One of these, which gives nothing where the figure is undefined. A figure of counts gets its
  // interval from the jackknife. The others stand under "calibration" in JSON.
  std::function<std::optional<double>(const Margins&)> of;
  std::function<std::optional<double>(std::span<const Confidence>)> of_confidences;
  std::function<std::optional<double>(std::span<const Outcome>)> of_rows;
  std::function<Estimate(double value, std::span<const Confidence>)>
      interval;  // Of the second kind.

  bool is_of_counts() const { return of != nullptr; }

  // A value or a difference, turned so that more is better.
  double merit(double value) const { return better == Direction::higher ? value : -value; }
};

std::span<const Figure> figure_table();

std::vector<std::string> figure_names();

// Null if no row has the name.
const Figure* find_figure(std::string_view name);

// The values of one run's figures, or of their differences between two.
class FigureValues {
 public:
  void set(std::string_view name, const Estimate& value) { by_name_[std::string(name)] = value; }

  // Nothing if it is undefined. Without an interval, both ends are the value.
  std::optional<Estimate> operator[](std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? std::nullopt : std::optional(found->second);
  }

  Estimate accuracy() const { return (*this)["accuracy"].value_or(Estimate()); }

 private:
  std::map<std::string, Estimate, std::less<>> by_name_;
};

// Those that are not of counts. `confidences` are those of `rows`.
void add_figures_of_confidences(std::span<const Outcome> rows,
                                std::span<const Confidence> confidences, FigureValues& values);

}  // namespace assay
