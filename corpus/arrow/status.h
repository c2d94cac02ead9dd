#pragma once

#include <arrow/result.h>

#include <utility>

#include "corpus/formats/arrow_module.h"

namespace assay {

inline void check(const arrow::Status& status) {
  if (!status.ok())
    throw ArrowFault(status.message(), status.IsOutOfMemory() || status.IsCapacityError());
}

template <typename Value>
Value value_of(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace assay
