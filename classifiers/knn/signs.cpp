#include "classifiers/knn/signs.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "support/numerics/row_view.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t stem_bytes = 6;
constexpr float unrelated = 0.25F;  // The cosine of sentences that have nothing in common.
constexpr double doubt = 3;         // Keeps a sign of one common word from counting in full.

// The starts of a line's words, which also end where a capital follows a small letter.
std::set<std::string> stems_of(std::string_view line) {
  std::set<std::string> stems;
  std::string word;
  const auto end_word = [&] {
    if (!word.empty()) stems.emplace(utf8_prefix(fold_case(word), stem_bytes));
    word.clear();
  };
  for (const char c : line) {
    const auto byte = static_cast<unsigned char>(c);
    const bool inside = byte >= 0x80 || std::isalnum(byte) != 0;
    const bool after_small = !word.empty() && word.back() >= 'a' && word.back() <= 'z';
    if (!inside || (after_small && c >= 'A' && c <= 'Z')) end_word();
    if (inside) word += c;
  }
  end_word();
  return stems;
}

// A number is the point of a sign that has one: exit code 1 is nothing like exit code 137.
bool has_numbers_of(std::string_view sign, std::string_view line) {
  const auto is_number = [](const std::string& stem) {
    return stem.size() > 1 && stem.find_first_not_of("0123456789") == std::string::npos;
  };
  if (sign.find_first_of("0123456789") == std::string_view::npos) return true;
  std::set<std::string> numbers = stems_of(sign);
  std::erase_if(numbers, std::not_fn(is_number));
  const std::set<std::string> held = stems_of(line);
  return numbers.empty() ||
         std::ranges::any_of(numbers, [&](const auto& one) { return held.contains(one); });
}

// Finds how much of each sign a line holds. A word that few signs have weighs more.
class Wording {
 public:
  explicit Wording(std::span<const std::string> signs) : totals_(signs.size(), doubt) {
    for (std::size_t sign = 0; sign < signs.size(); ++sign) {
      for (const std::string& stem : stems_of(signs[sign])) holders_[stem].push_back(sign);
    }
    for (const auto& [stem, holders] : holders_) {
      for (const std::size_t sign : holders) totals_[sign] += weight(holders);
    }
  }

  std::map<std::size_t, double> shares_in(std::string_view line) const {
    std::map<std::size_t, double> shares;
    for (const std::string& stem : stems_of(line)) {
      const auto found = holders_.find(stem);
      if (found == holders_.end()) continue;
      for (const std::size_t sign : found->second) {
        shares[sign] += weight(found->second) / totals_[sign];
      }
    }
    return shares;
  }

 private:
  // As if there were at least a hundred signs, so that a task with a few still matches firmly.
  double weight(const std::vector<std::size_t>& holders) const {
    return std::log(std::max<double>(100, totals_.size()) / static_cast<double>(holders.size()));
  }

  std::vector<double> totals_;
  std::map<std::string, std::vector<std::size_t>> holders_;
};

void offer(SignMatch& match, float SignMatch::* kind, float value, std::string_view line,
           std::string_view sign) {
  if (match.is_fallback || value <= match.*kind || !has_numbers_of(sign, line)) return;
  if (value > std::max(match.meaning, match.wording)) {
    match.line = line;
    match.sign = sign;
  }
  match.*kind = value;
}

// A line speaks only for the label of its nearest sign, so the fallbacks' signs absorb the lines
// that any failure prints.
void add_meaning(const Signs& signs, std::string_view line, RowView vector, SignMatches& matches) {
  std::size_t nearest = 0;
  double best = -1;
  for (std::size_t sign = 0; sign < signs.texts.size(); ++sign) {
    if (const double cosine = vector.dot(signs.vectors[sign]); cosine > best) {
      best = cosine;
      nearest = sign;
    }
  }
  offer(matches[signs.labels[nearest]], &SignMatch::meaning, static_cast<float>(best) - unrelated,
        line, signs.texts[nearest]);
}

}  // namespace

Signs gather_signs(const Task& task, std::span<const std::string> labels, Embedder* embedder) {
  Signs signs;
  for (std::uint32_t at = 0; at < labels.size(); ++at) {
    const Label* label = task.find_label(labels[at]);
    if (label == nullptr || label->signs.empty() || label->name == task.abstain) {
      signs.fallbacks.push_back(at);
    }
    if (label == nullptr) continue;
    signs.texts.insert(signs.texts.end(), label->signs.begin(), label->signs.end());
    signs.labels.resize(signs.texts.size(), at);
  }
  if (signs.texts.empty()) return {};
  if (embedder != nullptr) {
    signs.vectors =
        embedder->embed(std::vector<std::string_view>(signs.texts.begin(), signs.texts.end()));
  }
  return signs;
}

std::vector<SignMatches> match_signs(const Signs& signs, std::size_t label_count,
                                     std::span<const std::string_view> texts,
                                     const TextViews& views, Embedder* embedder,
                                     std::size_t threads) {
  if (signs.texts.empty()) return {};
  SignMatches none(label_count);
  for (const std::uint32_t label : signs.fallbacks) none[label].is_fallback = true;
  std::vector<SignMatches> matches(texts.size(), none);
  std::vector<std::vector<TextViews::KeyLine>> key_lines(texts.size());
  const Wording wording(signs.texts);
  parallel_for(texts.size(), threads, [&](std::size_t at) {
    key_lines[at] = views.key_lines(texts[at], embedder != nullptr);
    for (const TextViews::KeyLine& line : key_lines[at]) {
      for (const auto& [sign, share] : wording.shares_in(line.text)) {
        offer(matches[at][signs.labels[sign]], &SignMatch::wording,
              static_cast<float>(share * share), line.text, signs.texts[sign]);
      }
    }
    std::erase_if(key_lines[at], [](const TextViews::KeyLine& line) { return !line.to_embed; });
  });
  if (embedder == nullptr) return matches;

  std::map<std::string_view, std::size_t> rows;
  std::vector<std::string_view> distinct;
  for (const auto& lines : key_lines) {
    for (const TextViews::KeyLine& line : lines) {
      if (rows.emplace(*line.to_embed, distinct.size()).second)
        distinct.emplace_back(*line.to_embed);
    }
  }
  const Vectors vectors = embedder->embed(distinct);
  parallel_for(texts.size(), threads, [&](std::size_t at) {
    for (const auto& [line, to_embed] : key_lines[at])
      add_meaning(signs, line, vectors[rows.at(*to_embed)], matches[at]);
  });
  return matches;
}

}  // namespace assay
