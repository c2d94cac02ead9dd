#include "classifiers/tokenisers/tokeniser.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/tokenisers/characters.h"
#include "support/hash.h"

namespace assay {

Tokeniser::Tokeniser(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {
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

TokenIds Tokeniser::encode(std::string_view text) const {
  TokenIds ids;
  for (std::size_t at = 0; at < text.size();) {
    const WholeToken* token = whole_token_at(text.substr(at));
    if (token == nullptr) {
      ++at;
      continue;
    }
    const std::string_view before = text.substr(0, at);
    vocabulary_.subwords->add_ids(token->takes_space_before ? without_white_end(before) : before,
                                  ids.empty(), ids);
    ids.push_back(token->id);
    text.remove_prefix(at + token->text.size());
    if (token->takes_space_after) text = without_white_start(text);
    at = 0;
  }
  vocabulary_.subwords->add_ids(text, ids.empty(), ids);
  return ids;
}

bool Tokeniser::continues_a_word(std::int32_t id) const {
  return vocabulary_.subwords->continues_a_word((*vocabulary_.pieces)[id]);
}

std::string Tokeniser::digest() const {
  Sha256 digest;
  const Pieces& pieces = *vocabulary_.pieces;
  for (std::size_t id = 0; id < pieces.size(); ++id) digest.add_field(pieces[id]);
  for (const WholeToken& token : vocabulary_.whole_tokens) digest.add_field(token.text);
  digest.add(fmt::format("{} {} {}", vocabulary_.subwords->settings(), vocabulary_.opening,
                         vocabulary_.closing));
  return digest.finish();
}

}  // namespace assay
