#pragma once

#include <span>

#include "classifiers/rules/rule_set.h"
#include "classifiers/verdict.h"

namespace assay {

// The verdict of the rules that hold, given weightiest first. An abstention if there are none.
//
//   score       w1 + 0.3 w2 + 0.09 w3 + ... over a label's rules: many weak signs, which tend to
//               come together, do not outweigh a strong one
//   confidence  1 / (1 + d + sum of (r / s)^3), for the best score s and each rival's r. The odds d
//               against a lone s are read off `calibration`, or without one are 1 / (2 + s)
Verdict weigh(std::span<const RuleMatch> matches, std::span<const CalibrationPoint> calibration);

// The same terms as probabilities of all `labels`: the others share the odds d. Some rule must
// hold.
Probabilities label_chances(std::span<const RuleMatch> matches,
                            std::span<const CalibrationPoint> calibration,
                            std::span<const std::string> labels);

// Where a case may have several labels: each that has a rule that holds, or none.
Verdict all_that_match(std::span<const RuleMatch> matches);

}  // namespace assay
