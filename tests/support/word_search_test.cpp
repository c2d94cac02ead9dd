#include "support/text/word_search.h"

#include <gtest/gtest.h>

#include <set>

#include "support/random.h"
#include "support/text/text.h"

namespace assay {
namespace {

TEST(WordSearch, FindsWhatAPlainSearchFinds) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const auto drawn = [&](std::string_view letters, std::size_t size) {
      std::string text;
      while (text.size() < size) text += letters[random.below(letters.size())];
      return text;
    };
    std::vector<std::string> words(1 + random.below(8));
    for (std::string& word : words) word = drawn("ab{", 3 + seed % 4 + random.below(3));
    const std::string text = drawn("aAbB{[", random.below(400));
    const std::size_t from = random.below(text.size() + 1);
    std::multiset<std::pair<std::size_t, int>> expected;
    for (int word = 0; word < std::ssize(words); ++word) {
      for (std::size_t at = from; (at = ascii_lower(text).find(words[word], at)) != text.npos; ++at)
        expected.emplace(at, word);
    }
    decltype(expected) found;
    const WordSearch search(words);
    search.search(text, from, [&](std::size_t at, int word) {
      found.emplace(at, word);
      return false;
    });
    ASSERT_EQ(found, expected) << seed;
    ASSERT_EQ(search.find(text, from) == text.npos, expected.empty());
  }
}

}  // namespace
}  // namespace assay
