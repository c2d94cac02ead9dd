#include "classifiers/tokenisers/words.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "classifiers/tokenisers/characters.h"

namespace assay {
namespace {

using Character = utf8proc_int32_t;

struct Range {
  Character first;
  Character last;
};

bool within(std::span<const Range> ranges, Character c) {
  const auto found = std::ranges::lower_bound(ranges, c, {}, &Range::last);
  return found != ranges.end() && found->first <= c;
}

// The reference's list, which starts Extension E at 2B920 and not at Unicode's 2B820.
constexpr auto ideographs = std::to_array<Range>({{0x3400, 0x4DBF},
                                                  {0x4E00, 0x9FFF},
                                                  {0xF900, 0xFAFF},
                                                  {0x20000, 0x2A6DF},
                                                  {0x2A700, 0x2B81F},
                                                  {0x2B920, 0x2CEAF},
                                                  {0x2F800, 0x2FA1F}});

// Marks, punctuation and format characters that the reference's older tables take for letters.
constexpr auto newer_than_the_reference = std::to_array<Range>(
    {{0x61D, 0x61D},     {0x7FD, 0x7FD},     {0x890, 0x891},     {0x898, 0x89F},
     {0x8CA, 0x8E2},     {0x9FD, 0x9FE},     {0xA76, 0xA76},     {0xAFA, 0xAFF},
     {0xB55, 0xB55},     {0xC04, 0xC04},     {0xC3C, 0xC3C},     {0xC77, 0xC77},
     {0xC84, 0xC84},     {0xD00, 0xD00},     {0xD3B, 0xD3C},     {0xD81, 0xD81},
     {0xEBA, 0xEBA},     {0xECE, 0xECE},     {0x180F, 0x180F},   {0x1885, 0x1886},
     {0x1ABF, 0x1ACE},   {0x1B7D, 0x1B7E},   {0x1DF6, 0x1DFB},   {0x2E43, 0x2E4F},
     {0x2E52, 0x2E5D},   {0xA82C, 0xA82C},   {0xA8C5, 0xA8C5},   {0xA8FF, 0xA8FF},
     {0xA9BD, 0xA9BD},   {0x10D24, 0x10D27}, {0x10EAB, 0x10EAD}, {0x10EFD, 0x10EFF},
     {0x10F46, 0x10F50}, {0x10F55, 0x10F59}, {0x10F82, 0x10F89}, {0x11070, 0x11070},
     {0x11073, 0x11074}, {0x110C2, 0x110C2}, {0x110CD, 0x110CD}, {0x111CF, 0x111CF},
     {0x1123E, 0x1123E}, {0x11241, 0x11241}, {0x1133B, 0x1133B}, {0x11438, 0x1143F},
     {0x11442, 0x11444}, {0x11446, 0x11446}, {0x1144B, 0x1144F}, {0x1145A, 0x1145B},
     {0x1145D, 0x1145E}, {0x11660, 0x1166C}, {0x116B9, 0x116B9}, {0x1182F, 0x11837},
     {0x11839, 0x1183B}, {0x1193B, 0x1193C}, {0x1193E, 0x1193E}, {0x11943, 0x11946},
     {0x119D4, 0x119D7}, {0x119DA, 0x119DB}, {0x119E0, 0x119E0}, {0x119E2, 0x119E2},
     {0x11A01, 0x11A0A}, {0x11A33, 0x11A38}, {0x11A3B, 0x11A47}, {0x11A51, 0x11A56},
     {0x11A59, 0x11A5B}, {0x11A8A, 0x11A96}, {0x11A98, 0x11A9C}, {0x11A9E, 0x11AA2},
     {0x11B00, 0x11B09}, {0x11C30, 0x11C36}, {0x11C38, 0x11C3D}, {0x11C3F, 0x11C3F},
     {0x11C41, 0x11C45}, {0x11C70, 0x11C71}, {0x11C92, 0x11CA7}, {0x11CAA, 0x11CB0},
     {0x11CB2, 0x11CB3}, {0x11CB5, 0x11CB6}, {0x11D31, 0x11D36}, {0x11D3A, 0x11D3A},
     {0x11D3C, 0x11D3D}, {0x11D3F, 0x11D45}, {0x11D47, 0x11D47}, {0x11D90, 0x11D91},
     {0x11D95, 0x11D95}, {0x11D97, 0x11D97}, {0x11EF3, 0x11EF4}, {0x11EF7, 0x11EF8},
     {0x11F00, 0x11F01}, {0x11F36, 0x11F3A}, {0x11F40, 0x11F40}, {0x11F42, 0x11F4F},
     {0x11FFF, 0x11FFF}, {0x12FF1, 0x12FF2}, {0x13430, 0x13440}, {0x13447, 0x13455},
     {0x16E97, 0x16E9A}, {0x16F4F, 0x16F4F}, {0x16FE2, 0x16FE2}, {0x16FE4, 0x16FE4},
     {0x1CF00, 0x1CF2D}, {0x1CF30, 0x1CF46}, {0x1E000, 0x1E006}, {0x1E008, 0x1E018},
     {0x1E01B, 0x1E021}, {0x1E023, 0x1E024}, {0x1E026, 0x1E02A}, {0x1E08F, 0x1E08F},
     {0x1E130, 0x1E136}, {0x1E2AE, 0x1E2AE}, {0x1E2EC, 0x1E2EF}, {0x1E4EC, 0x1E4EF},
     {0x1E944, 0x1E94A}, {0x1E95E, 0x1E95F}});

utf8proc_category_t category_of(Character c) {
  // These three have changed category since.
  if (c == 0x1734) return UTF8PROC_CATEGORY_MN;
  if (c == 0x166D || c == 0x111C9) return UTF8PROC_CATEGORY_PO;
  return within(newer_than_the_reference, c) ? UTF8PROC_CATEGORY_LO : utf8proc_category(c);
}

bool is_control(Character c) {
  if (c < 0x80) return (c < ' ' && c != '\t' && c != '\n' && c != '\r') || c == 0x7F;
  const utf8proc_category_t category = category_of(c);
  return c == replacement_character || category == UTF8PROC_CATEGORY_CC ||
         category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_CO;
}

bool is_punctuation(Character c) {
  if (c < 0x80) return c > ' ' && c < 0x7F && std::isalnum(c) == 0;
  const utf8proc_category_t category = category_of(c);
  return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}

int combining_class(Character c) {
  return c < 0x80 ? 0 : utf8proc_get_property(c)->combining_class;
}

// Each step hands a character on to the next: clean, decompose, order, fold.
class WordNormaliser {
 public:
  explicit WordNormaliser(const WordRules& rules) : rules_(rules) {}

