#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/json/json.h"

namespace assay {

// Where a case has several labels, its set of them travels as one label, spelled as a sorted JSON
// list: ["billing","urgent"]. Equal sets are then equal texts.

constexpr const char* empty_set = "[]";
constexpr const char* no_label_words = "(none)";

std::string label_set(std::vector<std::string> members);

inline bool is_label_set(std::string_view label) {
  return label == empty_set ||
         (label.size() > 4 && label.starts_with("[\"") && label.ends_with("\"]"));
}

// Sorted. Any other label is its own only member.
std::vector<std::string> members_of(std::string_view label);

// With each member replaced. A set stays a set, and any other label is replaced as a whole.
std::string map_members(std::string_view label,
                        const std::function<std::string(const std::string&)>& replacement);

// A list for a set, else a text.
Json label_json(std::string_view label);

// For people: "billing, urgent", or "(none)".
std::string label_words(std::string_view label);

}  // namespace assay
