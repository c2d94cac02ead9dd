#include "classifiers/encoder/encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>

#include "classifiers/encoder/forward_pass.h"
#include "classifiers/encoder/weights.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::size_t most_tokens_a_batch = 192;

using Batch = std::vector<std::size_t>;

void check(const TokenIds& tokens, const EncoderConfig& config) {
  const std::string mend = "take the tokeniser's files and the weights from the same model";
  if (tokens.empty() || tokens.size() > config.max_tokens()) {
    throw Error(fmt::format("the model takes 1 to {} tokens at a time, not {}", config.max_tokens(),
                            tokens.size()),
                {mend});
  }
  for (const std::int32_t token : tokens) {
    if (token >= 0 && static_cast<std::size_t>(token) < config.vocabulary_size) continue;
    throw Error(
        fmt::format("token {} is not among the model's {} tokens", token, config.vocabulary_size),
        {mend});
  }
}

// Runs of up to `limit` tokens. The longest sequences go first, so that threads finish together.
std::vector<Batch> batches_of(std::span<const TokenSequence> sequences, std::size_t limit) {
  std::vector<std::size_t> order(sequences.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](std::size_t at) { return sequences[at].ids.size(); });
  std::vector<Batch> batches;
  std::size_t room = 0;
  for (const std::size_t at : order) {
    if (sequences[at].ids.size() > room) {
      batches.emplace_back();
      room = std::max(limit, sequences[at].ids.size());
    }
    batches.back().push_back(at);
    room -= sequences[at].ids.size();
  }
  return batches;
}

}  // namespace

Encoder::Encoder(const Path& folder, const Kernels& kernels)
    : weights_(std::make_unique<const EncoderWeights>(folder, kernels)) {}

Encoder::~Encoder() = default;

const EncoderConfig& Encoder::config() const { return weights_->config; }
const SafetensorsFile& Encoder::file() const { return weights_->file; }

Vectors Encoder::encode(std::span<const TokenSequence> sequences, Pooling pooling,
                        std::size_t threads, const Progress& progress) const {
  std::size_t tokens = 0;
  std::size_t longest = 0;
  for (const TokenSequence& sequence : sequences) {
    check(sequence.ids, config());
    tokens += sequence.ids.size();
    longest = std::max(longest, sequence.ids.size());
  }
  if (threads == 0) threads = available_cores();
  const std::size_t limit = std::min(most_tokens_a_batch, (tokens + threads - 1) / threads);
  const std::vector<Batch> batches = batches_of(sequences, limit);

  Vectors pooled{config().width, std::vector<float>(sequences.size() * config().width)};
  std::atomic<std::size_t> next = 0;
  std::mutex progress_mutex;
  std::size_t done = 0;
  parallel_for(std::min(threads, batches.size()), threads, [&](std::size_t /*thread*/) {
    ForwardPass pass(*weights_, std::max(limit, longest));
    for (std::size_t batch = next++; batch < batches.size(); batch = next++) {
      pass.run(sequences, batches[batch], pooling, pooled);
      const std::scoped_lock lock(progress_mutex);
      done += batches[batch].size();
      progress("embedding", done, sequences.size());
    }
  });
  weights_->file.release_pages();
  return pooled;
}

}  // namespace assay