  void clean(Character c) {
    if (rules_.drop_controls && is_control(c)) return;
    const bool stands_alone = c >= 0x80 && rules_.split_ideographs && within(ideographs, c);
    if (stands_alone) order(' ');
    decompose(rules_.drop_controls && is_white(c) ? ' ' : c);
    if (stands_alone) order(' ');
  }

  std::string finish() {
    order(' ');
    text_.pop_back();
    return std::move(text_);
  }

 private:
  void decompose(Character c) {
    if (!rules_.strip_accents) {
      fold(c);
    } else if (c < 0x80) {
      order(c);
    } else {
      std::array<Character, 8> parts{};
      const auto count =
          utf8proc_decompose_char(c, parts.data(), parts.size(), UTF8PROC_DECOMPOSE, nullptr);
      for (const Character part : std::span(parts).first(count)) order(part);
    }
  }

  // Drops accents, and puts the other combining marks in Unicode's canonical order.
  void order(Character c) {
    const bool is_accent = c >= 0x80 && category_of(c) == UTF8PROC_CATEGORY_MN;
    if (combining_class(c) != 0) {
      if (!is_accent) marks_.push_back(c);
      return;
    }
    if (!marks_.empty()) {
      std::ranges::stable_sort(marks_, {}, combining_class);
      for (const Character mark : marks_) fold(mark);
      marks_.clear();
    }
    if (!is_accent) fold(c);
  }

  void fold(Character c) {
    constexpr Character dotted_capital_i = 0x130;  // The one letter whose lower case is two.
    append_character(text_, rules_.lower_case ? utf8proc_tolower(c) : c);
    if (rules_.lower_case && c == dotted_capital_i) append_character(text_, 0x307);
  }

  const WordRules& rules_;
  std::vector<Character> marks_;
  std::string text_;
};

}  // namespace

std::string normalised_for_words(std::string_view text, const WordRules& rules) {
  WordNormaliser normaliser(rules);
  while (!text.empty()) {
    const auto [character, bytes] = first_character(text);
    normaliser.clean(character);
    text.remove_prefix(bytes);
  }
  return normaliser.finish();
}

void split_as_bert(std::string_view text, const std::function<void(std::string_view word)>& take) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto [character, bytes] = first_character(text.substr(at));
    if (const bool is_mark = is_punctuation(character); is_mark || is_white(character)) {
      if (at > start) take(text.substr(start, at - start));
      if (is_mark) take(text.substr(at, bytes));
      start = at + bytes;
    }
    at += bytes;
  }
  if (start < text.size()) take(text.substr(start));
}

}  // namespace assay
