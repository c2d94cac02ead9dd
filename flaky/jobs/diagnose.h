#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flaky/jobs/scan.h"
#include "harness/run/classify.h"

namespace assay::flaky {

constexpr const char* flaky_causes_task = "flaky-causes";

// What `ci classify` shows.
struct Diagnosed {
  Scan scan;
  std::string why_this_classifier;  // Empty if the user named it.
  Path written;                     // Empty if the scan was not stored.
};

// Gives each flaky job a diagnosis; one without a log gets an error in its place. With no SPEC in
// `options`, an Ollama on this machine is asked, else the task's rules: no log leaves the machine.
Diagnosed diagnose(Scan scan, ClassifyOptions options, const Registry& registry, Context context);

// Whether there were logs, and the classifier gave a verdict on none of them.
bool classifier_failed(const Scan& scan);

}  // namespace assay::flaky
