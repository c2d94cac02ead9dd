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

// What a run's task is like, as bits: one of the first three, and the last if a label is out of
// scope.
enum Traits : std::uint8_t { single_task = 1, multi_task = 2, ordinal_task = 4, scoped_task = 8 };
constexpr unsigned one_label_task = single_task | ordinal_task;
constexpr unsigned every_kind = one_label_task | multi_task;

unsigned traits_of(const LabelSpace* space);

// A number about a whole run. Intervals, JSON, comparisons, bounds, history and every report are
// driven by these rows, and name none but accuracy.
struct Figure {
  std::string_view name;  // In JSON and in flags.
  std::string_view title;
  std::string_view meaning;  // Of a title that is an abbreviation, on the leaderboard.
  Direction better = Direction::higher;
  double lowest = 0;
  bool exceeds_one = false;
  bool is_percentage = false;
  unsigned kinds = every_kind;  // That it suits,
  unsigned on_leaderboard = 0;  // that it is shown first for,
  unsigned leads = 0;           // and whose runs it ranks, compares and gates.

  // One of these, which gives nothing where the figure is undefined. A figure of counts gets its
  // interval from the jackknife. The others stand under "calibration" in JSON.
  std::function<std::optional<double>(const Margins&)> of;
  std::function<std::optional<double>(std::span<const Confidence>)> of_confidences;
  std::function<std::optional<double>(std::span<const Outcome>)> of_rows;
  std::function<std::optional<double>(std::span<const LabelChances>)> of_label_chances;
  std::function<Estimate(double value, std::span<const Confidence>)>
      interval;  // Of the second kind.

  // For the second kind, in place of whether each answer was right.
  std::function<std::vector<Confidence>(std::span<const Outcome>, const Outcomes& run)>
      confidences_in;

  bool is_of_counts() const { return of != nullptr; }

  // A value or a difference, turned so that more is better.
  double merit(double value) const { return better == Direction::higher ? value : -value; }

  // The size of a difference: "2.5 points", or "0.025".
  std::string describe_gap(double gap) const;
};

std::span<const Figure> figure_table();

std::vector<std::string> figure_names();

// Null if no row has the name.
const Figure* find_figure(std::string_view name);

const Figure& leading_figure(unsigned traits);

// The values of one run's figures, or of their differences between two.
class FigureValues {
 public:
  FigureValues() = default;
  explicit FigureValues(unsigned traits) : traits_(traits) {}

  unsigned traits() const { return traits_; }
  bool suits(const Figure& figure) const { return (figure.kinds & traits_) != 0; }
  bool shows(const Figure& figure) const { return (figure.on_leaderboard & traits_) != 0; }

  void set(std::string_view name, const Estimate& value) { by_name_[std::string(name)] = value; }

  // Nothing if it is undefined. Without an interval, both ends are the value.
  std::optional<Estimate> operator[](std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? std::nullopt : std::optional(found->second);
  }

  Estimate accuracy() const { return (*this)["accuracy"].value_or(Estimate()); }

  const Figure& leader() const { return leading_figure(traits_); }
  Estimate leading() const { return (*this)[leader().name].value_or(Estimate()); }
  double merit() const { return leader().merit(leading().value); }

 private:
  std::map<std::string, Estimate, std::less<>> by_name_;
  unsigned traits_ = single_task;
};

// Those that are not of counts. `confidences` are those of `rows`, which are of `run`.
void add_figures_of_confidences(const Outcomes& run, std::span<const Outcome> rows,
                                std::span<const Confidence> confidences, FigureValues& values);

}  // namespace assay
