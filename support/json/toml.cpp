#include "support/json/toml.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/text/text.h"

namespace assay {

struct TomlDocument {
  std::string file;
  toml::table root;
};

namespace {

Error too_deep(const Place& place, const Limits& limits) {
  return {place,
          fmt::format("TOML is nested more than {} deep", limits.nesting),
          {"raise the limit with --max-nesting (TOML values nest 256 deep at most)"}};
}

// The parser bounds nested values but not dotted keys, and walks its tables recursively, so a
// key of a million parts has to be refused before parsing.
void refuse_long_keys(std::string_view text, const std::string& file, const Limits& limits) {
  std::size_t line = 1;
  std::size_t dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') {
      const std::string quote(text.substr(at, 3) == std::string(3, c) ? 3 : 1, c);
      for (at += quote.size(); at < text.size() && text.substr(at, quote.size()) != quote; ++at) {
        if (c == '"' && text[at] == '\\') ++at;
        if (at < text.size() && text[at] == '\n') ++line;
      }
      at += quote.size() - 1;
    } else if (c == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (c == '\n' || c == ',' || c == '=') {
      dots = 0;
      line += c == '\n' ? 1 : 0;
    } else if (c == '.' && ++dots > limits.nesting) {
      throw too_deep({file, line}, limits);
    }
  }
}

void refuse_deep_values(const toml::node& node, std::size_t depth, const std::string& file,
                        const Limits& limits) {
  if (node.is_value()) return;
  if (depth > limits.nesting) throw too_deep({file, node.source().begin.line}, limits);
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) refuse_deep_values(value, depth + 1, file, limits);
  } else {
    for (const toml::node& item : *node.as_array()) {
      refuse_deep_values(item, depth + 1, file, limits);
    }
  }
}

}  // namespace

struct TomlValue::Node {
  std::shared_ptr<const TomlDocument> document;
  const toml::node* value;

  std::shared_ptr<const Node> child(const toml::node& other) const {
    return std::make_shared<const Node>(Node{document, &other});
  }
};

TomlValue::TomlValue(std::shared_ptr<const Node> node, std::string key)
    : node_(std::move(node)), key_(std::move(key)) {}

TomlValue TomlValue::parse(std::string_view text, const std::string& file, const Limits& limits) {
  refuse_long_keys(text, file, limits);
  try {
    const auto document =
        std::make_shared<const TomlDocument>(TomlDocument{file, toml::parse(text)});
    refuse_deep_values(document->root, 1, file, limits);
    return {std::make_shared<const Node>(Node{document, &document->root}), file};
  } catch (const toml::parse_error& fault) {
    const Place place{file, fault.source().begin.line};
    if (fault.description().find("nested value depth") != std::string_view::npos) {
      throw too_deep(place, limits);
    }
    throw Error(place, fmt::format("not valid TOML: {}", fault.description()));
  }
}

Place TomlValue::place() const {
  return {node_->document->file, node_->value->source().begin.line};
}

void TomlValue::refuse(std::string_view wanted) const {
  throw Error(place(), fmt::format("\"{}\" must be {}", key_, wanted));
}

bool TomlValue::is_table() const { return node_->value->is_table(); }
bool TomlValue::is_list() const { return node_->value->is_array(); }
bool TomlValue::is_text() const { return node_->value->is_string(); }

std::string TomlValue::text() const {
  if (!is_text()) refuse("text in quotes");
  return node_->value->as_string()->get();
}

double TomlValue::number() const {
  const std::optional<double> value = node_->value->value<double>();
  if (!node_->value->is_number() || !value || !std::isfinite(*value)) refuse("a number");
  return *value;
}

std::int64_t TomlValue::integer() const {
  if (!node_->value->is_integer()) refuse("a whole number");
  return node_->value->as_integer()->get();
}

bool TomlValue::flag() const {
  if (!node_->value->is_boolean()) refuse("true or false");
  return node_->value->as_boolean()->get();
}

std::string TomlValue::spelled() const {
  if (is_text()) return text();
  if (node_->value->is_boolean()) return flag() ? "true" : "false";
  if (node_->value->is_integer()) return std::to_string(integer());
  if (!node_->value->is_number()) refuse("text, a number, true or false");
  return fmt::format("{}", number());
}

std::vector<TomlValue> TomlValue::items() const {
  if (!is_list()) return {*this};
  std::vector<TomlValue> items;
  for (const toml::node& item : *node_->value->as_array()) {
    items.push_back({node_->child(item), key_});
  }
  return items;
}

std::vector<TomlValue> TomlValue::entries() const {
  if (!is_table()) refuse("a table");
  std::vector<TomlValue> entries;
  for (const auto& [key, value] : *node_->value->as_table()) {
    entries.push_back({node_->child(value), std::string(key.str())});
  }
  std::ranges::stable_sort(entries, [](const TomlValue& a, const TomlValue& b) {
    return a.node_->value->source().begin < b.node_->value->source().begin;
  });
  return entries;
}

std::optional<TomlValue> TomlValue::find(std::string_view key) const {
  if (!is_table()) refuse("a table");
  const toml::node* value = node_->value->as_table()->get(key);
  if (value == nullptr) return std::nullopt;
  return TomlValue(node_->child(*value), std::string(key));
}

TomlValue TomlValue::at(std::string_view key) const {
  if (std::optional<TomlValue> value = find(key)) return *value;
  throw Error(place(), fmt::format("\"{}\" is missing", key), {fmt::format("add {} = ...", key)});
}

void TomlValue::allow_only(const std::vector<std::string>& keys) const {
  for (const TomlValue& entry : entries()) {
    if (std::ranges::find(keys, entry.key()) != keys.end()) continue;
    throw Error(entry.place(), fmt::format("unknown key \"{}\"", entry.key()),
                {suggest(entry.key(), keys)});
  }
}

}  // namespace assay
