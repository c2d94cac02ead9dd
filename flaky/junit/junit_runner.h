#pragma once

#include <cstdint>
#include <string_view>

#include "flaky/junit/junit.h"

namespace pugi {
class xml_node;  // NOLINT(readability-identifier-naming): pugixml's name
}

namespace assay::flaky {

// The runners whose reports need rules of their own.
enum class JunitRunner : std::uint8_t {
  other,
  pytest,
  pytest_with_reruns,
  playwright,
  go,
  gradle,
  googletest,
  ctest,
  rspec,
};

// By the marks that each leaves on a `testsuite` element.
JunitRunner runner_of(const pugi::xml_node& suite);

// The `testcase` elements of one id.
struct JunitTries {
  std::uint32_t passed = 0;
  std::uint32_t failed = 0;
  std::uint32_t suite = 0;  // Which element held the first.
  JunitRunner runner = JunitRunner::other;
  bool retried = false;  // One says itself that it passed on a retry.
  bool last_failed = false;
  bool in_one_suite = true;
};

// A repeated name is a retry only where the runner gives no two tests that name.
ReportedOutcome outcome_of(const JunitTries& tries, std::string_view name);

}  // namespace assay::flaky
