#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "flaky/tests/findings.h"

namespace assay::flaky {

inline const char* name_of(TestVerdict verdict) {
  constexpr std::array names{"regression", "flaky", "suspect", "stable", "needs_data"};
  return names.at(static_cast<std::size_t>(verdict));
}

inline const char* name_of(Certainty confidence) {
  constexpr std::array names{"low", "medium", "high"};
  return names.at(static_cast<std::size_t>(confidence));
}

// A hash as git abbreviates it, and any other name whole.
inline std::string abbreviated_commit(const std::string& commit) {
  const bool is_hash =
      commit.size() >= 40 && commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? commit.substr(0, 7) : commit;
}

}  // namespace assay::flaky
