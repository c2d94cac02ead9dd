#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/io/files.h"

namespace assay {

// Orders the entries of a CacheStore from the oldest.
struct StoreMark {
  std::int64_t time = 0;
  std::int64_t row = 0;

  auto operator<=>(const StoreMark&) const = default;
};

// A few entries that one owner stored in one second.
struct StoreLot {
  std::string owner;
  StoreMark last;
  std::size_t entries = 0;
  std::size_t bytes = 0;  // Their share of the file.
};

struct StoreSurvey {
  std::vector<StoreLot> lots;
  std::string fault;  // Why the file could not be read.
  bool damaged = false;
};

// An entry with no owner whose value is a JSON object belongs to its member `owner_key`, if given.
// Neither function makes a store, or changes its format.
StoreSurvey survey_store(const Path& file, const std::string& owner_key);

// Removes each owner's entries up to its mark, and shrinks the file. It works in short
// transactions, so that other processes can go on using the store.
void prune_store(const Path& file, const std::string& owner_key,
                 const std::map<std::string, StoreMark>& marks);

}  // namespace assay
