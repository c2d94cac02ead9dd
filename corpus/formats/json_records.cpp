#include "corpus/formats/json_records.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "corpus/formats/json_fields.h"
#include "support/json/json.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::string_view spaces = " \t\n";
constexpr std::array<std::string_view, 7> list_keys{"cases",    "data",        "rows",    "records",
                                                    "examples", "predictions", "verdicts"};

// The size of the string, object or list that `text` starts with, or std::string_view::npos if
// `text` ends first. It only finds the end; the parser judges what lies within.
std::size_t value_size(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) {
        if (text[at] == '\n') return at + 1;
        if (text[at] == '\\') ++at;
      }
      if (at >= text.size()) return std::string_view::npos;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && depth > 0) {
      --depth;
    }
    if (depth == 0) return at + 1;
  }
  return std::string_view::npos;
}

std::string_view after_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(spaces), text.size()));
}

// Where the list of rows opens, if `text` starts with an object that wraps one.
std::optional<std::size_t> wrapped_list(std::string_view text) {
  if (!text.starts_with('{')) return std::nullopt;
  if (const std::size_t size = value_size(text);
      size != std::string_view::npos && after_spaces(text.substr(size)).starts_with('{')) {
    return std::nullopt;
  }
  for (std::size_t at = 1; at < text.size() && text[at] != '}';) {
    const std::size_t size = value_size(text.substr(at));
    if (size == std::string_view::npos) break;
    const std::string_view token = text.substr(at, size);
    at += size;
    const std::string_view colon = after_spaces(text.substr(at));
    if (!token.starts_with('"') || !colon.starts_with(':')) continue;
    const std::string key = ascii_lower(token.substr(1, size - 2));
    const std::string_view list = after_spaces(colon.substr(1));
    if (std::ranges::count(list_keys, key) == 0 || !list.starts_with('[')) continue;
    if (key == "cases" || after_spaces(list.substr(1)).starts_with('{')) {
      return text.size() - list.size();
    }
  }
  return std::nullopt;
}

// Whether rows run over several lines, as `jq` prints them, rather than the first being cut short.
bool is_indented(std::string_view text) {
  const std::size_t line_end = text.find('\n');
  return text.starts_with('{') && line_end != std::string_view::npos &&
         value_size(text) > line_end + 1 && !text.substr(line_end + 1).starts_with('{');
}

class JsonRecordReader {
 public:
  JsonRecordReader(TextCursor& text, const Limits& limits, TakeRecord take)
      : text_(text), limits_(limits), take_(std::move(take)), parser_(limits.nesting) {}

  bool holds_lines() {
    next_token();
    const std::string_view start = text_.peek(mebibyte);
    return !start.starts_with('[') && !wrapped_list(start) && !is_indented(start);
  }

  void read_lines() {
    while (next_token()) read_line();
  }

  void read_document() {
    next_token();
    const std::string_view start = text_.peek(mebibyte);
    if (start.starts_with('[')) {
      while (next_token() == '[') read_list();
    } else if (const auto list = wrapped_list(start)) {
      read_wrapped_list(*list);
    } else {
      while (next_token()) read_value();
    }
    if (next_token()) refuse("more follows the end of the list");
  }

 private:
  // Passes over white space, and the marks that joining files leaves between rows.
  std::optional<char> next_token() {
    while (true) {
      const std::string_view ahead = text_.peek(byte_order_mark.size());
      if (ahead.empty()) return std::nullopt;
      if (is_space(ahead.front())) {
        text_.skip(1, ahead.front() == '\n' ? 1 : 0);
      } else if (ahead.starts_with(byte_order_mark)) {
        text_.skip(byte_order_mark.size(), 0);
      } else {
        return ahead.front();
      }
    }
  }

  void read_line() {
    std::string_view ahead = text_.peek();
    std::size_t size = 0;
    while ((size = ahead.find('\n')) == std::string_view::npos && !text_.ended())
      ahead = text_.peek_further(ahead);
    const std::string_view row = ahead.substr(0, size);
    deliver(row);
    text_.skip(row.size(), 0);
  }

  void read_value() {
    std::string_view ahead = text_.peek();
    std::size_t size = 0;
    while ((size = value_size(ahead)) == std::string_view::npos && !text_.ended())
      ahead = text_.peek_further(ahead);
    const std::string_view row = ahead.substr(0, size);
    deliver(row);
    text_.skip(row.size());
  }

  void read_list() {
    text_.skip(1);
    while (next_token() != ']') {
      if (!next_token()) refuse("the file ends before the list does");
      read_value();
      const std::optional<char> next = next_token();
      if (next == ',') {
        text_.skip(1);
      } else if (next && next != ']') {
        refuse("a comma or \"]\" must follow each row");
      }
    }
    text_.skip(1);
  }

  // The wrapper is checked with its rows left out, and the lines where they stood kept.
  void read_wrapped_list(std::size_t offset) {
    const Place start = text_.place();
    std::string wrapper = std::string(text_.peek().substr(0, offset)) + "[]";
    text_.skip(offset);
    const std::size_t first_line = text_.place().line;
    read_list();
    wrapper.append(text_.place().line - first_line, '\n');
    std::string_view rest = text_.peek();
    while (!text_.ended()) rest = text_.peek_further(rest);
    wrapper += rest;
    text_.skip(rest.size());
    const Json others = parse_json(wrapper, start, limits_);
    for (const auto& [key, value] : others.items()) {
      if (std::ranges::count(list_keys, ascii_lower(key)) > 0 && value.is_array() &&
          !value.empty() && value.front().is_object()) {
        throw Error(start, fmt::format("\"{}\" holds a second list of rows", key),
                    {"keep all rows in one list"});
      }
    }
  }

  void deliver(std::string_view row) {
    text_.check_row_size(row.size());
    if (!row.starts_with('{')) {
      throw Error(text_.place(), "this row is not a JSON object",
                  {R"(write each row with its keys: {"text": "...", "label": "..."})"});
    }
    if (!parser_.parse(row)) {
      parse_json(row, text_.place(), limits_);  // The slower parser says where and why.
      refuse("the row cannot be read");
    }
    const auto is_filled = [](const Field& field) { return field.type != Field::Type::null; };
    if (std::ranges::any_of(parser_.fields(), is_filled)) {
      take_({text_.place().line, parser_.fields()});
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(text_.place(), "not valid JSON: " + cause);
  }

  TextCursor& text_;
  const Limits& limits_;
  TakeRecord take_;
  JsonFieldParser parser_;
};

}  // namespace

ReadPiece json_lines_reader(TextCursor& text, const Limits& limits) {
  if (!JsonRecordReader(text, limits, {}).holds_lines()) return {};
  return [&limits](const Piece& piece) {
    JsonRecordReader(piece.text, limits, piece.take).read_lines();
  };
}

void read_json_document(TextCursor& text, const Limits& limits, const TakeRecord& take) {
  JsonRecordReader(text, limits, take).read_document();
}

}  // namespace assay
