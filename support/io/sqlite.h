#pragma once

#include <sqlite3.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

// What the cache's store and its upkeep share. For support's own sources only.
namespace assay::sqlite {

constexpr int cache_format = 2;
constexpr int busy_timeout_ms = 30'000;

struct Fault {
  int code;
  std::string reason;
};

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;
using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

inline void check(int code, sqlite3* database) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  throw Fault{code & 0xFF, sqlite3_errmsg(database)};
}

inline Statement prepare(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr), database);
  return {statement, sqlite3_finalize};
}

// Two processes that turn on write-ahead logging at once are refused without the usual wait.
inline void execute(sqlite3* database, const std::string& sql) {
  int code = sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr);
  for (int tries = 0; code == SQLITE_BUSY && tries < 20; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
    code = sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr);
  }
  check(code, database);
}

inline std::int64_t number_from(sqlite3* database, const std::string& sql) {
  const Statement query = prepare(database, sql);
  check(sqlite3_step(query.get()), database);
  return sqlite3_column_int64(query.get(), 0);
}

inline std::int64_t stored_format(sqlite3* database) {
  const std::int64_t format = number_from(database, "PRAGMA user_version");
  if (format > cache_format) throw Fault{SQLITE_MISMATCH, "a later release of assay made it"};
  return format;
}

}  // namespace assay::sqlite
