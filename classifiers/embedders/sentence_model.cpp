#include "classifiers/embedders/sentence_model.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/embedders/windows.h"
#include "classifiers/encoder/read_vocabulary.h"
#include "classifiers/encoder/sentence_config.h"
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
  SentenceModel(const ModelFiles& files, const SentenceConfig& config, Vocabulary vocabulary,
                const SentenceOptions& options, const std::string& weights_digest)
      : tokeniser_(std::move(vocabulary)),
        encoder_(files.folder, fastest_kernels(options.precision)),
        pooling_(config.pooling),
        threads_(options.threads),
        opening_(tokeniser_.encode(options.prefix.value_or(
            config.prompt.value_or(customary_prefix(files.name, weights_digest))))) {
    if (!opening_.empty() && !config.pools_the_prompt && pooling_ == Pooling::mean) {
      throw files.unsupported("it leaves its prefix out of the pooling");
    }
    opening_.insert(opening_.begin(), tokeniser_.vocabulary().opening);
    check_vocabulary(files);
    set_room(files, config, options);

    Sha256 digest;
    digest.add_field(weights_digest).add_field(config.encoder_settings).add(tokeniser_.digest());
    digest.add(fmt::format(" {} {} {}", method_version, static_cast<int>(pooling_), room_));
    for (const std::int32_t id : opening_) digest.add(fmt::format(" {}", id));
    const bool in_bytes = options.precision == Precision::eight_bits;
    identity_ = (in_bytes ? "bert-8bit:" : "bert:") + digest.finish().substr(0, 32);
  }

  std::string identity() const override { return identity_; }

  Vectors embed(std::span<const std::string_view> texts) override {
    std::vector<std::vector<TokenIds>> windows(texts.size());
    parallel_for(texts.size(), threads_,
                 [&](std::size_t text) { windows[text] = windows_of(texts[text]); });
    std::vector<TokenIds> sequences;
    std::vector<std::size_t> owners;
    for (std::size_t text = 0; text < texts.size(); ++text) {
      std::ranges::move(windows[text], std::back_inserter(sequences));
      owners.resize(sequences.size(), text);
    }
    const Vectors pooled = encoder_.encode(sequences, pooling_, threads_);
    Vectors sums{encoder_.dimensions(), std::vector<float>(texts.size() * encoder_.dimensions())};
    for (std::size_t at = 0; at < sequences.size(); ++at) {
      add_window(sums[owners[at]], pooled[at], sequences[at].size() - opening_.size() - 1);
    }
    scale_to_unit_length(sums);
    return sums;
  }

 private:
  void check_vocabulary(const ModelFiles& files) const {
    const std::size_t pieces = tokeniser_.vocabulary().pieces.size();
    const std::size_t rows = encoder_.vocabulary_size();
    constexpr std::size_t most_spare_rows = 128;  // Some models round their table up.
    if (pieces <= rows && rows - pieces <= most_spare_rows) return;
    throw Error(Place{files.folder.string()},
                fmt::format("the tokeniser has {} and the weights have {}",
                            counted(pieces, "token"), with_commas(rows)),
                {"one of them is cut off or from another model: copy or download both again"});
  }

  void set_room(const ModelFiles& files, const SentenceConfig& config,
                const SentenceOptions& options) {
    const std::size_t most = encoder_.max_positions();
    const std::size_t window =
        options.window.value_or(std::min(config.max_tokens.value_or(most), most));
    if (window > most) {
      throw Error(fmt::format("window={} is more than the {} tokens that {} can read", window, most,
                              files.name));
    }
    if (window < opening_.size() + 2) {
      throw Error(fmt::format("a window of {} leaves no room for text", counted(window, "token")),
                  {"shorten prefix=, or raise window="});
    }
    room_ = window - opening_.size() - 1;
  }

  std::vector<TokenIds> windows_of(std::string_view text) const {
    const TokenIds ids = tokeniser_.encode(text);
    const auto starts_a_word = [&](std::size_t at) {
      return !tokeniser_.continues_a_word(ids[at]);
    };
    std::vector<TokenIds> windows;
    const std::int32_t* start = ids.data();
    for (const std::size_t end : window_ends(ids.size(), room_, starts_a_word)) {
      TokenIds& window = windows.emplace_back(opening_);
      window.insert(window.end(), start, ids.data() + end);
      window.push_back(tokeniser_.vocabulary().closing);
      start = ids.data() + end;
    }
    return windows;
  }

  Tokeniser tokeniser_;
  BertEncoder encoder_;
  Pooling pooling_;
  std::size_t threads_;
  TokenIds opening_;      // [CLS] and the prefix.
  std::size_t room_ = 0;  // For a text's own tokens, in one window.
  std::string identity_;
};

}  // namespace

std::unique_ptr<Embedder> load_sentence_model(const ModelFiles& files,
                                              const SentenceOptions& options,
                                              FileDigests& digests) {
  const SentenceConfig config = read_sentence_config(files);
  Vocabulary vocabulary = read_vocabulary(files);
  vocabulary.rules.lower_case |= config.lower_case;
  const std::string weights_digest = digests.of(files.path("model.safetensors"));
  return std::make_unique<SentenceModel>(files, config, std::move(vocabulary), options,
                                         weights_digest);
}

}  // namespace assay
