#include "classifiers/embedders/sentence_model.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/embedders/windows.h"
#include "classifiers/encoder/sentence_config.h"
#include "classifiers/tokenisers/read_vocabulary.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

// Raise it with any change here that changes a vector: caches and trained models go by it.
constexpr int method_version = 1;

// The E5 models are trained with a prefix, and none of their files says so.
std::string customary_prefix(const std::string& name, std::string_view weights_digest) {
  constexpr std::string_view e5_small_v2 =
      "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1";
  const std::string last = "-" + ascii_lower(Path(name).filename().string());
  const bool is_e5 = weights_digest == e5_small_v2 || last.find("-e5-") != std::string::npos;
  return is_e5 ? "query: " : "";
}

class SentenceModel final : public Embedder {
 public:
  SentenceModel(const ModelFiles& files, const SentenceConfig& config,
                const EncoderOptions& options, const std::optional<std::string>& prefix,
                FileDigests& digests)
      : model_(files, read_vocabulary(files, config.lower_case), options, digests,
               config.max_tokens),
        pooling_(config.pooling) {
    set_prefix(files, config,
               prefix.value_or(
                   config.prompt.value_or(customary_prefix(files.name, model_.weights_digest))));
    Sha256 digest;
    digest.add_field(model_.weights_digest).add_field(model_.encoder.config().settings());
    digest.add(model_.tokeniser.digest());
    digest.add(fmt::format(" {} {} {}", method_version, static_cast<int>(pooling_), room_));
    for (const std::int32_t id : opening_) digest.add(fmt::format(" {}", id));
    digest.add(gap_);
    for (const auto& [weights, shape] : config.dense) {
      dense_.emplace_back(SafetensorsFile(files.path(weights)), "linear", shape);
      digest.add(fmt::format(" {} {} {}", digests.of(files.path(weights)),
                             static_cast<int>(shape.activation), shape.has_bias));
    }
    const bool in_bytes = options.precision == Precision::eight_bits;
    identity_ = (in_bytes ? "bert-8bit:" : "bert:") + digest.finish().substr(0, 32);
  }

  std::string identity() const override { return identity_; }

  Vectors embed(std::span<const std::string_view> texts) override {
    std::vector<std::vector<TokenSequence>> windows(texts.size());
    parallel_for(texts.size(), model_.threads,
                 [&](std::size_t text) { windows[text] = windows_of(texts[text]); });
    std::vector<TokenSequence> sequences;
    std::vector<std::size_t> owners;
    for (std::size_t text = 0; text < texts.size(); ++text) {
      std::ranges::move(windows[text], std::back_inserter(sequences));
      owners.resize(sequences.size(), text);
    }
    Vectors pooled = model_.encoder.encode(sequences, pooling_, model_.threads);
    for (const DenseLayer& layer : dense_) pooled = layer.apply(pooled, model_.threads);
    Vectors sums{pooled.dimensions, std::vector<float>(texts.size() * pooled.dimensions)};
    for (std::size_t at = 0; at < sequences.size(); ++at) {
      add_window(sums[owners[at]], pooled[at], sequences[at].ids.size() - opening_.size() - 1);
    }
    scale_to_unit_length(sums);
    return sums;
  }

 private:
  void set_prefix(const ModelFiles& files, const SentenceConfig& config, std::string prefix) {
    // To BPE, a space belongs to the word after it.
    const Tokeniser& tokeniser = model_.tokeniser;
    if (prefix.ends_with(' ') && tokeniser.encode(" a") != tokeniser.encode("a")) {
      prefix.pop_back();
      gap_ = " ";
    }
    opening_ = tokeniser.encode(prefix);
    if (!opening_.empty() && !config.pools_the_prompt && pooling_ != Pooling::first_token) {
      throw files.unsupported("it leaves its prefix out of the pooling");
    }
    opening_.insert(opening_.begin(), tokeniser.vocabulary().opening);
    if (model_.window < opening_.size() + 2) {
      throw Error(
          fmt::format("a window of {} leaves no room for text", counted(model_.window, "token")),
          {"shorten prefix=, or raise window="});
    }
    room_ = model_.window - opening_.size() - 1;
  }

  std::vector<TokenSequence> windows_of(std::string_view text) const {
    const Tokeniser& tokeniser = model_.tokeniser;
    const TokenIds ids = tokeniser.encode(gap_ + std::string(text));
    const auto starts_a_word = [&](std::size_t at) { return !tokeniser.continues_a_word(ids[at]); };
    std::vector<TokenSequence> windows;
    const std::int32_t* start = ids.data();
    for (const std::size_t end : window_ends(ids.size(), room_, starts_a_word)) {
      TokenIds& window = windows.emplace_back(TokenSequence{opening_}).ids;
      window.insert(window.end(), start, ids.data() + end);
      window.push_back(tokeniser.vocabulary().closing);
      start = ids.data() + end;
    }
    return windows;
  }

  TextEncoder model_;
  Pooling pooling_;
  std::vector<DenseLayer> dense_;
  TokenIds opening_;      // The first special token and the prefix.
  std::string gap_;       // The end of the prefix that is tokenised with the text.
  std::size_t room_ = 0;  // For a text's own tokens, in one window.
  std::string identity_;
};

}  // namespace

std::unique_ptr<Embedder> load_sentence_model(const ModelFiles& files,
                                              const EncoderOptions& options,
                                              const std::optional<std::string>& prefix,
                                              FileDigests& digests) {
  return std::make_unique<SentenceModel>(files, read_sentence_config(files), options, prefix,
                                         digests);
}

}  // namespace assay
