#include <algorithm>
#include <array>

#include "corpus/formats/json_fields.h"
#include "corpus/formats/records.h"
#include "support/io/read_buffer.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t longest_number = 100;

// Copies the string that `text` starts with as JSON spells it, and returns its size in `text`.
std::size_t append_python_string(std::string_view text, std::string& json) {
  json += '"';
  std::size_t at = 1;
  for (; at < text.size() && text[at] != text.front(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) {
      const char escaped = text[++at];
      json += escaped == '\'' ? "'" : escaped == 'x' ? "\\u00" : std::string{'\\', escaped};
    } else {
      if (text[at] == '"') json += '\\';
      json += text[at];
    }
  }
  if (at < text.size()) json += '"';
  return std::min(at + 1, text.size());
}

// The fields of the list or object in `field`, valid until this thread's next call.
std::optional<std::span<const Field>> nested_fields(const Field& field, char open, char close) {
  const std::string_view value = trim(field.value);
  if (!value.starts_with(open) || !value.ends_with(close)) return std::nullopt;
  if (!field.members.empty()) return field.members;
  thread_local JsonFieldParser parser(SIZE_MAX);
  thread_local std::string padded;
  const auto parse = [](std::string_view json) {
    padded.assign(json).append(ReadBuffer::padding, ' ');
    return parser.parse(std::string_view(padded).substr(0, json.size()));
  };
  if (parse(value) || parse(python_as_json(value))) return parser.fields();
  return std::nullopt;
}

// With a plain minus sign, and without the spaces or apostrophes that group digits by three.
std::string without_typography(std::string_view text) {
  std::string plain(text);
  if (constexpr std::string_view minus = "\u2212"; plain.starts_with(minus)) {
    plain.replace(0, minus.size(), "-");
  }
  for (const std::string_view gap : {" ", "\u00A0", "\u202F", "'", "\u2019"}) {
    for (std::size_t at = plain.find(gap); at != plain.npos; at = plain.find(gap, at + 1)) {
      const std::size_t digits = at + gap.size();
      if (std::min(plain.find_first_not_of("0123456789", digits), plain.size()) != digits + 3)
        break;
      plain.erase(at, gap.size());
    }
  }
  return plain;
}

// "1.234,5" and "1,234.5" alike: the last mark is the decimal one, and the others group by three.
std::optional<double> parse_with_commas(std::string_view text) {
  const std::size_t last = text.find_last_of(",.");
  if (last == text.npos) return std::nullopt;
  const bool has_fraction = text.find(text[last]) == last;
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != ',' && text[at] != '.') {
      plain += text[at];
    } else if (at == last && has_fraction) {
      plain += '.';
    } else if (std::min(text.find_first_of(",.", at + 1), text.size()) != at + 4) {
      return std::nullopt;
    }
  }
  return parse_number(plain);
}

}  // namespace

std::string python_as_json(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 2>, 4> words{
      {{"None", "null"}, {"nan", "null"}, {"True", "true"}, {"False", "false"}}};
  std::string json;
  while (!text.empty()) {
    const auto* const word =
        std::ranges::find_if(words, [&](const auto& pair) { return text.starts_with(pair[0]); });
    if (text.front() == '\'' || text.front() == '"') {
      text.remove_prefix(append_python_string(text, json));
    } else if (text.starts_with("np.") && text.find('(') < 12) {
      text.remove_prefix(text.find('(') + 1);  // NumPy prints np.float32(0.9).
    } else if (text.front() == ')') {
      text.remove_prefix(1);
    } else if (word != words.end()) {
      json += (*word)[1];
      text.remove_prefix((*word)[0].size());
    } else {
      json += text.front();
      text.remove_prefix(1);
    }
  }
  return json;
}

std::string column_key(std::string_view name) {
  std::string key = fold_case(squeeze_space(name));
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '-'; }, '_');
  return key;
}

std::optional<double> number_in(const Field& field) {
  if (!std::isnan(field.number)) return field.number;
  if (field.type != Field::Type::number && field.type != Field::Type::text) return std::nullopt;
  if (const auto number = parse_number(field.value)) return number;
  std::string_view text = trim(field.value);
  const bool percentage = text.ends_with('%');
  if (percentage) text = trim(text.substr(0, text.size() - 1));
  if (text.size() > longest_number) return std::nullopt;
  const std::string plain = without_typography(text);
  std::optional<double> number = parse_number(plain);
  if (!number) number = parse_with_commas(plain);
  if (number && percentage) *number /= 100;
  return number;
}

std::vector<std::string> texts_in(const Field& field, const Place& place) {
  const auto refusal = [&] {
    return Error(place, "\"" + std::string(field.name) + "\" must be a text or a list of texts");
  };
  if (field.type == Field::Type::null) return {};
  if (field.type == Field::Type::object) throw refusal();
  const auto items = nested_fields(field, '[', ']');
  if (!items) return {std::string(field.value)};
  std::vector<std::string> texts;
  for (const Field& item : *items) {
    if (item.type == Field::Type::list || item.type == Field::Type::object) throw refusal();
    if (item.type != Field::Type::null) texts.emplace_back(item.value);
  }
  return texts;
}

bool items_in(const Field& field, const std::function<void(const Field&)>& take) {
  const auto items = nested_fields(field, '[', ']');
  if (items) std::ranges::for_each(*items, std::cref(take));
  return items.has_value();
}

bool members_in(const Field& field, const std::function<void(const Field&)>& take) {
  const auto members = nested_fields(field, '{', '}');
  if (members) std::ranges::for_each(*members, std::cref(take));
  return members.has_value();
}

}  // namespace assay
