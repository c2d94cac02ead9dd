#include "classifiers/rules/pattern_set.h"

#include <fmt/core.h>
#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "support/text/word_search.h"

namespace assay {
namespace {

RE2::Options pattern_options() {
  RE2::Options options;
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  options.set_never_capture(true);
  return options;
}

[[noreturn]] void refuse(const Pattern& pattern) {
  throw Error(pattern.place,
              fmt::format("not a valid pattern: {}", RE2(pattern.text, pattern_options()).error()),
              {"the syntax is RE2's, which has no look-around and no back-references",
               "put \\ before a sign that stands for itself, and the pattern in 'single quotes'"});
}

bool is_ascii_text(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

// The finder knows the letter cases of ASCII alone; signs such as "×" and "✓" have none.
bool finder_can_look_for(std::string word) {
  std::erase_if(word, [](char c) { return (c & 0x80) == 0; });
  if (word.empty()) return true;
  std::string least;
  std::string greatest;
  const RE2 any_case(word, pattern_options());
  return any_case.PossibleMatchRange(&least, &greatest, static_cast<int>(4 * word.size())) &&
         least == greatest;
}

}  // namespace

// RE2 tells which words each pattern needs. One pass finds the words of a line, and only the
// patterns that have theirs are run. One automaton for all the patterns would be simpler, but its
// states multiply with every ".*".
struct PatternSet::Engine {
  // Lines that differ mostly have the same few words, so RE2's answers for them are remembered.
  struct Answer {
    std::optional<std::vector<int>> words;
    std::vector<int> candidates;
  };
  using Answers = std::vector<Answer>;  // By a hash of the words.
  static constexpr std::size_t remembered_answers = 4096;

  re2::FilteredRE2 filter{WordSearch::shortest_word};
  WordSearch words;
  std::size_t word_count = 0;
  std::vector<int> wordless;  // Words that the finder cannot look for count as found.

  // A thread borrows one for a text.
  std::mutex lending;
  std::vector<Answers> spare_answers;

  Answers borrow() {
    const std::scoped_lock lock(lending);
    if (spare_answers.empty()) return Answers(remembered_answers);
    Answers answers = std::move(spare_answers.back());
    spare_answers.pop_back();
    return answers;
  }

  void give_back(Answers answers) {
    const std::scoped_lock lock(lending);
    spare_answers.push_back(std::move(answers));
  }

  std::span<const int> candidates(const std::vector<int>& found, Answers& answers) const {
    std::uint64_t hash = 0;
    for (const int word : found) hash = (hash + word + 1) * 0x9E3779B97F4A7C15U;
    Answer& answer = answers[(hash >> 40) % remembered_answers];
    if (answer.words != found) {
      answer.words = found;
      filter.AllPotentials(found, &answer.candidates);
    }
    return answer.candidates;
  }
};

PatternSet::PatternSet(const std::vector<Patterns>& groups) : engine_(std::make_unique<Engine>()) {
  const RE2::Options options = pattern_options();
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const Pattern& pattern : groups[group]) {
      int id = 0;
      if (engine_->filter.Add(pattern.text, options, &id) != RE2::NoError) refuse(pattern);
      groups_.push_back(group);
    }
  }
  std::vector<std::string> words;
  engine_->filter.Compile(&words);
  for (std::size_t word = 0; word < words.size(); ++word) {
    if (!finder_can_look_for(words[word])) engine_->wordless.push_back(static_cast<int>(word));
  }
  engine_->words = WordSearch(words);
  engine_->word_count = words.size();
}

PatternSet::~PatternSet() = default;

void PatternSet::sift(std::string_view text, const TakeLine& take) const {
  std::vector<int> words;  // Those of the line in hand.
  std::vector<bool> seen(engine_->word_count);
  Engine::Answers answers = engine_->borrow();
  std::size_t start = 0;
  std::size_t end = std::min(text.find('\n'), text.size());
  const auto end_line = [&] {
    std::string_view line = text.substr(start, end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!engine_->wordless.empty() && !is_ascii_text(line)) {
      words.insert(words.end(), engine_->wordless.begin(), engine_->wordless.end());
    }
    take(line, line.empty() ? std::span<const int>{} : engine_->candidates(words, answers));
    for (const int word : words) seen[word] = false;
    words.clear();
    start = end + 1;
    end = std::min(text.find('\n', start), text.size());
  };
  engine_->words.search(text, 0, [&](std::size_t place, int word) {
    while (place > end) end_line();
    if (!seen[word]) words.push_back(word);
    seen[word] = true;
    return false;
  });
  while (start < text.size()) end_line();
  engine_->give_back(std::move(answers));
}

bool PatternSet::matches(int pattern, std::string_view line) const {
  return engine_->filter.GetRE2(pattern).Match({line.data(), line.size()}, 0, line.size(),
                                               RE2::UNANCHORED, nullptr, 0);
}

}  // namespace assay
