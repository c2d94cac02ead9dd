#include "support/json/json_writer.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "support/text/valid_utf8.h"

namespace assay {

void append_json_string(const std::string& text, std::string& out) {
  if (valid_utf8_size(text) != text.size()) {
    out += dump_json(text);
    return;
  }
  static const auto escapes = [] {
    std::array<std::string, 256> table;
    for (char c = 0; c <= '\\'; ++c) {
      const std::string quoted = dump_json(std::string(1, c));
      if (quoted.size() > 3) table[c] = quoted.substr(1, quoted.size() - 2);
    }
    return table;
  }();
  out += '"';
  for (auto rest = text.begin(); rest != text.end();) {
    const auto special = std::find_if(
        rest, text.end(), [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; });
    out.append(&*rest, special - rest);
    if (special == text.end()) break;
    out += escapes[static_cast<unsigned char>(*special)];
    rest = special + 1;
  }
  out += '"';
}

namespace {

struct PrettyWriter {
  std::function<void(std::string_view)> take_piece;  // Without it, `out` keeps everything.
  std::string out;

  void write(const Json& value, std::size_t depth) {
    if (value.is_binary()) {
      const auto& bytes = value.get_binary();
      out.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    } else if (value.is_string()) {
      append_json_string(value.get_ref<const std::string&>(), out);
    } else if (value.is_structured()) {
      write_items(value, depth);
    } else {
      out += dump_json(value);
    }
    if (take_piece && out.size() >= mebibyte / 4) {
      take_piece(out);
      out.clear();
    }
  }

  void write_items(const Json& value, std::size_t depth) {
    const auto plain = [](const Json& item) { return item.is_primitive() && !item.is_binary(); };
    const bool one_line =
        std::all_of(value.begin(), value.end(), plain) && (value.is_array() || value.size() <= 4);
    out += value.is_array() ? '[' : '{';
    for (auto item = value.begin(); item != value.end(); ++item) {
      if (item != value.begin()) out += one_line ? ", " : ",";
      if (!one_line) out.append("\n").append(2 * (depth + 1), ' ');
      if (value.is_object()) {
        append_json_string(item.key(), out);
        out += ": ";
      }
      write(*item, depth + 1);
    }
    if (!one_line) out.append("\n").append(2 * depth, ' ');
    out += value.is_array() ? ']' : '}';
  }
};

}  // namespace

std::string pretty_json(const Json& value) {
  PrettyWriter writer;
  writer.write(value, 0);
  return std::move(writer.out) + '\n';
}

void write_pretty_json(const Json& value, const std::function<void(std::string_view)>& write) {
  PrettyWriter writer{write};
  writer.write(value, 0);
  write(writer.out + '\n');
}

Json verbatim_json(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  return Json::binary(std::vector<std::uint8_t>(bytes, bytes + text.size()));
}

Json prewritten_json(const Json& value, std::size_t depth) {
  PrettyWriter writer;
  writer.write(value, depth);
  return verbatim_json(writer.out);
}

}  // namespace assay
