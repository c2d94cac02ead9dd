#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/formats/loose_json.h"
#include "harness/store/prediction.h"

namespace assay {

// The case behind one of promptfoo's results.
struct PromptfooTest {
  Prediction row;  // Its id, text, slices and gold label, which is empty if the test names none.
  std::vector<std::string> also_right;
  std::string excluded;  // If all that the test says of its label is that it is not this one.
};

// One for each result. `table` is that of version 2, whose results do not carry their tests.
std::vector<PromptfooTest> promptfoo_tests(std::span<const LooseJson> results,
                                           const LooseJson& table, const std::string& label_column,
                                           const Place& place);

}  // namespace assay
