#include "classifiers/encoder/read_vocabulary.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <array>

#include "support/io/byte_source.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_pieces = 4'000'000;

Error damaged(const Path& file, std::string_view reason) {
  return {Place{file.string()},
          fmt::format("the tokeniser is damaged: {}", reason),
          {"copy or download the file again"}};
}

void set_piece(Vocabulary& vocabulary, std::size_t id, std::string_view text, const Path& file) {
  if (id >= most_pieces) throw damaged(file, fmt::format("it has the id {}", id));
  if (id >= vocabulary.pieces.size()) vocabulary.pieces.resize(id + 1);
  vocabulary.pieces[id] = text;
}

// Returns all of the file but its pieces, which are too many for a `Json`.
Json read_tokenizer_json(const ModelFiles& files, Vocabulary& vocabulary) {
  const Path file = files.path("tokenizer.json");
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::object root = parser.parse(read_text(file));
    const auto small = [&](simdjson::dom::element part) {
      return parse_json(simdjson::minify(part), {file.string()});
    };
    Json rest = Json::object();
    for (const auto [key, value] : root) {
      if (key != "model") rest[std::string(key)] = small(value);
    }
    const simdjson::dom::object model = root["model"];
    for (const auto [key, value] : model) {
      if (key != "vocab" && key != "merges") rest["model"][std::string(key)] = small(value);
    }
    const std::string type = text_in(rest["model"], "type");
    if (type != "WordPiece" && !rest["model"].contains("max_input_chars_per_word")) {
      throw files.unsupported(
          fmt::format("its tokeniser is {}, not WordPiece", type.empty() ? "another" : type));
    }
    const simdjson::dom::object pieces = model["vocab"];
    for (const auto [piece, id] : pieces) set_piece(vocabulary, std::uint64_t(id), piece, file);
    return rest;
  } catch (const simdjson::simdjson_error& fault) {
    throw damaged(file, fault.what());
  }
}

void read_vocab_txt(const ModelFiles& files, Vocabulary& vocabulary) {
  const std::string lines = read_text(files.path("vocab.txt"));
  for (const std::string_view line : split(lines, '\n')) vocabulary.pieces.emplace_back(line);
  if (vocabulary.pieces.back().empty()) vocabulary.pieces.pop_back();
}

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

void add_token(const ModelFiles& files, const Json& token, std::size_t id, Vocabulary& vocabulary) {
  const std::string text = text_in(token, "content");
  const bool is_special = flag_in(token, "special", false);
  if (!is_special && (flag_in(token, "normalized", true) || flag_in(token, "single_word", false))) {
    throw files.unsupported(fmt::format("its tokeniser has added words, such as \"{}\"", text));
  }
  set_piece(vocabulary, id, text, files.folder);
  if (std::ranges::count(vocabulary.whole_tokens, text, &WholeToken::text) == 0) {
    vocabulary.whole_tokens.push_back({text, static_cast<std::int32_t>(id)});
  }
}

void add_special_tokens(const ModelFiles& files, const Json& config, Vocabulary& vocabulary) {
  const auto add = [&](const char* key, const char* usual, bool is_needed) {
    std::string text = text_in(config, key) + text_in(member_of(config, key), "content");
    if (text.empty()) text = usual;
    const auto id = std::ranges::find(vocabulary.pieces, text) - vocabulary.pieces.begin();
    if (id < std::ssize(vocabulary.pieces)) {
      add_token(files, {{"content", text}, {"special", true}}, id, vocabulary);
    } else if (is_needed) {
      throw damaged(files.folder, fmt::format("its vocabulary lacks {}", text));
    }
    return static_cast<std::int32_t>(id);
  };
  vocabulary.unknown = add("unk_token", "[UNK]", true);
  vocabulary.opening = add("cls_token", "[CLS]", true);
  vocabulary.closing = add("sep_token", "[SEP]", true);
  add("pad_token", "[PAD]", false);
  add("mask_token", "[MASK]", false);
}

void refuse_other_steps(const ModelFiles& files, const Json& tokenizer) {
  constexpr std::array steps{std::pair{"normalizer", "BertNormalizer"},
                             std::pair{"pre_tokenizer", "BertPreTokenizer"}};
  for (const auto& [step, usual] : steps) {
    if (text_in(member_of(tokenizer, step), "type") != usual) {
      throw files.unsupported(fmt::format("its tokeniser's {} is not {}", step, usual));
    }
  }
}

}  // namespace

Vocabulary read_vocabulary(const ModelFiles& files) {
  const Json config = files.json("tokenizer_config.json");
  Vocabulary vocabulary;
  Json tokenizer;
  if (files.has("tokenizer.json")) {
    tokenizer = read_tokenizer_json(files, vocabulary);
    refuse_other_steps(files, tokenizer);
    const Json& model = tokenizer.at("model");
    if (const std::string mark = text_in(model, "continuing_subword_prefix"); !mark.empty()) {
      vocabulary.continuation = mark;
    }
    if (const auto most = count_in(model, "max_input_chars_per_word"))
      vocabulary.longest_word = most;
    for (const Json& token : member_of(tokenizer, "added_tokens")) {
      add_token(files, token, count_in(token, "id"), vocabulary);
    }
  } else {
    const std::string type = text_in(config, "tokenizer_class");
    if (!type.empty() && !type.starts_with("BertTokenizer")) {
      throw files.unsupported(fmt::format("its tokeniser is {}, not BERT's WordPiece", type));
    }
    read_vocab_txt(files, vocabulary);
    for (const auto& [id, token] : member_of(config, "added_tokens_decoder").items()) {
      const double number = std::clamp(parse_number(id).value_or(0), 0.0, double{most_pieces});
      add_token(files, token, static_cast<std::size_t>(number), vocabulary);
    }
  }
  vocabulary.rules = rules_of(member_of(tokenizer, "normalizer"), config);
  add_special_tokens(files, config, vocabulary);
  return vocabulary;
}

}  // namespace assay
