#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "harness/store/prediction_columns.h"
#include "harness/store/run_source.h"

namespace assay {

// A seeded sample of a stream, of any length.
template <typename Item>
class Reservoir {
 public:
  explicit Reservoir(std::size_t size) : size_(size) {}

  // `make` is called only for an item that is kept for now.
  void offer(std::uint64_t lot, const auto& make) {
    if (size_ == 0 || (items_.size() == size_ && lot >= items_.rbegin()->first)) return;
    if (items_.size() == size_) items_.erase(std::prev(items_.end()));
    items_.emplace(lot, make());
  }

  auto items() const { return std::views::values(items_); }

 private:
  std::size_t size_;
  std::multimap<std::uint64_t, Item> items_;
};

// Labels and sets of them are numbers of the Traffic's table.
struct TrafficRow {
  static constexpr std::uint32_t unlabelled = UINT32_MAX;

  std::uint32_t predicted = 0;
  std::uint32_t gold = unlabelled;
  float confidence = NAN;
};

struct TrafficPeriod {
  std::string name;
  std::vector<TrafficRow> rows;
  Reservoir<std::string> texts{2000};
};

struct TrafficOptions {
  PredictionFileOptions file;
  std::string by;           // "day", "week", "month" or a column. Empty: each file is a period.
  std::string text_column;  // Empty: each is recognised by its name.
  std::string confidence_column;
  std::string time_column;
  Path labels;  // Of some of the verdicts, by id.
  std::size_t sample = 0;
  std::uint64_t seed = 0;
};

struct CaseToLabel {
  std::string id;
  std::string text;
};

// A classifier's verdicts, in a few bytes each.
struct Traffic {
  std::vector<std::string> labels;
  std::optional<TrafficPeriod> reference;
  std::vector<TrafficPeriod> periods;  // The oldest first.
  bool ends_early = false;             // Whether the last period of time has only just begun.
  std::vector<CaseToLabel> to_label;   // Drawn at random from the rows that have no label.
};

Traffic read_traffic(const std::vector<std::string>& files,
                     const std::optional<RunSource>& reference, const TrafficOptions& options);

}  // namespace assay
