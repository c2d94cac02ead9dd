#pragma once

#include <span>
#include <string>

#include "harness/metrics/figure_table.h"

// The parts of a LaTeX table.
namespace assay {

constexpr const char* tied_mark = R"($^\dagger$)";
constexpr const char* untested_mark = R"($^\ddagger$)";
constexpr const char* dash = "--";

std::string bold_if(bool best, const std::string& latex);

// Without the sign, which the column's title has.
std::string unitless_percent(double share);

std::string latex_number(const Figure& figure, double value);
std::string latex_interval(const Figure& figure, const Estimate& value);

// A long one wraps.
std::string latex_name(const std::string& name, const std::string& mark = "");

std::string latex_row(std::span<const std::string> cells);

// The float. Warnings and comments are plain text, and stand above it.
std::string latex_table(const std::string& caption, const std::string& tabular,
                        std::span<const std::string> warnings,
                        std::span<const std::string> comments);

}  // namespace assay
