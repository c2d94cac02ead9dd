#include <fmt/core.h>

#include <algorithm>

#include "classifiers/tokenisers/characters.h"
#include "classifiers/tokenisers/subwords.h"
#include "classifiers/tokenisers/words.h"

namespace assay {
namespace {

// What tokenizer_config.json states wins.
WordRules rules_of(const Json& normaliser, const Json& config) {
  const auto stated = [&](const char* in_config, const char* in_normaliser, bool otherwise) {
    return flag_in(config, in_config, flag_in(normaliser, in_normaliser, otherwise));
  };
  const bool lower_case = stated("do_lower_case", "lowercase", true);
  return {.drop_controls = flag_in(normaliser, "clean_text", true),
          .split_ideographs = stated("tokenize_chinese_chars", "handle_chinese_chars", true),
          .strip_accents = stated("strip_accents", "strip_accents", lower_case),
          .lower_case = lower_case};
}

// Takes the longest piece that a word starts with, again and again.
class WordPiece final : public Subwords {
 public:
  WordPiece(const TokeniserFiles& read, const Pieces& pieces, std::int32_t unknown, bool lower_case)
      : pieces_(pieces),
        rules_(rules_of(member_of(read.steps, "normalizer"), read.config)),
        continuation_(text_in(read.model(), "continuing_subword_prefix")),
        longest_word_(count_in(read.model(), "max_input_chars_per_word")),
        unknown_(unknown) {
    rules_.lower_case |= lower_case;
    if (continuation_.empty()) continuation_ = "##";
    if (longest_word_ == 0) longest_word_ = 100;
  }

  std::string normalised(std::string_view text) const override {
    return normalised_for_words(text, rules_);
  }

  void add_ids(std::string_view text, bool /*is_first*/, TokenIds& ids) const override {
    split_as_bert(text, [&](std::string_view word) { add_word(word, ids); });
  }

  bool continues_a_word(std::string_view piece) const override {
    return piece.starts_with(continuation_);
  }

  std::string settings() const override {
    return fmt::format("{} {} {} {} {} {} {}", rules_.drop_controls, rules_.split_ideographs,
                       rules_.strip_accents, rules_.lower_case, continuation_, longest_word_,
                       unknown_);
  }

 private:
  void add_word(std::string_view word, TokenIds& ids) const {
    const std::size_t before = ids.size();
    bool is_known = std::ranges::count_if(word, starts_a_character) <= longest_word_;
    std::string piece;
    while (is_known && !word.empty()) {
      piece = ids.size() > before ? continuation_ : "";
      const std::size_t mark = piece.size();
      piece += word.substr(0, pieces_.longest());
      std::optional<std::int32_t> id;
      while (piece.size() > mark && !(id = pieces_.find(piece))) piece.pop_back();
      is_known = id.has_value();
      if (id) ids.push_back(*id);
      word.remove_prefix(piece.size() - mark);
    }
    if (is_known) return;
    ids.resize(before);
    ids.push_back(unknown_);
  }

  const Pieces& pieces_;
  WordRules rules_;
  std::string continuation_;
  std::int64_t longest_word_;  // In characters. A longer one is unknown.
  std::int32_t unknown_;
};

}  // namespace

std::unique_ptr<Subwords> word_piece(const TokeniserFiles& read, const Pieces& pieces,
                                     std::int32_t unknown, bool lower_case) {
  for (const auto& [stage, usual] :
       {std::pair{"normalizer", "BertNormalizer"}, {"pre_tokenizer", "BertPreTokenizer"}}) {
    if (text_in(member_of(read.steps, stage), "type") != usual) {
      throw read.files.unsupported(fmt::format("its tokeniser's {} is not {}", stage, usual));
    }
  }
  return std::make_unique<WordPiece>(read, pieces, unknown, lower_case);
}

}  // namespace assay
