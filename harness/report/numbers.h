#pragma once

#include <optional>
#include <string>

#include "harness/metrics/figure_table.h"

namespace assay {

// How figures are written for people. One that is absent is a dash.

// "91.6%". Only 1 is "100.0%", and only 0 is "0.0%".
std::string percent(double share);

// "91.6% [90.5, 92.5]".
std::string percent(const Estimate& share);

// "0.916".
std::string decimal(std::optional<double> value);

// "0.916 [0.905, 0.925]".
std::string decimal(const Estimate& value);

// As its row of the table says: one of the above. A figure of confidences has its interval only
// `in_full`.
std::string figure_text(const Figure& figure, const FigureValues& values, bool in_full = false);

// A value of the figure, with no interval.
std::string figure_text(const Figure& figure, double value);

// "+2.5 [-1.0, +6.0]" in points, or "+0.025 [-0.010, +0.060]".
std::string difference_text(const Estimate& difference, bool in_points = true);

// The size of a difference in the figure, with no unit: "2.5", or "0.025".
std::string gap_text(const Figure& figure, double gap);

// "0.031", "<0.0001".
std::string p_text(double p);

// With a capital, to begin a sentence or head a column.
std::string capitalised(std::string_view text);

// "$1.20", "$0.0031".
std::string dollars(std::optional<double> amount);

// "35 ms", "4.2 s", "3 min 10 s", "2 h 5 min".
std::string duration(std::optional<double> seconds);

}  // namespace assay
