#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "flaky/clusters/likeness.h"

namespace assay::flaky {

// The lines of a log that say what failed, without what differs from one time to the next.
struct FailureSignature {
  std::string key;                   // Equal for logs whose masked lines are equal, in any order.
  std::vector<std::string> lines;    // As the log has them. The first is the best title.
  std::vector<ErrorWording> errors;  // Of each line.
  std::set<std::string> families;    // Of the errors.

  // If not, `lines` are the log's last ones, which unrelated failures may share.
  bool names_an_error = false;
};

FailureSignature signature_of(std::string_view excerpt);

// Whether each error of either is like one of the other. So a known error beside a new one is not
// like the known one alone.
bool are_alike(const FailureSignature& a, const FailureSignature& b);

}  // namespace assay::flaky
