#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/task.h"

namespace assay {

// The labels that a prompt's own words leave out, if they name at least two.
std::vector<std::string> unmentioned_labels(std::string_view prompt, const Task& task);

// The lines that begin with a label, each in the place of another. Nothing if there are under two.
std::optional<std::string> with_label_lines_shuffled(std::string_view prompt, const Task& task,
                                                     std::uint64_t seed);

// The numbers below `count`, in any order but their own.
std::vector<std::size_t> other_order(std::size_t count, std::uint64_t seed);

}  // namespace assay
