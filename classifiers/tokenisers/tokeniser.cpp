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
  for (WholeToken token : vocabulary_.whole_tokens) {
    if (token.is_normalised) token.text = vocabulary_.subwords->normalised(token.text);
    if (token.text.empty()) continue;
    Finder& finder = token.is_normalised ? normalised_ : as_written_;
    finder.at(static_cast<unsigned char>(token.text.front())).push_back(std::move(token));
  }
  for (std::vector<WholeToken>& tokens : normalised_) {
    std::ranges::stable_sort(tokens, std::greater(),
                             [](const WholeToken& token) { return token.text.size(); });
  }
}

void Tokeniser::add_tokens(std::string_view text, const Finder& finder, TokenIds& ids,
                           const std::function<void(std::string_view)>& add_rest) {
  for (std::size_t at = 0; at < text.size();) {
    const std::vector<WholeToken>& tokens = finder.at(static_cast<unsigned char>(text[at]));
    const auto token = std::ranges::find_if(
        tokens, [&](const WholeToken& one) { return text.substr(at).starts_with(one.text); });
    if (token == tokens.end()) {
      ++at;
      continue;
    }
    const std::string_view before = text.substr(0, at);
    add_rest(token->takes_space_before ? without_white_end(before) : before);
    ids.push_back(token->id);
    text.remove_prefix(at + token->text.size());
    if (token->takes_space_after) text = without_white_start(text);
    at = 0;
  }
  add_rest(text);
}

TokenIds Tokeniser::encode(std::string_view text) const {
  const Subwords& subwords = *vocabulary_.subwords;
  TokenIds ids;
  add_tokens(text, as_written_, ids, [&](std::string_view part) {
    add_tokens(subwords.normalised(part), normalised_, ids,
               [&](std::string_view rest) { subwords.add_ids(rest, ids.empty(), ids); });
  });
  return ids;
}

bool Tokeniser::continues_a_word(std::int32_t id) const {
  return vocabulary_.subwords->continues_a_word((*vocabulary_.pieces)[id]);
}

std::string Tokeniser::digest() const {
  Sha256 digest;
  const Pieces& pieces = *vocabulary_.pieces;
  for (std::size_t id = 0; id < pieces.size(); ++id) digest.add_field(pieces[id]);
  for (const WholeToken& token : vocabulary_.whole_tokens) {
    digest.add_field(token.text).add(token.is_normalised ? "normalised" : "");
  }
  digest.add(fmt::format("{} {} {}", vocabulary_.subwords->settings(), vocabulary_.opening,
                         vocabulary_.closing));
  return digest.finish();
}

}  // namespace assay
