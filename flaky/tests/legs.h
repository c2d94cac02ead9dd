#pragma once

#include <span>
#include <string>
#include <vector>

#include "flaky/tests/evidence.h"

namespace assay::flaky {

// A test's runs on one platform or one runner, read as a history of their own.
struct Leg {
  std::string name;
  std::vector<TimelineStep> steps;
  TestFinding counts;
  TestEvidence evidence;
};

// By name. Empty unless at least two have one.
std::vector<Leg> legs_of(std::span<const TimelineStep> steps, std::string TestRun::* name,
                         const TestHistory& history, EvidenceReader& reader);

// Whether two legs have each had a lone failure where the other passed. Then chance, and not the
// leg, explains their differences.
bool differ_both_ways(std::span<const Leg> legs, const TestTimelines& timelines);

// A runner may be a platform, or one of many like machines. Whether its row of failures is too
// regular for chance: it still goes on, and meanwhile only the `broken` ones have failed.
bool fails_apart(const Leg& runner, std::span<const Leg* const> broken, std::span<const Leg> all,
                 const TestTimelines& timelines);

}  // namespace assay::flaky
