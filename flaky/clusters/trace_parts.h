#pragma once

#include <string>
#include <vector>

#include "flaky/clusters/trace_frames.h"
#include "flaky/junit/test_history.h"

namespace assay::flaky {

// A failure without the runner's banners, quoted source and framework frames.
struct TraceParts {
  std::vector<std::string> head;   // The few lines that state the error, then its root cause's.
  std::vector<TraceFrame> frames;  // Innermost first. Their messages have gone into the head.
  std::string output;              // All of a long text in which no line tells of an error.
  bool is_stated = false;          // Whether the report's message is in the trace.
};

TraceParts trace_parts(const TestFailure& failure);

}  // namespace assay::flaky
