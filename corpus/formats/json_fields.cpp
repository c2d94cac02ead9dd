#include "corpus/formats/json_fields.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "support/io/read_buffer.h"
#include "support/json/json.h"
#include "support/text/text.h"

namespace assay {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(ReadBuffer::padding >= simdjson::SIMDJSON_PADDING);

// Below this depth values are only measured, so that no limit can exhaust the stack.
constexpr std::size_t deepest_walk = 256;

std::string_view without_trailing_space(std::string_view token) {
  while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
  return token;
}

unsigned escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) {
    std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  }
  return unit;
}

std::string without_lone_surrogates(std::string_view json) {
  std::string mended(json);
  for (std::size_t at = json.find('\\'); at != json.npos; at = json.find('\\', at + 2)) {
    const unsigned unit = escaped_unit(json.substr(at));
    if (unit < 0xD800 || unit >= 0xE000) continue;
    if (unit < 0xDC00 && escaped_unit(json.substr(at + 6)) >> 10 == 0xDC00 >> 10) {
      at += 6;
    } else {
      mended.replace(at, 6, "\\ufffd");
    }
  }
  return mended;
}

}  // namespace

class JsonFieldParser::State {
 public:
  explicit State(std::size_t max_nesting) : max_nesting_(max_nesting) {}

  bool parse(std::string_view json) {
    if (parse_as_is(json)) return true;
    mended_ = without_lone_surrogates(json);
    if (mended_ == json) return false;
    mended_.append(ReadBuffer::padding, ' ');
    return parse_as_is(std::string_view(mended_).substr(0, json.size()));
  }

  std::span<const Field> fields() const { return levels_.front(); }

 private:
  bool parse_as_is(std::string_view json) {
    for (std::vector<Field>& level : levels_) level.clear();
    if (!json.starts_with('{') && !json.starts_with('[')) return false;
    if (json.size() > parser_.capacity() &&
        parser_.allocate(json.size() + json.size() / 4) != simdjson::SUCCESS) {
      return false;
    }
    if (parser_.iterate(json.data(), json.size(), json.size() + ReadBuffer::padding)
            .get(document_)) {
      return false;
    }
    too_deep_to_walk_ = false;
    const bool whole = json.front() == '{' ? walk_object(document_.get_object(), 1)
                                           : walk_list(document_.get_array(), 1);
    point_to_members();
    return whole && document_.current_location().error() == simdjson::OUT_OF_BOUNDS &&
           (!too_deep_to_walk_ || json_depth(json) <= max_nesting_);
  }

  // A level may have moved as it grew.
  void point_to_members() {
    for (std::size_t depth = 1; depth < levels_.size(); ++depth) {
      std::span<const Field> rest = levels_[depth];
      for (std::size_t at = 0; !rest.empty() && at < levels_[depth - 1].size(); ++at) {
        Field& field = levels_[depth - 1][at];
        field.members = rest.first(field.members.size());
        rest = rest.subspan(field.members.size());
      }
    }
  }

  bool walk_object(simdjson::simdjson_result<ondemand::object> found, std::size_t depth) {
    if (found.error() != simdjson::SUCCESS) return false;
    for (auto member : found.value_unsafe()) {
      std::string_view name;
      ondemand::value value;
      if (member.unescaped_key().get(name) || member.value().get(value)) return false;
      if (!walk(name, value, depth)) return false;
    }
    return true;
  }

  bool walk_list(simdjson::simdjson_result<ondemand::array> found, std::size_t depth) {
    if (found.error() != simdjson::SUCCESS) return false;
    for (auto item : found.value_unsafe()) {
      ondemand::value value;
      if (std::move(item).get(value) || !walk({}, value, depth)) return false;
    }
    return true;
  }

  // The parser checks only what it is asked for, so every value is visited.
  bool walk(std::string_view name, ondemand::value& value, std::size_t depth) {
    Field field{.name = name, .value = without_trailing_space(value.raw_json_token())};
    if (field.value.empty()) return false;
    const char first = field.value.front();
    if (first == '"') {
      field.type = Field::Type::text;
      if (value.get_string().get(field.value)) return false;
    } else if (first == '{' || first == '[') {
      field.type = first == '{' ? Field::Type::object : Field::Type::list;
      const std::size_t before = depth < levels_.size() ? levels_[depth].size() : 0;
      if (!walk_nested(value, depth + 1, field.value)) return false;
      if (depth < levels_.size()) field.members = std::span(levels_[depth]).subspan(before);
    } else if (field.value == "true" || field.value == "false") {
      field.type = Field::Type::flag;
    } else if (field.value == "null" || field.value == "NaN") {
      field.value = {};
    } else {
      field.type = Field::Type::number;
      const bool infinite = field.value == "Infinity" || field.value == "-Infinity";
      if (!infinite && value.get_double().get(field.number)) return false;
    }
    if (depth <= levels_.size()) levels_[depth - 1].push_back(field);
    return true;
  }

  // Extends `spelling` from the opening bracket to the whole value.
  bool walk_nested(ondemand::value& value, std::size_t depth, std::string_view& spelling) {
    if (depth > max_nesting_) return false;
    if (depth > deepest_walk) {
      too_deep_to_walk_ = true;
      return true;
    }
    const bool whole = spelling.front() == '{' ? walk_object(value.get_object(), depth)
                                               : walk_list(value.get_array(), depth);
    const char* next = nullptr;
    if (!whole || document_.current_location().get(next)) return false;
    spelling = without_trailing_space({&spelling.front(), next});
    return true;
  }

  std::size_t max_nesting_;
  bool too_deep_to_walk_ = false;
  ondemand::parser parser_;
  ondemand::document document_;
  std::string mended_;
  std::array<std::vector<Field>, 3> levels_;  // The fields at each depth, in order.
};

JsonFieldParser::JsonFieldParser(std::size_t max_nesting)
    : state_(std::make_unique<State>(max_nesting)) {}

JsonFieldParser::~JsonFieldParser() = default;

bool JsonFieldParser::parse(std::string_view json) { return state_->parse(json); }

std::span<const Field> JsonFieldParser::fields() const { return state_->fields(); }

}  // namespace assay
