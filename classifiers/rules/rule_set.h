#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/rules/pattern_set.h"
#include "classifiers/rules/rule_file.h"
#include "classifiers/rules/searched_text.h"

namespace assay {

// A rule that holds for a text.
struct RuleMatch {
  const Rule* rule = nullptr;
  double weight = 0;         // After discounts.
  std::string_view line;     // The last of the lines on which it counts most.
  std::string_view context;  // The line that met its `with`, if it has one.
};

// Rules, compiled. Safe to use from many threads.
class RuleSet {
 public:
  explicit RuleSet(RuleFile file);

  const std::string& hash() const { return file_.hash; }
  std::span<const CalibrationPoint> calibration() const { return file_.calibration; }

  // Each rule at most once, the weightiest first.
  std::vector<RuleMatch> match(std::string_view whole) const;

 private:
  bool holds(SearchedText& text, std::size_t line, std::size_t rule) const;
  bool is_overridden(SearchedText& text, std::size_t line, const Rule& rule) const;
  double discount(SearchedText& text, std::size_t line, const Rule& rule) const;
  std::optional<std::size_t> rule_led_by(int candidate) const;

  RuleFile file_;
  PatternSet patterns_;
};

}  // namespace assay
