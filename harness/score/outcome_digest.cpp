#include "harness/score/outcome_digest.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/hash.h"

namespace assay {
namespace {

constexpr int digest_format = 1;
constexpr std::uint32_t most_repeats = 10'000;
constexpr std::string_view digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::size_t digit_bits = 6;

std::size_t packed_size(std::size_t count, std::size_t largest) {
  return (count * std::bit_width(largest) + digit_bits - 1) / digit_bits;
}

// Each number takes as many bits as `largest` does, the lowest first.
std::string pack(const std::vector<std::uint32_t>& numbers, std::size_t largest) {
  const std::size_t width = std::bit_width(largest);
  std::string text;
  std::uint64_t bits = 0;
  std::size_t held = 0;
  for (const std::uint64_t number : numbers) {
    bits |= number << held;
    for (held += width; held >= digit_bits; held -= digit_bits, bits >>= digit_bits) {
      text += digits[bits % digits.size()];
    }
  }
  if (held > 0) text += digits[bits];
  return text;
}

std::vector<std::uint32_t> unpack(std::string_view text, std::size_t count, std::size_t largest) {
  const std::size_t width = std::bit_width(largest);
  std::vector<std::uint32_t> numbers(count);
  std::uint64_t bits = 0;
  std::size_t held = 0;
  std::size_t next = 0;
  for (std::uint32_t& number : numbers) {
    for (; held < width; held += digit_bits) bits |= digits.find(text[next++]) << held;
    number = bits & ((std::uint64_t{1} << width) - 1);
    bits >>= width;
    held -= width;
  }
  return numbers;
}

bool is_packed(const std::string& text, std::size_t count, std::size_t largest) {
  return count > 0 && count <= text.size() * digit_bits &&
         text.size() == packed_size(count, largest) && text.find_first_not_of(digits) == text.npos;
}

struct CaseTally {
  std::string_view id;
  LabelId gold = 0;
  std::uint32_t unit = 0;
  std::uint32_t rows = 0;
  std::uint32_t right = 0;
  std::uint32_t item = 0;
};

std::vector<CaseTally> ordered_tallies(const LoadedRun& run) {
  std::vector<CaseTally> cases(run.outcomes.case_count);
  for (const Outcome& row : run.outcomes.rows) {
    CaseTally& tally = cases[row.item];
    if (run.ids.size() > 0) tally.id = run.ids[row.item];
    tally.item = row.item;
    tally.gold = row.gold;
    tally.unit = row.unit;
    ++tally.rows;
    tally.right += row.right() ? 1 : 0;
  }
  std::ranges::stable_sort(cases, {},
                           [](const CaseTally& tally) { return std::tie(tally.gold, tally.id); });
  return cases;
}

}  // namespace

std::size_t OutcomeDigest::size() const {
  std::size_t count = 0;
  for (const auto& label : labels) count += label.second;
  return count;
}

std::vector<std::uint32_t> OutcomeDigest::right_counts() const {
  return unpack(right, size(), repeats);
}

std::vector<std::uint32_t> OutcomeDigest::units() const {
  if (!groups.empty()) return unpack(groups, size(), size());
  std::vector<std::uint32_t> own(size());
  std::iota(own.begin(), own.end(), 0);
  return own;
}

std::optional<OutcomeDigest> digest_of(const LoadedRun& run) {
  const std::vector<CaseTally> cases = ordered_tallies(run);
  if (cases.empty()) return std::nullopt;
  OutcomeDigest digest{.repeats = cases.front().rows};
  Sha256 hash;
  std::vector<std::uint32_t> right;
  std::vector<std::uint32_t> units;
  std::vector<std::uint32_t> first_case_of_unit(run.outcomes.unit_count, UINT32_MAX);
  for (const CaseTally& tally : cases) {
    if (tally.rows != digest.repeats) return std::nullopt;
    const std::string& label = run.outcomes.labels[tally.gold];
    if (digest.labels.empty() || digest.labels.back().first != label)
      digest.labels.emplace_back(label, 0);
    ++digest.labels.back().second;
    hash.add_field(tally.id).add_field(label);
    std::uint32_t& first = first_case_of_unit[tally.unit];
    if (first == UINT32_MAX) first = units.size();
    units.push_back(first);
    right.push_back(tally.right);
  }
  digest.cases = hash.finish();
  digest.right = pack(right, digest.repeats);
  if (run.outcomes.unit_count < cases.size()) digest.groups = pack(units, cases.size());
  return digest;
}

std::optional<LoadedRun> restored_run(const OutcomeDigest& digest, const RunSource& source,
                                      const LoadedRun& like) {
  const std::optional<OutcomeDigest> own = digest_of(like);
  if (!own || own->cases != digest.cases || own->labels != digest.labels) return std::nullopt;
  LoadedRun run{.source = source,
                .outcomes = {.labels = like.outcomes.labels,
                             .class_count = like.outcomes.class_count,
                             .case_count = like.outcomes.case_count,
                             .unit_count = like.outcomes.unit_count},
                .ids = like.ids,
                .is_restored = true};
  std::vector<std::string>& labels = run.outcomes.labels;
  if (labels.back() != error_column) labels.emplace_back(error_column);
  const std::vector<std::uint32_t> right = digest.right_counts();
  for (std::size_t at = 0; const CaseTally& tally : ordered_tallies(like)) {
    for (std::uint32_t repeat = 0; repeat < digest.repeats; ++repeat) {
      const LabelId answer = repeat < right[at] ? tally.gold : labels.size() - 1;
      run.outcomes.rows.push_back({tally.gold, answer, answer, tally.item, tally.unit, repeat});
    }
    ++at;
  }
  return run;
}

void to_json(Json& json, const OutcomeDigest& digest) {
  json = {{"format", digest_format}, {"cases", digest.cases}, {"repeats", digest.repeats},
          {"labels", Json::array()}, {"right", digest.right}, {"groups", digest.groups}};
  for (const auto& [label, count] : digest.labels)
    json["labels"].push_back(Json::array({label, count}));
}

std::optional<OutcomeDigest> digest_in(const Json& json) {
  if (count_in(json, "format") != digest_format) return std::nullopt;
  OutcomeDigest digest{.cases = text_in(json, "cases"),
                       .repeats = static_cast<std::uint32_t>(count_in(json, "repeats")),
                       .right = text_in(json, "right"),
                       .groups = text_in(json, "groups")};
  for (const Json& label : member_of(json, "labels")) {
    if (!label.is_array() || label.size() != 2 || !label[0].is_string() ||
        !label[1].is_number_unsigned()) {
      return std::nullopt;
    }
    digest.labels.emplace_back(label[0].get<std::string>(), label[1].get<std::uint32_t>());
  }
  const std::size_t size = digest.size();
  const bool sound = digest.repeats > 0 && digest.repeats <= most_repeats &&
                     is_packed(digest.right, size, digest.repeats) &&
                     (digest.groups.empty() || is_packed(digest.groups, size, size));
  return sound ? std::optional(digest) : std::nullopt;
}

}  // namespace assay
