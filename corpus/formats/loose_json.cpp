#include "corpus/formats/loose_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "corpus/formats/json_fields.h"
#include "support/io/read_buffer.h"
#include "support/json/json.h"
#include "support/text/text.h"

namespace assay {

// The padding also puts the bytes on the heap, where a move leaves them.
void LooseJson::own(std::string json) {
  owned_ = std::move(json.append(ReadBuffer::padding, ' '));
  nested_ = trim(owned_);
}

LooseJson LooseJson::parse(std::string text, const Limits& limits) {
  LooseJson json;
  json.own(std::move(text));
  if (JsonFieldParser(limits.nesting).parse(json.nested_)) {
    json.type_ = json.nested_.starts_with('{') ? Field::Type::object : Field::Type::list;
  }
  return json;
}

LooseJson LooseJson::parse_or_refuse(std::string text, const Place& start, const Limits& limits) {
  LooseJson json = parse(std::move(text), limits);
  if (!json.is_null()) return json;
  parse_json(json.owned_, start, limits);  // The slower parser says where and why.
  throw Error(start, "this is not a JSON object");
}

LooseJson LooseJson::in(const Field& field) {
  const std::string_view value = trim(field.value);
  if (!value.starts_with('{') && !value.starts_with('[')) return {};
  LooseJson json = parse(std::string(value));
  return json.is_null() ? parse(python_as_json(value)) : std::move(json);
}

std::string_view LooseJson::text() const {
  if (is_null()) return {};
  return is_plain() ? std::string_view(owned_) : nested_;
}

std::optional<double> LooseJson::number() const {
  return type_ == Field::Type::number ? parse_number(owned_) : std::nullopt;
}

const std::vector<LooseJson>& LooseJson::children() const {
  static const std::vector<LooseJson> none;
  if (!is_object() && !is_list()) return none;
  if (children_) return *children_;
  children_.emplace();
  thread_local JsonFieldParser parser(SIZE_MAX);
  if (!parser.parse(nested_)) return *children_;
  for (const Field& field : parser.fields()) {
    LooseJson& child = children_->emplace_back();
    child.name_ = field.name;
    child.type_ = field.type;
    const char* const start = &nested_.front();
    const bool in_place = std::less_equal()(start, field.value.data()) &&
                          std::less()(field.value.data(), start + nested_.size());
    if (!child.is_object() && !child.is_list()) {
      child.owned_ = field.value;
    } else if (in_place) {
      child.nested_ = field.value;
    } else {
      child.own(std::string(field.value));  // The parser mended a copy.
    }
  }
  return *children_;
}

const LooseJson& LooseJson::operator[](std::string_view key) const {
  static const LooseJson absent;
  if (!is_object()) return absent;
  const auto found = std::ranges::find(children(), key, &LooseJson::name);
  return found == children().end() ? absent : *found;
}

}  // namespace assay
