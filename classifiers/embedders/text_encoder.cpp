#include "classifiers/embedders/text_encoder.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text/text.h"

namespace assay {

TextEncoder::TextEncoder(const ModelFiles& files, Vocabulary vocabulary,
                         const EncoderOptions& options, FileDigests& digests,
                         std::optional<std::size_t> own_window)
    : tokeniser(std::move(vocabulary)),
      weights_digest(digests.of(files.path("model.safetensors"))),
      encoder(files.folder, fastest_kernels(options.precision)),
      window(options.window.value_or(std::min(
          own_window.value_or(tokeniser.vocabulary().max_tokens), encoder.config().max_tokens()))),
      threads(options.threads) {
  const std::size_t pieces = tokeniser.vocabulary().pieces->size();
  const std::size_t rows = encoder.config().vocabulary_size;
  constexpr std::size_t most_spare_rows = 128;  // Some models round their table up.
  if (pieces > rows || rows - pieces > most_spare_rows) {
    throw Error(Place{files.folder.string()},
                fmt::format("the tokeniser has {} and the weights have {}",
                            counted(pieces, "token"), with_commas(rows)),
                {"one of them is cut off or from another model: copy or download both again"});
  }
  if (window > encoder.config().max_tokens()) {
    throw Error(fmt::format("window={} is more than the {} tokens that {} can read", window,
                            encoder.config().max_tokens(), files.name));
  }
}

}  // namespace assay
