#include "support/json/json_writer.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace assay {

namespace {

struct PrettyWriter {
  std::function<void(std::string_view)> take_piece;  // Without it, `out` keeps everything.
  std::string out;

  void write(const Json& value, std::size_t depth) {
    if (value.is_binary()) {
      const auto& bytes = value.get_binary();
      out.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    } else if (value.is_structured()) {
      write_items(value, depth);
    } else if (value.is_string()) {
      write_text(value.get_ref<const std::string&>());
    } else {
      out += dump_json(value);
    }
    if (take_piece && out.size() >= mebibyte / 4) {
      take_piece(out);
      out.clear();
    }
  }

  // The library takes a byte at a time, and excerpts are long.
  void write_text(std::string_view text) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    out += '"';
    for (const char* at = text.begin(); at != text.end();) {
      const char* const other = std::find_if_not(at, text.end(), is_plain);
      out.append(at, other);
      at = std::find_if(other, text.end(), [](char c) { return (c & 0x80) == 0; });
      if (at == other && at != text.end()) ++at;
      if (const std::string_view rest(other, at); rest == "\n" || rest == "\"" || rest == "\\") {
        out.append({'\\', rest == "\n" ? 'n' : rest.front()});
      } else if (!rest.empty()) {
        const std::string quoted = dump_json(rest);
        out.append(quoted, 1, quoted.size() - 2);
      }
    }
    out += '"';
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
        write_text(item.key());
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
