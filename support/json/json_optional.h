#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "support/json/json.h"

// For source files that build JSON: an absent value is null.
template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(assay::Json& json, const std::optional<Value>& value) {
    json = value ? assay::Json(*value) : assay::Json();
  }
  static void from_json(const assay::Json& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<Value>());
  }
};
