#include "classifiers/hf/sequence_classifier.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/tokenisers/read_vocabulary.h"
#include "support/parallel.h"

namespace assay {
namespace {

std::array<DenseLayer, 2> read_head(const Encoder& encoder, std::size_t outputs) {
  const HeadNames& names = encoder.config().architecture->head;
  const std::size_t width = encoder.config().width;
  return {DenseLayer(encoder.file(), names.hidden, {width, width, names.activation}),
          DenseLayer(encoder.file(), names.output, {width, outputs})};
}

// transformers' "longest_first": the shorter text gives way only once both need over half.
std::array<std::size_t, 2> share_room(std::size_t first, std::size_t second, std::size_t room) {
  const std::size_t shorter = std::min({first, second, room / 2});
  const std::size_t longer = std::min(std::max(first, second), room - shorter);
  return first > second ? std::array{longer, shorter} : std::array{shorter, longer};
}

}  // namespace

SequenceClassifier::SequenceClassifier(const ModelFiles& files, std::size_t outputs,
                                       const EncoderOptions& options, FileDigests& digests)
    : model_(files, read_vocabulary(files), options, digests),
      precision_(options.precision),
      head_(read_head(model_.encoder, outputs)) {
  constexpr std::size_t least_window = 6;
  if (model_.window < least_window) {
    throw Error(fmt::format("a window of {} tokens leaves no room for text", model_.window),
                {"raise window="});
  }
}

TokenSequence SequenceClassifier::sequence_of(const Query& query, bool& was_cut) const {
  const Tokeniser& tokeniser = model_.tokeniser;
  const Vocabulary& vocabulary = tokeniser.vocabulary();
  const bool is_pair = query.texts != nullptr;
  const TokenIds first = tokeniser.encode(is_pair ? query.texts->front().second : query.text);
  const TokenIds second = is_pair ? tokeniser.encode(query.texts->back().second) : TokenIds();
  const std::size_t room = model_.window - 2 - (is_pair ? vocabulary.separators : 0);
  was_cut = first.size() + second.size() > room;
  const std::array kept = share_room(first.size(), second.size(), room);

  TokenSequence sequence{{vocabulary.opening}};
  TokenIds& ids = sequence.ids;
  const auto add = [&](std::span<const std::int32_t> text, std::size_t count) {
    std::ranges::copy(vocabulary.cuts_the_start ? text.last(count) : text.first(count),
                      std::back_inserter(ids));
  };
  add(first, kept[0]);
  if (is_pair) {
    ids.insert(ids.end(), vocabulary.separators, vocabulary.closing);
    if (vocabulary.has_second_type) sequence.second_type_from = ids.size();
    add(second, kept[1]);
  }
  ids.push_back(vocabulary.closing);
  return sequence;
}

std::vector<SequenceClassifier::Answer> SequenceClassifier::answer(
    std::span<const Query> queries) const {
  std::vector<Answer> answers(queries.size());
  std::vector<TokenSequence> sequences(queries.size());
  parallel_for(queries.size(), model_.threads, [&](std::size_t at) {
    sequences[at] = sequence_of(queries[at], answers[at].was_cut);
  });
  Vectors values = model_.encoder.encode(sequences, Pooling::first_token, model_.threads);
  for (const DenseLayer& layer : head_) values = layer.apply(values, model_.threads);
  for (std::size_t at = 0; at < answers.size(); ++at) {
    answers[at].logits.assign(values[at].begin(), values[at].end());
  }
  return answers;
}

Identity SequenceClassifier::identity() const {
  const bool cuts_the_start = model_.tokeniser.vocabulary().cuts_the_start;
  return {{"weights", model_.weights_digest},
          {"config", model_.encoder.config().settings()},
          {"tokeniser", model_.tokeniser.digest()},
          {"window", fmt::format("{} {}", cuts_the_start ? "last" : "first", model_.window)},
          {"precision", precision_ == Precision::eight_bits ? "8" : "16"}};
}

}  // namespace assay
