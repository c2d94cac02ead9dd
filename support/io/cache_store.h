#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "support/error.h"
#include "support/io/files.h"

namespace assay {

// Values by key in an SQLite file, which threads and processes can share. It only ever saves work:
// a damaged file is set aside and one that cannot be used is done without, each with a warning.
class CacheStore {
 public:
  // `owner` goes with each entry that is put, so that `assay cache` can tell whose it is.
  CacheStore(Path file, Notify notify, std::string owner = "");
  CacheStore(const CacheStore&) = delete;
  CacheStore& operator=(const CacheStore&) = delete;
  ~CacheStore();

  struct Found {
    std::string value;
    std::int64_t time = 0;  // When it was put, in seconds since 1970.

    double age_seconds() const;
  };
  std::optional<Found> find_dated(std::string_view key);
  std::optional<std::string> find(std::string_view key);

  // The value outlives a kill of this process.
  void put(std::string_view key, std::string_view value);

  // The same for many, in one transaction.
  using Entry = std::pair<std::string_view, std::string_view>;
  void put_all(std::span<const Entry> entries);

 private:
  struct Connection;

  void connect();
  void recover_from(int code, const std::string& reason);

  Path file_;
  Notify notify_;
  std::string owner_;
  std::mutex mutex_;
  std::unique_ptr<Connection> connection_;
  bool was_set_aside_ = false;
};

}  // namespace assay
