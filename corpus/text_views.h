#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/task.h"

namespace assay {

// The parts of a task's texts that tell their label. With these, a classifier reads any kind of
// text well without knowing which it is.
struct TextViews {
  struct Wording {
    std::string (*of)(std::string_view text) = nullptr;  // Null for the text as it is.
    float share = 1;                                     // Of a similarity.
  };

  struct KeyLine {
    std::string_view text;
    std::optional<std::string> to_embed;  // None if it is not worth that.
  };

  std::vector<Wording> wordings{{}};  // What is compared word by word.
  bool repeats_count = true;          // Whether a word counts more for being said again.

  std::size_t passage_count = 1;  // What is embedded; the passages weigh alike.
  std::vector<std::string> (*passages)(std::string_view text) =
      nullptr;  // Null for the text as it is.

  // What is held against the lines that a task calls typical of a label.
  std::vector<KeyLine> (*key_lines)(std::string_view text, bool to_embed) =
      [](std::string_view text, bool) { return std::vector<KeyLine>{{text, std::string(text)}}; };

  // What a verdict may quote. Null if a text is too short to quote from.
  std::vector<std::string_view> (*quotes)(std::string_view text) = nullptr;

  bool may_hold_secrets = false;  // If so, what is sent with a text is masked too.
};

const TextViews& text_views(Preprocessing preprocessing);

}  // namespace assay
