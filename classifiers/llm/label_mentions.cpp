#include "classifiers/llm/label_mentions.h"

#include <re2/re2.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "corpus/tools/wording.h"
#include "support/random.h"
#include "support/text/text.h"

namespace assay {
namespace {

// Each word between spaces, so that "Card_Lost" is found in "(card lost)".
std::string spaced_words(std::string_view text) {
  std::string folded = fold_case(text);
  std::ranges::replace(folded, '_', ' ');
  std::string words = " ";
  for_each_word(folded, [&](std::string_view word) { words.append(word) += ' '; });
  return words;
}

}  // namespace

std::vector<std::string> unmentioned_labels(std::string_view prompt, const Task& task) {
  const std::string words = spaced_words(prompt);
  const auto is_there = [&](const std::string& name) {
    return words.find(spaced_words(name)) != words.npos;
  };
  std::vector<std::string> missing;
  for (const Label& label : task.labels) {
    const auto stands_for_it = [&](const auto& other) {
      return other.second == label.name && is_there(other.first);
    };
    if (!is_there(label.name) && std::ranges::none_of(task.other_names, stands_for_it))
      missing.push_back(label.name);
  }
  return task.labels.size() - missing.size() < 2 ? std::vector<std::string>() : missing;
}

std::optional<std::string> with_label_lines_shuffled(std::string_view prompt, const Task& task,
                                                     std::uint64_t seed) {
  static const RE2 item(R"((\s*(?:[-*•]|\d+[.)])?\s*)(.*))");
  std::vector<std::string> names;
  for (const Label& label : task.labels) names.push_back(spaced_words(label.name));
  std::vector<std::string> lines;
  std::vector<std::pair<std::size_t, std::string>> listed;
  for (const std::string_view line : split(prompt, '\n')) {
    std::string mark;
    std::string rest;
    RE2::FullMatch(std::string(line), item, &mark, &rest);
    const std::string words = spaced_words(rest);
    const bool is_listed = std::ranges::any_of(
        names, [&](const std::string& name) { return words.starts_with(name); });
    if (is_listed) listed.emplace_back(lines.size(), rest);
    lines.emplace_back(is_listed ? mark : line);
  }
  if (listed.size() < 2) return std::nullopt;
  for (std::size_t at = 0; const std::size_t other : other_order(listed.size(), seed))
    lines[listed[at++].first] += listed[other].second;
  return join(lines, "\n");
}

std::vector<std::size_t> other_order(std::size_t count, std::uint64_t seed) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  Random random(seed);
  while (count > 1 && std::ranges::is_sorted(order)) random.shuffle(order);
  return order;
}

}  // namespace assay
