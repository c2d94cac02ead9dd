#include "classifiers/encoder/tokeniser.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/hash.h"

namespace assay {
namespace {

bool starts_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

Tokeniser::Tokeniser(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {
  for (std::size_t id = 0; id < vocabulary_.pieces.size(); ++id) {
    const std::string& piece = vocabulary_.pieces[id];
    const std::uint32_t number = pieces_.add(piece);
    piece_ids_.resize(pieces_.size());
    piece_ids_[number] = static_cast<std::int32_t>(id);
    longest_piece_ = std::max(longest_piece_, piece.size());
  }
  std::erase_if(vocabulary_.whole_tokens, [](const auto& token) { return token.text.empty(); });
  std::ranges::sort(vocabulary_.whole_tokens, [](const WholeToken& a, const WholeToken& b) {
    return std::pair(b.text.size(), a.id) < std::pair(a.text.size(), b.id);
  });
  for (const WholeToken& token : vocabulary_.whole_tokens) {
    starts_a_whole_token_.set(static_cast<unsigned char>(token.text.front()));
  }
}

const WholeToken* Tokeniser::whole_token_at(std::string_view rest) const {
  if (!starts_a_whole_token_[static_cast<unsigned char>(rest.front())]) return nullptr;
  for (const WholeToken& token : vocabulary_.whole_tokens) {
    if (rest.starts_with(token.text)) return &token;
  }
  return nullptr;
}

void Tokeniser::add_word(std::string_view word, TokenIds& ids) const {
  const std::size_t before = ids.size();
  const auto characters = static_cast<std::size_t>(std::ranges::count_if(word, starts_a_character));
  bool is_known = characters <= vocabulary_.longest_word;
  std::string piece;
  while (is_known && !word.empty()) {
    piece = ids.size() > before ? vocabulary_.continuation : "";
    const std::size_t mark = piece.size();
    piece += word.substr(0, longest_piece_);
    std::optional<std::uint32_t> number;
    while (piece.size() > mark && !(number = pieces_.find(piece))) piece.pop_back();
    is_known = number.has_value();
    if (number) ids.push_back(piece_ids_[*number]);
    word.remove_prefix(piece.size() - mark);
  }
  if (is_known) return;
  ids.resize(before);
  ids.push_back(vocabulary_.unknown);
}

TokenIds Tokeniser::encode(std::string_view text) const {
  TokenIds ids;
  const auto add_words = [&](std::string_view part) {
    for_each_word(part, vocabulary_.rules, [&](std::string_view word) { add_word(word, ids); });
  };
  for (std::size_t at = 0; at < text.size();) {
    if (const WholeToken* token = whole_token_at(text.substr(at))) {
      add_words(text.substr(0, at));
      ids.push_back(token->id);
      text.remove_prefix(at + token->text.size());
      at = 0;
    } else {
      ++at;
    }
  }
  add_words(text);
  return ids;
}

bool Tokeniser::continues_a_word(std::int32_t id) const {
  return vocabulary_.pieces[id].starts_with(vocabulary_.continuation);
}

std::string Tokeniser::digest() const {
  Sha256 digest;
  for (const std::string& piece : vocabulary_.pieces) digest.add_field(piece);
  for (const WholeToken& token : vocabulary_.whole_tokens) digest.add_field(token.text);
  const WordRules& rules = vocabulary_.rules;
  digest.add(fmt::format("{} {} {} {} {} {} {} {} {}", rules.drop_controls, rules.split_ideographs,
                         rules.strip_accents, rules.lower_case, vocabulary_.continuation,
                         vocabulary_.longest_word, vocabulary_.unknown, vocabulary_.opening,
                         vocabulary_.closing));
  return digest.finish();
}

}  // namespace assay
