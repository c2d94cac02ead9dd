#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/import/tool_logs/loose_json.h"
#include "harness/store/prediction.h"

namespace assay {

// The case behind one of promptfoo's results.
struct PromptfooTest {
  Prediction row;  // Its id, text, slices and gold label, which is empty if the test names none.
  std::vector<std::string> also_right;
  std::optional<bool> names_gold;  // Whether the assertion that gave the label passed.
};

// One for each result. `table` is that of version 2, whose results do not carry their tests.
std::vector<PromptfooTest> promptfoo_tests(std::span<const LooseJson> results,
                                           const LooseJson& table, const std::string& label_column,
                                           const Place& place);

}  // namespace assay
