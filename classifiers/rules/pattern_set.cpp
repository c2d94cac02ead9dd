#include "classifiers/rules/pattern_set.h"

#include <fmt/core.h>
#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "classifiers/rules/word_finder.h"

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

// The finder knows the letter cases of ASCII alone. The boxes, bullets and ticks from U+2500 to
// U+2BFF have none.
bool finder_can_look_for(std::string_view word) {
  static const RE2 plain(R"([\x00-\x7f\x{2500}-\x{2BFF}]*)");
  return is_ascii_text(word) || RE2::FullMatch(re2::StringPiece(word.data(), word.size()), plain);
}

}  // namespace

// RE2 tells which words each pattern needs. One pass finds the words of a line, and only the
// patterns that have theirs are run. One automaton for all the patterns would be simpler, but its
// states multiply with every ".*".
struct PatternSet::Engine {
  re2::FilteredRE2 filter{3};
  WordFinder words;
  std::vector<int> wordless;    // Words that the finder cannot look for count as found.
  std::vector<int> unfiltered;  // The patterns that need no word.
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
  engine_->words = WordFinder(words);
  if (!groups_.empty()) engine_->filter.AllPotentials({}, &engine_->unfiltered);
}

PatternSet::~PatternSet() = default;

std::span<const int> PatternSet::candidates(std::string_view line, Scratch& scratch) const {
  engine_->words.find(line, scratch.words);
  if (!engine_->wordless.empty() && !is_ascii_text(line)) {
    scratch.words.insert(scratch.words.end(), engine_->wordless.begin(), engine_->wordless.end());
  }
  if (scratch.words.empty()) return engine_->unfiltered;
  engine_->filter.AllPotentials(scratch.words, &scratch.patterns);
  return scratch.patterns;
}

bool PatternSet::matches(int pattern, std::string_view line) const {
  return engine_->filter.GetRE2(pattern).Match({line.data(), line.size()}, 0, line.size(),
                                               RE2::UNANCHORED, nullptr, 0);
}

}  // namespace assay
