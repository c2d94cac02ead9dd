#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/import/row_shape.h"
#include "harness/import/totals.h"

namespace assay {

// Some lines of a file, read with no knowledge of the others.
struct PlainPiece {
  static constexpr std::size_t id_groups = 128;

  std::vector<std::string> labels;
  std::vector<std::array<std::uint16_t, 2>> answers;  // Gold and predicted, as indexes of `labels`.
  std::vector<bool> is_gold;                          // By label.
  std::vector<bool> is_predicted;
  std::vector<double> confidences;       // Empty if the shape has none.
  std::vector<Mistake> mistakes;         // The most confident.
  std::string ids;                       // If they are kept: each with a line break.
  std::vector<std::uint64_t> id_hashes;  // If not; grouped by their remainder.
  std::array<std::uint32_t, id_groups + 1> id_group_starts{};
};

// `lines` are whole, and followed by `row_padding`. Nothing if one of them is not plain.
std::optional<PlainPiece> read_plain_piece(const RowShape& shape, std::string_view lines,
                                           bool keep_ids);

// False also, very rarely, for different ids with one hash.
bool have_distinct_ids(std::span<const PlainPiece> pieces);

}  // namespace assay
