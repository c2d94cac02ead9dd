#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "flaky/quarantine/state.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay::flaky {

struct QuarantineOptions {
  TestHistoryOptions history;
  VerdictSettings verdicts;
  Path root = ".";
  Path state;  // Empty for the usual file in the root.
  RunnerCommands commands;
  std::vector<std::string> critical;  // Patterns, in which * stands for any text.
  std::size_t release_after = 10;
  bool apply = false;
  bool commit = false;        // Implies `apply`.
  bool pull_request = false;  // Implies `commit`.
  bool no_issues = false;
  std::string branch;
  std::string repository;
};

enum class QuarantineAction : std::uint8_t { quarantine, release, open_issue, close_issue };

struct QuarantineStep {
  QuarantineAction action = QuarantineAction::quarantine;
  std::string test;
  std::string file;
  std::string reason;
  std::string issue_url;
};

struct UntouchedTest {
  std::string test;
  std::string reason;
};

struct QuarantineOutcome {
  bool applied = false;
  std::vector<QuarantineStep> steps;
  std::vector<UntouchedTest> left_alone;
  std::vector<QuarantineProgress> waiting;
  std::string branch;
  std::string pull_request_url;
  std::vector<Error> faults;  // What kept a part of the job from being done.
};

// `now` is in seconds since 1970.
QuarantineOutcome quarantine_tests(const QuarantineOptions& options, double now);

void render(const QuarantineOutcome& outcome, Page& page);
void to_json(Json& object, const QuarantineOutcome& outcome);

}  // namespace assay::flaky
