#include "support/io/disk_map.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <initializer_list>

#include "support/error.h"

namespace assay {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

int checked(int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return code;
  throw Error(fmt::format("cannot use a temporary file: {}", sqlite3_errstr(code)),
              {"set TMPDIR to a folder with room"});
}

Statement prepare(sqlite3* database, const char* sql,
                  std::initializer_list<std::string_view> blobs) {
  sqlite3_stmt* raw = nullptr;
  checked(sqlite3_prepare_v2(database, sql, -1, &raw, nullptr));
  Statement statement(raw, sqlite3_finalize);
  int index = 0;
  for (const std::string_view blob : blobs) {
    // A null pointer would bind NULL.
    const char* bytes = blob.empty() ? "" : blob.data();
    checked(sqlite3_bind_blob64(raw, ++index, bytes, blob.size(), SQLITE_STATIC));
  }
  return statement;
}

std::string_view column(const Statement& row, int index) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(row.get(), index));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(row.get(), index))};
}

}  // namespace

DiskMap::DiskMap() : database_(nullptr, sqlite3_close_v2) {
  sqlite3* database = nullptr;
  // With no name, SQLite unlinks the file at once, so not even a kill leaves it behind.
  const int code = sqlite3_open_v2(
      "", &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_FULLMUTEX, nullptr);
  database_.reset(database);
  checked(code);
  checked(sqlite3_exec(database,
                       "PRAGMA journal_mode = OFF; PRAGMA cache_size = -256;"
                       "CREATE TABLE map (key BLOB PRIMARY KEY, value BLOB); BEGIN",
                       nullptr, nullptr, nullptr));
}

void DiskMap::put(std::string_view key, std::string_view value) {
  checked(
      sqlite3_step(prepare(database_.get(), "REPLACE INTO map VALUES (?, ?)", {key, value}).get()));
}

std::optional<std::string> DiskMap::find(std::string_view key) const {
  const Statement row = prepare(database_.get(), "SELECT value FROM map WHERE key = ?", {key});
  if (checked(sqlite3_step(row.get())) != SQLITE_ROW) return std::nullopt;
  return std::string(column(row, 0));
}

void DiskMap::each(std::string_view prefix, const Visit& visit) const {
  const Statement row =
      prepare(database_.get(), "SELECT key, value FROM map WHERE key >= ? ORDER BY key", {prefix});
  while (checked(sqlite3_step(row.get())) == SQLITE_ROW && column(row, 0).starts_with(prefix)) {
    visit(column(row, 0), column(row, 1));
  }
}

}  // namespace assay
