#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;

namespace assay {

// A sorted map in a temporary file, for more than should be held in memory. Threads can share it.
class DiskMap {
 public:
  DiskMap();

  // Replaces what the key had.
  void put(std::string_view key, std::string_view value);
  std::optional<std::string> find(std::string_view key) const;

  // Calls `visit` for the keys that start with `prefix`, in the order of their bytes.
  using Visit = std::function<void(std::string_view key, std::string_view value)>;
  void each(std::string_view prefix, const Visit& visit) const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace assay
