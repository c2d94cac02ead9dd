#include "harness/import/plain_piece.h"

#include <simdjson.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <numeric>
#include <tuple>

#include "support/hash.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::size_t mistakes_a_piece = 10;

// Of a text that may be read past its end. One of up to 16 bytes is told by these alone.
struct TextEnds {
  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  std::size_t size = 0;
  bool operator==(const TextEnds&) const = default;
};

std::uint64_t word_at(const char* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

TextEnds ends_of(std::string_view text) {
  const char* const at = &text.front();
  if (text.size() < 8) return {word_at(at) << (64 - 8 * text.size()), 0, text.size()};
  return {word_at(at), word_at(at + text.size() - 8), text.size()};
}

std::uint64_t hash_of_id(std::string_view id) {
  const TextEnds ends = ends_of(id);
  std::uint64_t hash = mix(ends.head + id.size());
  for (std::size_t at = 8; at + 8 < id.size(); at += 8) hash = mix(hash ^ word_at(&id[at]));
  return mix(hash ^ ends.tail);
}

// A NameTable for the few short names that are looked up twice a row.
class PieceLabels {
 public:
  static constexpr std::size_t most = 2000;

  std::uint16_t number_of(std::string_view label) {
    const TextEnds ends = ends_of(label);
    const std::uint64_t hash = (ends.head * 0x9E3779B97F4A7C15 + ends.tail) * 0xBF58476D1CE4E5B9;
    for (std::size_t at = (hash ^ hash >> 29) * 0x94D049BB133111EB >> 52;;
         at = (at + 1) % slots_.size()) {
      if (slots_[at] == 0) {
        ends_.push_back(ends);
        names.emplace_back(label);
        slots_[at] = names.size();
      }
      const std::uint16_t number = slots_[at] - 1;
      if (ends_[number] == ends && (ends.size <= 16 || names[number] == label)) return number;
    }
  }

  std::vector<std::string> names;

 private:
  std::array<std::uint16_t, 4096> slots_{};  // A number plus 1.
  std::vector<TextEnds> ends_;
};

bool is_worse_mistake(const PlainRow& a, const PlainRow& b) {
  return std::tie(b.confidence, a.id, a.label, a.predicted) <
         std::tie(a.confidence, b.id, b.label, b.predicted);
}

void keep_if_among_worst(const PlainRow& row, std::vector<PlainRow>& worst) {
  if (worst.size() == mistakes_a_piece) {
    if (!is_worse_mistake(row, worst.back())) return;
    worst.pop_back();
  }
  worst.insert(std::ranges::upper_bound(worst, row, is_worse_mistake), row);
}

void group_id_hashes(std::span<const std::uint64_t> hashes, PlainPiece& piece) {
  auto& starts = piece.id_group_starts;
  for (const std::uint64_t hash : hashes) ++starts[hash % PlainPiece::id_groups];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  piece.id_hashes.resize(hashes.size());
  for (const std::uint64_t hash : hashes) {
    piece.id_hashes[--starts[hash % PlainPiece::id_groups]] = hash;
  }
}

}  // namespace

std::optional<PlainPiece> read_plain_piece(const RowShape& shape, std::string_view lines,
                                           bool keep_ids) {
  if (!simdjson::validate_utf8(lines)) return std::nullopt;
  // Gathered here and copied, so that a piece holds no more memory than it needs.
  thread_local std::vector<std::array<std::uint16_t, 2>> answers;
  thread_local std::vector<double> confidences;
  thread_local std::vector<std::uint64_t> hashes;
  answers.clear();
  confidences.clear();
  hashes.clear();
  PlainPiece piece;
  PieceLabels labels;
  std::array<std::array<bool, PieceLabels::most + 2>, 2> used{};
  std::vector<PlainRow> worst;
  double least_of_worst = 0;
  const bool has_confidence = shape.has(Use::confidence);
  PlainRow row;
  for (const char* at = std::to_address(lines.begin()); at < std::to_address(lines.end());) {
    at = match_row(shape, at, row);
    if (at == nullptr || labels.names.size() > PieceLabels::most) return std::nullopt;
    const std::uint16_t gold = labels.number_of(row.label);
    const std::uint16_t predicted = labels.number_of(row.predicted);
    answers.push_back({gold, predicted});
    used[0][gold] = used[1][predicted] = true;
    if (!row.id.empty() && keep_ids) piece.ids.append(row.id) += '\n';
    if (!row.id.empty() && !keep_ids) hashes.push_back(hash_of_id(row.id));
    if (!has_confidence) continue;
    confidences.push_back(row.confidence);
    // Without a branch on being wrong, which no processor can foresee.
    if (row.confidence - 2.0 * static_cast<int>(gold == predicted) < least_of_worst) continue;
    keep_if_among_worst(row, worst);
    if (worst.size() == mistakes_a_piece) least_of_worst = worst.back().confidence;
  }
  piece.labels = std::move(labels.names);
  piece.is_gold.assign(used[0].begin(), used[0].begin() + std::ssize(piece.labels));
  piece.is_predicted.assign(used[1].begin(), used[1].begin() + std::ssize(piece.labels));
  piece.answers = answers;
  piece.confidences = confidences;
  group_id_hashes(hashes, piece);
  for (const PlainRow& each : worst) {
    piece.mistakes.push_back({std::string(each.id), std::string(each.label),
                              std::string(each.predicted), each.confidence});
  }
  return piece;
}

// A group at a time, so that its table stays in the processor's cache.
bool have_distinct_ids(std::span<const PlainPiece> pieces) {
  std::atomic<bool> distinct = true;
  parallel_for(PlainPiece::id_groups, pieces.size() > 1 ? 0 : 1, [&](std::size_t group) {
    const auto share_of = [&](const PlainPiece& piece) {
      const std::uint32_t start = piece.id_group_starts[group];
      return std::span(piece.id_hashes).subspan(start, piece.id_group_starts[group + 1] - start);
    };
    std::size_t count = 0;
    for (const PlainPiece& piece : pieces) count += share_of(piece).size();
    thread_local std::vector<std::uint64_t> slots;
    slots.assign(std::bit_ceil(4 * count), 0);
    const std::span<std::uint64_t> table = slots;
    for (const PlainPiece& piece : pieces) {
      for (const std::uint64_t hash : share_of(piece)) {
        std::size_t at = hash >> 32 & (table.size() - 1);
        for (; table[at] != 0 && table[at] != (hash | 1); at &= table.size() - 1) ++at;
        if (table[at] != 0) distinct = false;
        table[at] = hash | 1;
      }
    }
  });
  return distinct;
}

}  // namespace assay
