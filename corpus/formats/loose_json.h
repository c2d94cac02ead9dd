#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/records.h"

namespace assay {

// JSON as Python and JavaScript really write it, with NaN and lone surrogates. Only what is asked
// for is taken apart, and what is absent or of another type is null or empty.
class LooseJson {
 public:
  LooseJson() = default;
  LooseJson(LooseJson&&) = default;
  LooseJson& operator=(LooseJson&&) = default;
  ~LooseJson() = default;

  // An object or a list; null if `text` is neither.
  static LooseJson parse(std::string text, const Limits& limits = {});

  // The same, but a fault is an Error that names its line.
  static LooseJson parse_or_refuse(std::string text, const Place& start, const Limits& limits);

  // The list or object in a field, also as Python prints it into a cell. Null for any other.
  static LooseJson in(const Field& field);

  bool is_null() const { return type_ == Field::Type::null; }
  bool is_object() const { return type_ == Field::Type::object; }
  bool is_list() const { return type_ == Field::Type::list; }
  bool is_plain() const { return !is_null() && !is_object() && !is_list(); }

  // Its key, if it is a member of an object.
  const std::string& name() const { return name_; }

  // A text unescaped; anything else as JSON spells it.
  std::string_view text() const;
  std::optional<double> number() const;

  // An object's members or a list's items.
  const std::vector<LooseJson>& children() const;
  const LooseJson& operator[](std::string_view key) const;

  // Valid while this is.
  Field as_field(std::string_view name) const {
    return {name, type_, text(), number().value_or(NAN)};
  }

  // This, unless it is null or an empty text.
  const LooseJson& or_else(const LooseJson& other) const { return text().empty() ? other : *this; }

 private:
  void own(std::string json);

  std::string name_;
  Field::Type type_ = Field::Type::null;
  std::string owned_;
  std::string_view nested_;  // In `owned_`, or in that of an ancestor.
  mutable std::optional<std::vector<LooseJson>> children_;
};

}  // namespace assay
