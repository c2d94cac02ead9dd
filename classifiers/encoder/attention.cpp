#include "classifiers/encoder/attention.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>

#include "support/numerics/linear_map.h"

namespace assay {
namespace {

using Four = float __attribute__((vector_size(16)));

Four low(Four a, Four b) { return Four{a[0], b[0], a[1], b[1]}; }
Four high(Four a, Four b) { return Four{a[2], b[2], a[3], b[3]}; }

Four four_at(const float* from) {
  Four four;
  std::memcpy(&four, from, sizeof four);
  return four;
}

void put(float* to, Four four) { std::memcpy(to, &four, sizeof four); }

// to[k].column[row] = from[row][k], four by four where it can. The last row fills up its four.
void transpose(const float* from, std::size_t stride, std::size_t rows, std::span<PanelRow> to) {
  for (std::size_t row = 0; row < rows; row += 4) {
    const auto source = [&](std::size_t at) {
      return from + std::min(row + at, rows - 1) * stride;
    };
    const float* const four[] = {source(0), source(1), source(2), source(3)};
    std::size_t k = 0;
    for (; k + 4 <= to.size(); k += 4) {
      const Four a = four_at(four[0] + k), b = four_at(four[1] + k);
      const Four c = four_at(four[2] + k), d = four_at(four[3] + k);
      const Four ac_low = low(a, c), bd_low = low(b, d), ac_high = high(a, c), bd_high = high(b, d);
      put(to[k].column + row, low(ac_low, bd_low));
      put(to[k + 1].column + row, high(ac_low, bd_low));
      put(to[k + 2].column + row, low(ac_high, bd_high));
      put(to[k + 3].column + row, high(ac_high, bd_high));
    }
    for (; k < to.size(); ++k) {
      put(to[k].column + row, Four{four[0][k], four[1][k], four[2][k], four[3][k]});
    }
  }
}

// Copies up to a panel's width. A whole one, the usual case, takes no call.
void copy_part(const float* from, std::size_t most, float* to) {
  if (most >= panel_width) {
    std::memcpy(to, from, sizeof(PanelRow));
  } else {
    std::copy_n(from, most, to);
  }
}

// MPNet's: half are for keys before the query. Of each half, eight are for the distances under 8,
// and then there are two for each doubling.
std::size_t bucket_of(std::size_t query, std::size_t key) {
  const std::size_t distance = std::max(query, key) - std::min(query, key);
  const std::size_t half = distance_buckets / 2;
  const std::size_t far = 1 + std::bit_width(distance * distance);
  return (key > query ? half : 0) + (distance < 8 ? distance : std::min(far, half - 1));
}

}  // namespace

SelfAttention::SelfAttention(const EncoderWeights& weights)
    : kernels_(weights.kernels),
      distance_bias_(weights.distance_bias),
      width_(weights.config.width),
      head_width_(width_ / weights.config.heads),
      in_stride_(LinearMap::stride_for(3 * width_)),
      out_stride_(LinearMap::stride_for(width_)),
      queries_(head_width_),
      mixed_(panel_width) {}

void SelfAttention::apply(const float* in, std::size_t tokens, std::size_t wanted, float* out) {
  keys_.resize(tokens * padded(head_width_));
  values_.resize(tokens * panels_for(head_width_));
  scores_.resize(tokens);
  for (std::size_t head = 0; head < width_; head += head_width_) {
    for (std::size_t token = 0; token < tokens; ++token) {
      for (std::size_t k = 0; k < head_width_; k += panel_width) {
        const float* query = in + token * in_stride_ + head + k;
        copy_part(query + width_, head_width_ - k, &keys_[token * padded(head_width_) + k]);
        copy_part(query + 2 * width_, head_width_ - k,
                  values_[k / panel_width * tokens + token].column);
      }
    }
    if (distance_bias_.size() > 0) set_bias(head / head_width_, tokens);
    for (std::size_t token = 0; token < wanted; token += panel_width) {
      attend(in + token * in_stride_ + head, token, std::min(panel_width, wanted - token),
             out + token * out_stride_ + head);
    }
  }
}

// The softmax scales what it is given, and the bias belongs after that.
void SelfAttention::set_bias(std::size_t head, std::size_t tokens) {
  const float scale = std::sqrt(static_cast<float>(head_width_));
  bias_.resize(tokens + padded(tokens));
  for (std::size_t at = 0; at < bias_.size(); ++at) {
    bias_[at] = scale * distance_bias_[bucket_of(at, tokens)][head];
  }
}

// Columns past `count` keep earlier queries, whose results go unread.
void SelfAttention::attend(const float* queries, std::size_t first, std::size_t count, float* out) {
  const std::size_t tokens = scores_.size();
  transpose(queries, in_stride_, count, queries_);
  kernels_.multiply({.left = keys_.data(),
                     .rows = tokens,
                     .depth = head_width_,
                     .row_stride = padded(head_width_),
                     .right = queries_.data(),
                     .out = scores_.data()});
  for (std::size_t key = 0; key < tokens && !bias_.empty(); ++key) {
    kernels_.add_scaled(scores_[key].column, 1, &bias_[tokens + first - key], panel_width);
  }
  kernels_.softmax(scores_.data(), tokens, 1 / std::sqrt(static_cast<float>(head_width_)));
  for (std::size_t k = 0; k < head_width_; k += panel_width) {
    kernels_.multiply({.left = reinterpret_cast<const float*>(scores_.data()),
                       .rows = count,
                       .depth = tokens,
                       .row_stride = 1,
                       .depth_stride = panel_width,
                       .right = &values_[k / panel_width * tokens],
                       .out = mixed_.data()});
    for (std::size_t query = 0; query < count; ++query) {
      copy_part(mixed_[query].column, head_width_ - k, out + query * out_stride_ + k);
    }
  }
}

}  // namespace assay
