#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/store/prediction.h"

namespace assay {

struct CitationTotals {
  std::size_t offered = 0;
  std::size_t dropped = 0;
  std::size_t with_evidence = 0;  // Rows whose case has gold evidence.
  std::size_t evidence_hits = 0;  // Those of them in which a kept quote hits it.

  std::optional<double> evidence_hit_rate() const {
    return with_evidence > 0 ? std::optional(static_cast<double>(evidence_hits) / with_evidence)
                             : std::nullopt;
  }
};

struct Latency {
  double median = 0;
  double p95 = 0;
};

struct Mistake {
  std::string id;
  std::string label;
  std::string predicted;
  double confidence = 0;
  std::string text;  // Its first citation, else its start.
};

// What a run's rows add up to, beside the figures.
struct Totals {
  CitationTotals citations;
  Usage usage;
  std::optional<Latency> latency;
  std::map<std::string, std::size_t> errors_by_kind;
  std::map<std::string, std::size_t> repairs_by_kind;
  std::size_t shortened = 0;
  std::size_t unlabelled = 0;  // Rows or cases that were left out for having no gold label.
  std::vector<std::uint32_t> text_hashes;   // Of the rows that have a text, in their order.
  std::vector<Mistake> confident_mistakes;  // The most confident first, one a case.
};

class TotalsBuilder {
 public:
  void add(const Prediction& prediction);
  void append(const TotalsBuilder& later);
  Totals finish();

 private:
  void add_usage(const Usage& usage);
  void keep_if_among_worst(Mistake mistake);
  void add_mistake(const Prediction& prediction);

  Totals totals_;
  std::vector<double> seconds_;
  // Whole picodollars, so that the order of the rows cannot change a digit.
  Usage usage_;
  bool any_usage_ = false;
};

}  // namespace assay
