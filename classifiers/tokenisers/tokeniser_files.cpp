#include "classifiers/tokenisers/tokeniser_files.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>

#include "support/io/byte_source.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_pieces = 4'000'000;
constexpr std::size_t longest_piece = 1024;

using Element = simdjson::dom::element;

void read_pieces(Element vocab, TokeniserFiles& read) {
  if (vocab.is_object()) {
    const simdjson::dom::object pieces = vocab;
    for (const auto [piece, id] : pieces) read.set_piece(id, piece);
    return;
  }
  for (const Element entry : simdjson::dom::array(vocab)) {
    read.set_piece(read.pieces.size(), entry.at(0));
    read.scores.push_back(entry.at(1));
  }
}

void add_merge(std::string_view pair, TokeniserFiles& read) {
  const std::size_t space = pair.find(' ');
  if (space == pair.npos)
    throw read.damaged(fmt::format("merge {} is no pair", read.merges.size()));
  read.merges.emplace_back(pair.substr(0, space), pair.substr(space + 1));
}

void read_tokenizer_json(Element root, TokeniserFiles& read) {
  const auto small = [&](Element part) {
    return parse_json(simdjson::minify(part), {read.file.string()});
  };
  for (const auto [key, value] : simdjson::dom::object(root)) {
    if (key != "model") read.steps[std::string(key)] = small(value);
  }
  const simdjson::dom::object model = root["model"];
  read_pieces(model["vocab"], read);
  // Older files do not say.
  read.steps["model"]["type"] = !read.scores.empty()       ? "Unigram"
                                : !model["merges"].error() ? "BPE"
                                                           : "WordPiece";
  for (const auto [key, value] : model) {
    if (key == "merges") {
      for (const Element merge : simdjson::dom::array(value)) {
        if (merge.is_string()) {
          add_merge(merge, read);
        } else {
          read.merges.emplace_back(std::string_view(merge.at(0)), std::string_view(merge.at(1)));
        }
      }
    } else if (key != "vocab") {
      read.steps["model"][std::string(key)] = small(value);
    }
  }
}

void parse_large(TokeniserFiles& read, void (*take)(Element, TokeniserFiles&)) {
  try {
    simdjson::dom::parser parser;
    take(parser.parse(read_text(read.file)), read);
  } catch (const simdjson::simdjson_error& fault) {
    throw read.damaged(fault.what());
  }
}

void for_each_line(const Path& file, const std::function<void(std::string_view)>& take) {
  const std::string text = read_text(file);
  std::vector<std::string_view> lines = split(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  std::ranges::for_each(lines, take);
}

// The files that came before tokenizer.json leave the steps to a class of transformers.
void require_class(const TokeniserFiles& read, std::vector<std::string_view> known) {
  std::string type = text_in(read.config, "tokenizer_class");
  if (type.ends_with("Fast")) type.resize(type.size() - 4);
  if (type.empty() || std::ranges::count(known, type) > 0) return;
  throw read.files.unsupported(fmt::format("its tokeniser is {}, with no tokenizer.json", type));
}

void read_vocab_txt(TokeniserFiles& read) {
  require_class(read, {"BertTokenizer", "DistilBertTokenizer", "MPNetTokenizer"});
  for_each_line(read.file,
                [&](std::string_view line) { read.set_piece(read.pieces.size(), line); });
  read.steps = {{"model", {{"type", "WordPiece"}}},
                {"normalizer", {{"type", "BertNormalizer"}}},
                {"pre_tokenizer", {{"type", "BertPreTokenizer"}}}};
}

void read_vocab_json(TokeniserFiles& read) {
  require_class(read, {"RobertaTokenizer"});
  parse_large(read, read_pieces);
  for_each_line(read.files.path("merges.txt"), [&](std::string_view line) {
    if (!line.starts_with("#version")) add_merge(line, read);
  });
  read.steps = {{"model", {{"type", "BPE"}}}, {"pre_tokenizer", {{"type", "ByteLevel"}}}};
}

}  // namespace

std::vector<Json> TokeniserFiles::steps_of(const char* stage) const {
  const Json& step = member_of(steps, stage);
  if (step.is_null()) return {};
  if (text_in(step, "type") != "Sequence") return std::vector(1, step);
  for (const Json& member : step) {
    if (member.is_array()) return {member.begin(), member.end()};
  }
  throw damaged(fmt::format("its {} is an empty Sequence", stage));
}

void TokeniserFiles::set_piece(std::uint64_t id, std::string_view text) {
  if (id >= most_pieces) throw damaged(fmt::format("it has the id {}", id));
  if (text.size() > longest_piece) throw damaged(fmt::format("piece {} is too long", id));
  if (id >= pieces.size()) pieces.resize(id + 1);
  pieces[id] = text;
}

Error TokeniserFiles::damaged(std::string_view reason) const {
  return {Place{file.string()},
          fmt::format("the tokeniser is damaged: {}", reason),
          {"copy or download the file again"}};
}

Error TokeniserFiles::unknown_step(const Json& step) const {
  return files.unsupported(fmt::format("its {} tokeniser has the step {}", text_in(model(), "type"),
                                       text_in(step, "type")));
}

TokeniserFiles read_tokeniser_files(const ModelFiles& files) {
  TokeniserFiles read{.files = files, .config = files.json("tokenizer_config.json")};
  if (files.has("tokenizer.json")) {
    read.file = files.path("tokenizer.json");
    parse_large(read, read_tokenizer_json);
    return read;
  }
  const bool is_word_piece = files.has("vocab.txt");
  if (!is_word_piece && !files.has("vocab.json")) {
    throw Error(fmt::format("{} has no tokenizer.json", files.name),
                {"save the tokeniser that it was trained with beside it: in Python, "
                 "AutoTokenizer.from_pretrained(BASE_MODEL).save_pretrained(FOLDER)"});
  }
  read.file = files.path(is_word_piece ? "vocab.txt" : "vocab.json");
  (is_word_piece ? read_vocab_txt : read_vocab_json)(read);
  for (const auto& [id, token] : member_of(read.config, "added_tokens_decoder").items()) {
    if (!token.is_object()) throw read.damaged("one of its added tokens is no object");
    const double number = std::clamp(parse_number(id).value_or(0), 0.0, double{most_pieces});
    read.steps["added_tokens"].emplace_back(token)["id"] = static_cast<std::size_t>(number);
  }
  // Else there is no room for added tokens, and no need to ask the hub for their files.
  const bool has_room =
      count_in(files.json("config.json"), "vocab_size") != std::ssize(read.pieces);
  if (!has_room || read.steps.contains("added_tokens")) return read;
  const Json added = files.json("added_tokens.json");
  const Json specials =
      member_of(files.json("special_tokens_map.json"), "additional_special_tokens");
  for (const auto& [text, id] : added.items()) {
    if (!id.is_number_unsigned()) throw read.damaged("added_tokens.json has a token with no id");
    const bool is_special = std::ranges::count(specials, Json(text)) > 0;
    read.steps["added_tokens"].push_back({{"content", text}, {"id", id}, {"special", is_special}});
  }
  return read;
}

}  // namespace assay
