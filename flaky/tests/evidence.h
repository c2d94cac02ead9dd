#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "flaky/tests/findings.h"
#include "flaky/tests/timelines.h"

namespace assay::flaky {

// What a verdict rests on, beside the counts that a finding shows.
struct TestEvidence {
  std::size_t retry_flips = 0;
  bool flips_when_dirty = false;        // Passed and failed on one commit, counting dirty runs.
  bool flips_without_commit = false;    // Changed next to a run that has no commit.
  std::size_t streak = 0;               // Failures later than its last pass.
  bool fails_beside_last_pass = false;  // At the same time, so that their order is unknown.

  // The streak from its first run on a commit where the test never passed.
  std::optional<std::size_t> broken_at;
  std::size_t broken_runs = 0;
  std::size_t clean_broken_runs = 0;

  bool still_fails() const { return streak > 0 || fails_beside_last_pass; }
};

// Reads one test's timeline after another, each in time that grows with its length alone.
class EvidenceReader {
 public:
  EvidenceReader(const TestHistory& history, const TestTimelines& timelines);

  // Of all of a test's steps, or of some. Fills in the finding's counts, tallies and seeds too.
  TestEvidence read(std::span<const TimelineStep> steps, TestFinding& finding);

 private:
  struct OnCommit {
    std::size_t passed = 0;
    std::size_t failed = 0;
    std::size_t flaky_in_run = 0;
    std::optional<bool> last_clean_run_failed;

    bool ever_passed() const { return passed + flaky_in_run > 0; }
    bool ever_failed() const { return failed + flaky_in_run > 0; }
  };

  void count_step(const TimelineStep& step, TestFinding& finding, TestEvidence& evidence);
  void read_streak(std::span<const TimelineStep> steps, TestEvidence& evidence) const;
  void list_failures(std::span<const TimelineStep> steps, TestFinding& finding);

  const TestHistory& history_;
  const TestTimelines& timelines_;
  std::vector<OnCommit> on_commit_;
  std::vector<std::uint32_t> commits_;  // The test's own, as it met them.
  std::vector<std::size_t> seed_of_run_;
  std::vector<std::size_t> seed_listed_for_;  // The last test that failed with each.
};

}  // namespace assay::flaky
