#pragma once

#include <string>

#include "flaky/clusters/fingerprint.h"
#include "support/numerics/minhash.h"

namespace assay::flaky {

struct ClusterSettings {
  double similarity = 0.7;
  bool uniform = false;  // Whether the error's head weighs as the rest does, and not double.
};

// An error of a test or of a job, in the form in which two are compared.
struct ErrorWording {
  std::string family;  // Errors of two families are never alike.
  std::string text;
  TokenSet head;     // Pairs of neighbouring words.
  TokenSet telling;  // Words that are not said of any failure.
  TokenSet all;      // The head and the frames.
};

ErrorWording wording_of(const FailureFingerprint& print, std::string family,
                        const ClusterSettings& settings = {});

bool are_alike(const ErrorWording& a, const ErrorWording& b, const ClusterSettings& settings = {});

}  // namespace assay::flaky
