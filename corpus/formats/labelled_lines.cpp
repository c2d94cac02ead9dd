#include "corpus/formats/labelled_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "corpus/formats/table_layout.h"
#include "corpus/label_sets.h"

namespace assay {
namespace {

constexpr std::string_view fasttext_mark = "__label__";

// Valid until the next call.
std::optional<std::string_view> next_line(TextCursor& text) {
  std::string_view ahead = text.peek();
  while (ahead.find('\n') == ahead.npos && !text.ended()) ahead = text.peek_further(ahead);
  if (ahead.empty()) return std::nullopt;
  const std::string_view line = ahead.substr(0, ahead.find('\n'));
  text.check_row_size(line.size());
  text.skip(std::min(line.size() + 1, ahead.size()), 1);
  return line;
}

void take_case(std::string_view label, std::string_view text, std::size_t line,
               const TakeRecord& take) {
  if (trim(label).empty() && trim(text).empty()) return;
  const std::array fields{Field{"label", Field::Type::text, label},
                          Field{"text", Field::Type::text, text}};
  take({line, fields});
}

std::size_t find_fasttext_label(std::string_view line) {
  const std::size_t at = line.find(fasttext_mark);
  return at == 0 || at == line.npos || is_space(line[at - 1]) ? at : line.npos;
}

// The label may stand anywhere, and fastText's own examples put a comma after it.
void take_fasttext(std::string_view line, const Place& place, const TakeRecord& take) {
  std::vector<std::string> labels;
  std::string text;
  for (std::size_t start = 0; (start = find_fasttext_label(line)) != line.npos;) {
    const std::size_t end = std::min(line.find_first_of(" \t,", start), line.size());
    const std::size_t name = start + fasttext_mark.size();
    labels.emplace_back(line.substr(name, end - name));
    text += line.substr(0, start);
    line = trim(line.substr(end));
    if (line.starts_with(',')) line = trim(line.substr(1));
  }
  text += line;
  take_case(labels.size() > 1 ? label_set(labels) : join(labels, ""), trim(text), place.line, take);
}

void take_label_and_text(std::string_view line, const Place& place, const TakeRecord& take) {
  line = trim(line);
  const std::size_t space = std::min(line.find(' '), line.size());
  take_case(line.substr(0, space), trim(line.substr(space)), place.line, take);
}

// A number, or such as POS or DESC:manner. The first word of a sentence is no such thing.
bool is_code(std::string_view word) {
  const std::string_view head = word.substr(0, word.find(':'));
  return parse_number(word) || word.find('_') != word.npos ||
         (head.size() > 1 &&
          std::ranges::all_of(head, [](char c) { return c >= 'A' && c <= 'Z'; }));
}

bool opens_with_labels(std::span<const std::string_view> lines, bool has_no_header) {
  std::set<std::string_view> words;
  for (const std::string_view line : lines) words.insert(line.substr(0, line.find(' ')));
  return 2 * words.size() <= lines.size() && std::ranges::all_of(words, [&](std::string_view word) {
           return word.find_first_of(",;|\t") == word.npos && (has_no_header || is_code(word));
         });
}

}  // namespace

ReadPiece labelled_lines_reader(TextCursor& text, const RecordOptions& options) {
  const std::string_view sample = layout_sample(text);
  const TableLayout table = find_table_layout(sample, options);
  std::vector<std::string_view> lines = split(sample, '\n');
  for (std::string_view& line : lines) line = trim(line);
  std::erase(lines, "");
  if (lines.empty()) return {};
  const bool is_fasttext = find_fasttext_label(lines.front()) != sample.npos;
  const bool is_table = table.has_known_column || (table.is_regular && options.table.no_header);
  if (!is_fasttext && (is_table || !opens_with_labels(lines, options.table.no_header))) return {};
  return [take_line = is_fasttext ? take_fasttext : take_label_and_text](const Piece& piece) {
    for (Place place = piece.text.place(); const auto line = next_line(piece.text); ++place.line)
      take_line(*line, place, piece.take);
  };
}

void read_parallel_files(const Path& texts, const Path& labels, const Limits& limits,
                         const TakeRecord& take) {
  const auto open = [&](const Path& file) {
    return TextCursor(unify_line_ends(decode_text(open_bytes(file, limits), input_name(file),
                                                  TextKind::data, limits)),
                      {input_name(file), 1}, limits);
  };
  TextCursor text_lines = open(texts);
  TextCursor label_lines = open(labels);
  for (std::size_t line = 1;; ++line) {
    const std::optional<std::string_view> text = next_line(text_lines);
    const std::optional<std::string_view> label = next_line(label_lines);
    if (!text && !label) return;
    if (text && label) {
      take_case(*label, *text, line, take);
    } else if (!trim(text.value_or(label.value_or(""))).empty()) {
      throw Error(Place{input_name(text ? texts : labels), line},
                  fmt::format("{} ends before this line", input_name(text ? labels : texts)),
                  {"the two files need a line for each case, in the same order"});
    }
  }
}

}  // namespace assay
