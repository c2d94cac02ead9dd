#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <queue>
#include <unordered_map>

#include "classifiers/tokenisers/characters.h"
#include "classifiers/tokenisers/subwords.h"
#include "support/hash.h"

namespace assay {
namespace {

constexpr std::int32_t no_piece = -1;

// GPT-2's words. Its look-ahead, which RE2 lacks, is in `first_word`.
constexpr const char* word_pattern =
    R"('(?:s|t|re|ve|m|ll|d)| ?\pL+| ?\pN+| ?[^\t-\r\x85\pZ\pL\pN]+|[\t-\r\x85\pZ]+)";

// Pieces spell a byte that prints as itself, and the others in turn from U+0100.
std::array<std::string, 256> spelled_bytes() {
  std::array<std::string, 256> spelled;
  std::int32_t next = 0x100;
  for (std::int32_t byte = 0; byte < 256; ++byte) {
    const bool prints = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    append_character(spelled.at(byte), prints ? byte : next++);
  }
  return spelled;
}

// Starts from a word's bytes, and joins neighbours in the order in which training did.
class BytePairs final : public Subwords {
 public:
  BytePairs(const TokeniserFiles& read, const Pieces& pieces, bool adds_space)
      : adds_space_(adds_space) {
    const std::string unknown = text_in(read.model(), "unk_token");
    const std::array<std::string, 256> spelled = spelled_bytes();
    space_ = spelled[' '];
    for (std::size_t byte = 0; byte < spelled.size(); ++byte) {
      const std::optional<std::int32_t> id = pieces.find(spelled.at(byte));
      byte_ids_.at(byte) =
          id.value_or(unknown.empty() ? no_piece : pieces.find(unknown).value_or(no_piece));
    }
    Sha256 digest;
    for (std::uint32_t rank = 0; const auto& [left, right] : read.merges) {
      const auto id_of = [&](const std::string& piece) {
        if (const std::optional<std::int32_t> id = pieces.find(piece)) return *id;
        throw read.damaged(fmt::format("its merges need the piece \"{}\"", piece));
      };
      merges_[key_of(id_of(left), id_of(right))] = {rank++, id_of(left + right)};
      digest.add_field(left).add_field(right);
    }
    check_merges_are_whole(read, pieces);
    settings_ = fmt::format("bpe {} {} {}", adds_space, unknown, digest.finish());
  }

  void add_ids(std::string_view text, bool /*is_first*/, TokenIds& ids) const override {
    const bool lacks_space = adds_space_ && !text.empty() && text.front() != ' ';
    const std::string spaced = lacks_space ? " " + std::string(text) : "";
    if (lacks_space) text = spaced;
    while (!text.empty()) {
      const std::string_view word = first_word(text);
      add_word(word, ids);
      text.remove_prefix(word.size());
    }
  }

  bool continues_a_word(std::string_view piece) const override {
    return !piece.starts_with(space_);
  }

  std::string settings() const override { return settings_; }

 private:
  struct Merge {
    std::uint32_t rank = 0;
    std::int32_t id = 0;
  };

  struct Symbol {
    std::int32_t id = 0;
    std::size_t before = 0;
    std::size_t after = 0;
  };

  static std::uint64_t key_of(std::uint32_t left, std::uint32_t right) {
    return std::uint64_t{left} << 32 | right;
  }

  // A merges.txt that is cut short would still parse. Each piece is a byte, a merge or added.
  static void check_merges_are_whole(const TokeniserFiles& read, const Pieces& pieces) {
    constexpr std::size_t most_unmerged = 256 + 128;
    const std::size_t added = member_of(read.steps, "added_tokens").size();
    if (pieces.size() <= read.merges.size() + added + most_unmerged) return;
    throw read.damaged(
        fmt::format("it has {} pieces and only {} merges", pieces.size(), read.merges.size()));
  }

  std::string_view first_word(std::string_view text) const {
    re2::StringPiece match;
    if (!words_.Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_START, &match, 1)) {
      return text.substr(0, 1);
    }
    const std::string_view word = text.substr(0, match.size());
    if (word.size() == text.size() || !without_white_start(word).empty()) return word;
    // White space leaves its last character to what follows.
    std::size_t last = word.size() - 1;
    while (!starts_a_character(word[last])) --last;
    return last == 0 ? word : word.substr(0, last);
  }

  void add_word(std::string_view word, TokenIds& ids) const {
    std::vector<Symbol> symbols;
    for (const unsigned char byte : word) {
      if (byte_ids_.at(byte) == no_piece) continue;
      symbols.push_back({byte_ids_.at(byte), symbols.size() - 1, symbols.size() + 1});
    }
    const auto merge_at = [&](std::size_t at) -> const Merge* {
      if (at >= symbols.size() || symbols[at].after == symbols.size()) return nullptr;
      const auto found = merges_.find(key_of(symbols[at].id, symbols[symbols[at].after].id));
      return found == merges_.end() ? nullptr : &found->second;
    };
    using Chance = std::pair<std::uint32_t, std::size_t>;  // A rank and a place.
    std::priority_queue<Chance, std::vector<Chance>, std::greater<>> chances;
    const auto offer = [&](std::size_t at) {
      if (const Merge* merge = merge_at(at)) chances.emplace(merge->rank, at);
    };
    for (std::size_t at = 0; at < symbols.size(); ++at) offer(at);
    while (!chances.empty()) {
      const auto [rank, at] = chances.top();
      chances.pop();
      const Merge* merge = merge_at(at);
      if (merge == nullptr || merge->rank != rank) continue;
      Symbol& joined = symbols[at];
      symbols[joined.after].id = no_piece;
      joined = {merge->id, joined.before, symbols[joined.after].after};
      if (joined.after < symbols.size()) symbols[joined.after].before = at;
      offer(joined.before);
      offer(at);
    }
    for (const Symbol& symbol : symbols) {
      if (symbol.id != no_piece) ids.push_back(symbol.id);
    }
  }

  RE2 words_{word_pattern};
  bool adds_space_;
  std::string space_;
  std::array<std::int32_t, 256> byte_ids_{};
  std::unordered_map<std::uint64_t, Merge> merges_;
  std::string settings_;
};

}  // namespace

std::unique_ptr<Subwords> byte_pairs(const TokeniserFiles& read, const Pieces& pieces) {
  for (const Json& step : read.steps_of("normalizer")) throw read.unknown_step(step);
  const Json& words = member_of(read.steps, "pre_tokenizer");
  const Json& model = read.model();
  if (text_in(words, "type") != "ByteLevel" || !flag_in(words, "use_regex", true) ||
      !text_in(model, "continuing_subword_prefix").empty() ||
      !text_in(model, "end_of_word_suffix").empty() || flag_in(model, "ignore_merges", false)) {
    throw read.files.unsupported("its BPE tokeniser is not RoBERTa's byte-level one");
  }
  return std::make_unique<BytePairs>(
      read, pieces,
      flag_in(read.config, "add_prefix_space", flag_in(words, "add_prefix_space", false)));
}

}  // namespace assay
