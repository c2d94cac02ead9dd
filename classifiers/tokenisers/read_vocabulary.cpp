#include "classifiers/tokenisers/read_vocabulary.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/tokenisers/subwords.h"

namespace assay {
namespace {

void add_whole_token(WholeToken token, Vocabulary& vocabulary) {
  if (std::ranges::count(vocabulary.whole_tokens, token.text, &WholeToken::text) == 0) {
    vocabulary.whole_tokens.push_back(std::move(token));
  }
}

void read_added_tokens(TokeniserFiles& read, Vocabulary& vocabulary) {
  for (const Json& token : member_of(read.steps, "added_tokens")) {
    const std::string text = text_in(token, "content");
    const bool is_word = !flag_in(token, "special", false);
    if (is_word && flag_in(token, "single_word", false)) {
      throw read.files.unsupported(fmt::format("its added token \"{}\" is single_word", text));
    }
    const std::int64_t id = count_in(token, "id");
    read.set_piece(id, text);
    add_whole_token(
        {text, static_cast<std::int32_t>(id), flag_in(token, "lstrip", false),
         flag_in(token, "rstrip", false), is_word && flag_in(token, "normalized", true)},
        vocabulary);
  }
}

// The special tokens and the token types of a text or a pair, in tokenizer.json's notation.
std::string template_of(const Json& processor, const char* key) {
  std::string form;
  for (const Json& part : member_of(processor, key)) {
    const Json& text = member_of(part, "Sequence");
    const Json& item = text.is_null() ? member_of(part, "SpecialToken") : text;
    form += fmt::format("{}:{} ", text_in(item, "id"), count_in(item, "type_id"));
  }
  return form;
}

// Returns the unknown token.
std::int32_t read_special_tokens(const TokeniserFiles& read, bool is_word_piece,
                                 Vocabulary& vocabulary) {
  const Pieces& pieces = *vocabulary.pieces;
  // MPNet has BERT's pieces and RoBERTa's special tokens.
  const bool is_berts = is_word_piece && pieces.find("<s>") != 0;
  const auto add = [&](const char* key, const char* usual, bool is_needed) {
    std::string text = text_in(read.config, key) + text_in(member_of(read.config, key), "content");
    if (text.empty()) text = usual;
    const std::optional<std::int32_t> id = pieces.find(text);
    if (id) add_whole_token({text, *id}, vocabulary);
    if (!id && is_needed) throw read.damaged(fmt::format("its vocabulary lacks {}", text));
    return id.value_or(0);
  };
  const std::int32_t unknown = add("unk_token", is_word_piece ? "[UNK]" : "<unk>", is_word_piece);
  vocabulary.opening = add("cls_token", is_berts ? "[CLS]" : "<s>", true);
  vocabulary.closing = add("sep_token", is_berts ? "[SEP]" : "</s>", true);
  add("pad_token", is_berts ? "[PAD]" : "<pad>", false);
  add("mask_token", is_berts ? "[MASK]" : "<mask>", false);
  return unknown;
}

// A pair is framed as BERT or as RoBERTa does it.
void read_frame(const TokeniserFiles& read, Vocabulary& vocabulary) {
  const std::string& opening = (*vocabulary.pieces)[vocabulary.opening];
  const std::string& closing = (*vocabulary.pieces)[vocabulary.closing];
  bool is_berts = opening != "<s>";
  for (const Json& step : read.steps_of("post_processor")) {
    const std::string type = text_in(step, "type");
    const std::string form = template_of(step, "pair");
    if (type == "BertProcessing" ||
        form == fmt::format("{0}:0 A:0 {1}:0 B:1 {1}:1 ", opening, closing)) {
      is_berts = true;
    } else if (type == "RobertaProcessing" ||
               form.starts_with(fmt::format("{0}:0 A:0 {1}:0 {1}:0 B:", opening, closing))) {
      is_berts = false;
    } else if (type != "ByteLevel" &&
               template_of(step, "single") != fmt::format("{}:0 A:0 {}:0 ", opening, closing)) {
      throw read.unknown_step(step);
    }
  }
  vocabulary.separators = is_berts ? 1 : 2;
  // transformers gives the model only the inputs that are listed. Its plainest class lists no
  // types.
  const Json& inputs = member_of(read.config, "model_input_names");
  vocabulary.has_second_type =
      is_berts && (inputs.is_null() ? text_in(read.config, "tokenizer_class") != "TokenizersBackend"
                                    : std::ranges::count(inputs, Json("token_type_ids")) > 0);
}

}  // namespace

Vocabulary read_vocabulary(const ModelFiles& files, bool lower_case) {
  TokeniserFiles read = read_tokeniser_files(files);
  const std::string type = text_in(read.model(), "type");
  if (type != "WordPiece" && type != "BPE" && type != "Unigram") {
    throw files.unsupported(
        fmt::format("its tokeniser is {}, not WordPiece, BPE or Unigram", type));
  }
  if (lower_case && type != "WordPiece") {
    throw files.unsupported(fmt::format("it puts texts in lower case for a {} tokeniser", type));
  }
  Vocabulary vocabulary{.cuts_the_start = text_in(read.config, "truncation_side") == "left"};
  // A tokeniser with no limit states 1e30.
  if (const Json& limit = member_of(read.config, "model_max_length"); limit.is_number_unsigned()) {
    vocabulary.max_tokens = limit.get<std::size_t>();
  }
  read_added_tokens(read, vocabulary);
  vocabulary.pieces = std::make_unique<const Pieces>(std::move(read.pieces));
  const Pieces& pieces = *vocabulary.pieces;
  const std::int32_t unknown = read_special_tokens(read, type == "WordPiece", vocabulary);
  read_frame(read, vocabulary);
  vocabulary.subwords = type == "WordPiece" ? word_piece(read, pieces, unknown, lower_case)
                        : type == "BPE"     ? byte_pairs(read, pieces)
                                            : unigram(read, pieces);
  return vocabulary;
}

}  // namespace assay
