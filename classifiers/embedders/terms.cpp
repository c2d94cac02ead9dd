#include "classifiers/embedders/terms.h"

#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>

#include "support/hash.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t shortest_run = 2;
constexpr std::size_t longest_run = 5;

enum class Role { gap, letter, alone };

// Chinese and Japanese put no spaces between words.
bool is_ideograph_or_kana(char32_t c) {
  return (c >= 0x3040 && c <= 0x30FF) || (c >= 0x3400 && c <= 0x9FFF) ||
         (c >= 0xF900 && c <= 0xFAFF) || (c >= 0x20000 && c <= 0x3FFFF);
}

Role role_of(char32_t c) {
  if (c >= 'a' && c <= 'z') return Role::letter;
  if (is_ideograph_or_kana(c)) return Role::alone;
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
  // Letters, marks and numbers come first in the list of categories, then punctuation and symbols.
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) return Role::letter;
  return category <= UTF8PROC_CATEGORY_SO ? Role::alone : Role::gap;
}

// A byte that is not UTF-8 becomes a space.
template <typename Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    utf8proc_int32_t c = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                         static_cast<utf8proc_ssize_t>(text.size()), &c);
    visit(size > 0 ? static_cast<char32_t>(c) : U' ', size > 0 ? text.substr(0, size) : " ");
    text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  }
}

std::string fold(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return ascii_lower(text);
  std::string valid;
  for_each_character(text, [&](char32_t c, std::string_view bytes) {
    valid += c == 0 ? " " : c == U'\u2019' ? "'" : bytes;
  });
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(valid.c_str())), &std::free);
  return folded ? reinterpret_cast<const char*>(folded.get()) : valid;
}

constexpr std::uint64_t extend(std::uint64_t hash, std::uint64_t next) {
  return (std::rotl(hash, 23) ^ next) * 0x9E3779B97F4A7C15;
}

constexpr Term word_term(std::uint64_t hash) { return mix(hash) | 1; }
constexpr Term character_term(std::uint64_t hash) { return (mix(hash) | 2) & ~Term{1}; }

class TermCounter {
 public:
  explicit TermCounter(std::size_t bytes) : counts_(std::min<std::size_t>(bytes * 4, 4096)) {}

  void add(char32_t c) {
    const Role role = role_of(c);
    if (role != Role::letter) end_word();
    if (role != Role::gap) word_ += c;
    if (role == Role::alone) end_word();
  }

  std::vector<TermCount> finish() {
    end_word();
    // Blank texts resemble each other, and nothing else.
    if (counts_.size() == 0) ++counts_[word_term(0)];
    return counts_.entries();
  }

 private:
  void end_word() {
    if (word_.size() == 1) return;
    word_ += U' ';
    std::uint64_t word = 0;
    for (const char32_t c : word_) word = extend(word, c);
    ++counts_[word_term(word)];
    if (previous_ != 0) ++counts_[word_term(extend(mix(previous_), word))];
    previous_ = word;
    for (std::size_t start = 0; start < word_.size(); ++start) {
      std::uint64_t run = 0;
      for (std::size_t size = 1; size <= std::min(longest_run, word_.size() - start); ++size) {
        run = extend(run, word_[start + size - 1]);
        if (size >= shortest_run) ++counts_[character_term(run)];
      }
    }
    word_.resize(1);
  }

  TermTable counts_;
  std::u32string word_ = U" ";  // Spaces around a word let its runs mark its start and end.
  std::uint64_t previous_ = 0;
};

}  // namespace

TermTable::TermTable(std::size_t expected) : slots_(std::bit_ceil(2 * expected + 2)) {}

std::size_t TermTable::slot_of(Term term) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = (term >> 2) & mask;
  while (slots_[slot].term != term && slots_[slot].term != 0) slot = (slot + 1) & mask;
  return slot;
}

std::uint32_t& TermTable::operator[](Term term) {
  if (2 * size_ >= slots_.size()) {
    for (const TermCount& old : std::exchange(slots_, std::vector<TermCount>(2 * slots_.size()))) {
      if (old.term != 0) slots_[slot_of(old.term)] = old;
    }
  }
  TermCount& slot = slots_[slot_of(term)];
  if (std::exchange(slot.term, term) == 0) ++size_;
  return slot.count;
}

const std::uint32_t* TermTable::find(Term term) const {
  const TermCount& slot = slots_[slot_of(term)];
  return slot.term == 0 ? nullptr : &slot.count;
}

std::vector<TermCount> TermTable::entries() const {
  std::vector<TermCount> filled(size_ + 1);
  std::size_t next = 0;
  for (const TermCount& slot : slots_) {
    filled[next] = slot;
    next += slot.term == 0 ? 0 : 1;
  }
  filled.pop_back();
  return filled;
}

std::vector<TermCount> count_terms(std::string_view text) {
  TermCounter counter(text.size());
  const auto read = [&](std::string_view part) {
    for_each_character(fold(part), [&](char32_t c, std::string_view) { counter.add(c); });
    counter.add(U' ');
  };
  if (text.size() > max_lexical_bytes) {
    read(text.substr(0, max_lexical_bytes / 2));
    text.remove_prefix(text.size() - max_lexical_bytes / 2);
  }
  read(text);
  return counter.finish();
}

}  // namespace assay
