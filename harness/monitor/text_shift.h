#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/metrics/two_samples.h"

namespace assay {

// Texts that the reference has few of.
struct Topic {
  std::vector<std::string> words;  // None for texts that share only being unfamiliar.
  double share = 0;
  double share_before = 0;
  std::vector<std::string> examples;
};

struct TextShift {
  Shift shift;
  std::vector<Topic> topics;
};

// Whether more texts are made of words that the reference lacks, or some word has become commoner.
TextShift shift_of_texts(std::span<const std::string> reference, std::span<const std::string> now);

}  // namespace assay
