#include "harness/score/outcome_digest.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "corpus/ordinal.h"
#include "harness/metrics/joined_labels.h"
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
  double weight = 1;
};

std::vector<CaseTally> ordered_tallies(const LoadedRun& run) {
  std::vector<CaseTally> cases(run.outcomes.case_count);
  for (const Outcome& row : run.outcomes.rows) {
    CaseTally& tally = cases[row.item];
    if (run.ids.size() > 0) tally.id = run.ids[row.item];
    tally.item = row.item;
    tally.gold = row.gold;
    tally.unit = row.unit;
    tally.weight = row.weight;
    ++tally.rows;
    tally.right += row.right() ? 1 : 0;
  }
  std::ranges::stable_sort(cases, {},
                           [](const CaseTally& tally) { return std::tie(tally.gold, tally.id); });
  return cases;
}

void add_answers(const Outcomes& outcomes, std::span<const CaseTally> cases,
                 OutcomeDigest& digest) {
  std::vector<std::size_t> next(cases.size());
  for (std::size_t at = 0; at < cases.size(); ++at) next[cases[at].item] = at * digest.repeats;
  std::vector<Outcome> rows = outcomes.rows;
  std::ranges::stable_sort(rows, {}, &Outcome::repeat);
  std::vector<std::uint32_t> answers(rows.size());
  for (const Outcome& row : rows) answers[next[row.item]++] = row.predicted;
  digest.scheme = outcomes.scheme();
  digest.vocabulary = outcomes.labels;
  digest.answers = pack(answers, digest.vocabulary.size());
}

bool has_sound_answers(const OutcomeDigest& digest) {
  if (digest.scheme.kind == TaskKind::single) return true;
  const std::vector<std::string>& labels = digest.vocabulary;
  const std::size_t rows = digest.size() * digest.repeats;
  const std::set<std::string_view> known(labels.begin(), labels.end());
  const auto is_gold = [&](const auto& gold) {
    return known.contains(gold.first) &&
           (digest.scheme.kind == TaskKind::multi ||
            !std::isnan(label_positions({&gold.first, 1}, digest.scheme.order).front()));
  };
  return is_packed(digest.answers, rows, labels.size()) &&
         std::ranges::max(unpack(digest.answers, rows, labels.size())) < labels.size() &&
         std::ranges::all_of(digest.labels, is_gold);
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
    if (run.outcomes.is_weighted) digest.weights.push_back(tally.weight);
  }
  digest.cases = hash.finish();
  if (run.outcomes.scheme().kind != TaskKind::single) add_answers(run.outcomes, cases, digest);
  digest.right = pack(right, digest.repeats);
  if (run.outcomes.unit_count < cases.size()) digest.groups = pack(units, cases.size());
  return digest;
}

LoadedRun run_of(const OutcomeDigest& digest) {
  const std::size_t size = digest.size();
  LoadedRun run{.outcomes = {.labels = digest.vocabulary,
                             .case_count = size,
                             .unit_count = size + 1,
                             .is_weighted = !digest.weights.empty()},
                .is_restored = digest.answers.empty()};
  Outcomes& outcomes = run.outcomes;
  std::vector<std::string>& labels = outcomes.labels;
  if (run.is_restored) {
    for (const auto& gold : digest.labels) labels.push_back(gold.first);
    labels.emplace_back(error_column);
  }
  outcomes.class_count = std::ranges::count_if(labels, [](const std::string& label) {
    return label != abstain_column && label != error_column;
  });
  const std::vector<std::uint32_t> right = digest.right_counts();
  const std::vector<std::uint32_t> units = digest.units();
  const std::vector<std::uint32_t> answers =
      unpack(digest.answers, run.is_restored ? 0 : size * digest.repeats, labels.size());
  std::map<std::string_view, LabelId> ids;
  for (LabelId id = 0; id < labels.size(); ++id) ids.emplace(labels[id], id);
  for (std::uint32_t item = 0; const auto& [label, count] : digest.labels) {
    const LabelId gold = ids.at(label);
    for (const std::size_t end = item + count; item < end; ++item) {
      for (std::uint32_t repeat = 0; repeat < digest.repeats; ++repeat) {
        const LabelId answer = !run.is_restored       ? answers[outcomes.rows.size()]
                               : repeat < right[item] ? gold
                                                      : labels.size() - 1;
        outcomes.rows.push_back(
            {gold, answer, answer, item, std::min<std::uint32_t>(units[item], size), repeat});
        if (outcomes.is_weighted) outcomes.rows.back().weight = digest.weights[item];
      }
    }
  }
  add_label_space(outcomes, digest.scheme);
  return run;
}

std::optional<LoadedRun> restored_run(const OutcomeDigest& digest, const RunSource& source,
                                      const LoadedRun& like) {
  const std::optional<OutcomeDigest> own = digest_of(like);
  if (!own || own->cases != digest.cases || own->labels != digest.labels) return std::nullopt;
  LoadedRun run = run_of(digest);
  run.source = source;
  run.ids = like.ids;
  const std::vector<CaseTally> cases = ordered_tallies(like);
  for (Outcome& row : run.outcomes.rows) row.item = cases[row.item].item;
  return run;
}

void to_json(Json& json, const OutcomeDigest& digest) {
  json = {{"format", digest_format}, {"cases", digest.cases}, {"repeats", digest.repeats},
          {"labels", Json::array()}, {"right", digest.right}, {"groups", digest.groups}};
  for (const auto& [label, count] : digest.labels)
    json["labels"].push_back(Json::array({label, count}));
  if (!digest.weights.empty()) json["weights"] = digest.weights;
  if (digest.scheme.kind == TaskKind::single) return;
  json.update({{"kind", name_of_kind(digest.scheme.kind)},
               {"order", digest.scheme.order},
               {"vocabulary", digest.vocabulary},
               {"answers", digest.answers}});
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
  try {
    digest.scheme = {kind_named(text_in(json, "kind")).value_or(TaskKind::single),
                     json.value("order", std::vector<std::string>())};
    digest.vocabulary = json.value("vocabulary", std::vector<std::string>());
    digest.answers = text_in(json, "answers");
    digest.weights = json.value("weights", std::vector<double>());
  } catch (const Json::exception&) {
    return std::nullopt;
  }
  const std::size_t size = digest.size();
  const bool sound = digest.repeats > 0 && digest.repeats <= most_repeats &&
                     is_packed(digest.right, size, digest.repeats) &&
                     (digest.groups.empty() || is_packed(digest.groups, size, size)) &&
                     (digest.weights.empty() || digest.weights.size() == size) &&
                     has_sound_answers(digest);
  return sound ? std::optional(digest) : std::nullopt;
}

}  // namespace assay
