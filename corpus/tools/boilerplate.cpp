#include "corpus/tools/boilerplate.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "corpus/tools/majority_vote.h"
#include "support/hash.h"
#include "support/text/name_table.h"

namespace assay {
namespace {

constexpr std::size_t run_words = 8;
constexpr std::size_t least_units = 4;
constexpr double least_dissent = 0.2;
constexpr std::size_t part_count = 256;  // Sightings are counted in parts that fit in the cache.

template <typename Visit>
void for_each_passage(const HashedText& text, const Visit& visit) {
  const auto passage = [&](std::size_t start, std::size_t end) {
    std::uint64_t hash = 0;
    for (std::size_t at = start; at < end; ++at) {
      hash = (std::rotl(hash, 23) ^ text.words[at]) * 0x9E3779B97F4A7C15;
    }
    visit(mix(hash), start, end);
  };
  for (std::size_t end = run_words; end <= text.words.size(); ++end) passage(end - run_words, end);
  if (text.line_ends.size() < 2) return;
  std::size_t start = 0;
  for (const std::size_t end : text.line_ends) passage(std::exchange(start, end), end);
}

// A unit is a group, or a case without one. Groups have the lowest numbers.
struct Sighting {
  std::uint64_t passage = 0;
  std::uint32_t unit = 0;
  std::uint32_t label = 0;

  bool operator==(const Sighting&) const = default;
};

struct Sightings {
  std::vector<std::vector<Sighting>> parts;
  std::size_t groups = 0;
  std::vector<double> label_shares;
};

Sightings sightings_in(const Cases& cases, std::span<const HashedText> texts) {
  std::size_t words = 0;
  NameTable groups;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    words += texts[at].words.size();
    if (!cases[at]->group.empty()) groups.add(cases[at]->group);
  }
  Sightings found{.groups = groups.size()};
  found.parts.resize(part_count);
  for (std::vector<Sighting>& part : found.parts) part.reserve(words / part_count);
  NameTable labels;
  std::vector<std::tuple<std::uint32_t, std::uint32_t, std::size_t>> in_order;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const std::uint32_t label = labels.add(cases[at]->label);
    found.label_shares.resize(labels.size());
    found.label_shares[label] += 1.0 / static_cast<double>(cases.size());
    in_order.emplace_back(groups.find(cases[at]->group).value_or(groups.size() + at), label, at);
  }
  if (found.groups > 0) std::ranges::sort(in_order);
  for (const auto& [unit, label, at] : in_order) {
    Sighting sighting{.unit = unit, .label = label};
    for_each_passage(texts[at], [&](std::uint64_t passage, std::size_t, std::size_t) {
      sighting.passage = passage;
      found.parts[passage % part_count].push_back(sighting);
    });
  }
  return found;
}

// Most passages occur once. Counting by slot drops nearly all of those, and no common one.
void drop_rare(std::vector<Sighting>& part) {
  std::vector<std::uint8_t> counts(std::bit_ceil(2 * part.size()));
  const auto count_of = [&](const Sighting& sighting) -> std::uint8_t& {
    return counts[sighting.passage / part_count & (counts.size() - 1)];
  };
  for (const Sighting& sighting : part) {
    if (count_of(sighting) < least_units) ++count_of(sighting);
  }
  std::erase_if(part, [&](const Sighting& sighting) { return count_of(sighting) < least_units; });
}

// Puts the sightings of each passage together, in their order and without repeats.
std::vector<Sighting> gathered(const std::vector<Sighting>& part) {
  std::unordered_map<std::uint64_t, std::size_t> next_place;
  for (const Sighting& sighting : part) ++next_place[sighting.passage];
  std::size_t place = 0;
  for (auto& entry : next_place) place += std::exchange(entry.second, place);
  std::vector<Sighting> together(part.size());
  for (const Sighting& sighting : part) together[next_place[sighting.passage]++] = sighting;
  together.erase(std::unique(together.begin(), together.end()), together.end());
  return together;
}

// The sightings of one passage, with those of a unit together.
bool is_boilerplate(std::span<const Sighting> passage, const Sightings& all) {
  if (passage.size() < least_units) return false;
  std::size_t units = 0;
  std::size_t groups = 0;
  MajorityVote vote;
  for (std::size_t at = 0; at < passage.size(); ++at) {
    vote.add(passage[at].label);
    if (at > 0 && passage[at].unit == passage[at - 1].unit) continue;
    ++units;
    if (passage[at].unit < all.groups) ++groups;
  }
  if (groups >= least_units) return true;
  const auto agreeing = std::ranges::count(passage, vote.leader, &Sighting::label);
  const double dissent = 1 - static_cast<double>(agreeing) / static_cast<double>(passage.size());
  // Where one label has most of the corpus, it has most of the boilerplate too.
  const double needed = std::min(least_dissent, (1 - all.label_shares[vote.leader]) / 2);
  return units >= least_units && dissent > 0 && dissent >= needed;
}

}  // namespace

Boilerplate::Boilerplate(const Cases& cases, std::span<const HashedText> texts) {
  Sightings all = sightings_in(cases, texts);
  for (std::vector<Sighting>& part : all.parts) {
    drop_rare(part);
    part = gathered(part);
    for (auto first = part.begin(); first != part.end();) {
      const auto last = std::find_if(
          first, part.end(), [&](const Sighting& next) { return next.passage != first->passage; });
      if (is_boilerplate({first, last}, all)) passages_.insert(first->passage);
      first = last;
    }
  }
}

std::vector<std::uint64_t> Boilerplate::own_words(const HashedText& text) const {
  if (passages_.empty()) return text.words;
  std::vector<char> covered(text.words.size());
  for_each_passage(text, [&](std::uint64_t passage, std::size_t start, std::size_t end) {
    if (passages_.contains(passage)) std::fill_n(&covered[start], end - start, 1);
  });
  std::vector<std::uint64_t> own;
  for (std::size_t at = 0; at < covered.size(); ++at) {
    if (covered[at] == 0) own.push_back(text.words[at]);
  }
  return own;
}

}  // namespace assay
