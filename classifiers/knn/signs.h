#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/embedders/embedder.h"
#include "corpus/text_views.h"

namespace assay {

// Short lines that the task calls typical of its labels. Long texts are nearest to those of their
// own origin, whatever their label; one line and one sign are not.
struct Signs {
  std::vector<std::string> texts;
  std::vector<std::uint32_t> labels;     // By sign.
  std::vector<std::uint32_t> fallbacks;  // Labels that gain when no sign shows.
  Vectors vectors;                       // By sign. Empty without a dense embedder.
};

// How well a text shows the signs of one label, by its best line.
struct SignMatch {
  float meaning = 0;  // From 0 to 1, by embeddings.
  float wording = 0;  // From 0 to 1, by the share of a sign's words that the line holds.
  bool is_fallback = false;
  std::string_view line;  // With `sign`, the better of the two matches.
  std::string_view sign;
};

using SignMatches = std::vector<SignMatch>;  // By label.

// Empty if no one of `labels` has signs. `embedder` may be null.
Signs gather_signs(const Task& task, std::span<const std::string> labels, Embedder* embedder);

// By text. The matches refer to `signs` and `texts`.
std::vector<SignMatches> match_signs(const Signs& signs, std::size_t label_count,
                                     std::span<const std::string_view> texts,
                                     const TextViews& views, Embedder* embedder,
                                     std::size_t threads);

inline float strength(const SignMatch& match) { return match.meaning + match.wording; }

}  // namespace assay
