#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "flaky/junit/test_history.h"

namespace assay::flaky {

// What stays of a failure from one test, run and machine to the next.
struct FailureFingerprint {
  std::string title;

  // Failures that differ in any of these three are never one bug.
  std::string kind;     // Error classes, and HTTP, exit and error codes.
  std::string place;    // The project's innermost frame; of a vague error, the test's will do.
  std::string subject;  // The first quoted name, when no frame of the project's vouches for it.

  std::string masked;                // The error's head, without what varies.
  std::vector<std::string> words;    // Of `masked`.
  std::vector<std::string> telling;  // Those that are not said of any failure.
  std::vector<std::string> callers;  // The project's next frames.

  // Neither its words nor its frames tell it from another test's failure.
  bool needs_test = false;

  // Failures that share one of these are one bug, whatever else they say.
  std::vector<std::string> keys;

  std::string core;  // What names its cluster, if its error is one wherever it is raised.
};

// All that must be equal for two errors to be alike. `scope` adds to it, such as the test.
std::string family_of(const FailureFingerprint& print, std::string_view scope);

// What names a failure's cluster: its family, and its first telling words.
std::string core_of(const FailureFingerprint& print, std::string_view scope = "");

FailureFingerprint failure_fingerprint(const TestFailure& failure);
FailureFingerprint line_fingerprint(std::string line);

}  // namespace assay::flaky
