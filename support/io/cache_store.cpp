#include "support/io/cache_store.h"

#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <utility>

#include "support/hash.h"
#include "support/io/sqlite.h"

namespace assay {
namespace {

using sqlite::check;
using sqlite::execute;
using sqlite::Fault;

// Another process may be doing the same.
void create_table(sqlite3* database) {
  execute(database, "BEGIN IMMEDIATE");
  execute(database,
          "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL, "
          "checksum INTEGER NOT NULL, time INTEGER NOT NULL, owner TEXT NOT NULL DEFAULT '')");
  execute(database, fmt::format("PRAGMA user_version = {}", sqlite::cache_format));
  execute(database, "COMMIT");
}

// SQLite checks its own pages, but not the bytes of a value.
std::int64_t checksum(std::string_view value) {
  return static_cast<std::int64_t>(stable_hash(value));
}

}  // namespace

struct CacheStore::Connection {
  sqlite::Database database{nullptr, sqlite3_close_v2};
  sqlite::Statement select{nullptr, sqlite3_finalize};
  sqlite::Statement insert{nullptr, sqlite3_finalize};
};

CacheStore::CacheStore(Path file, Notify notify, std::string owner)
    : file_(std::move(file)), notify_(std::move(notify)), owner_(std::move(owner)) {
  connect();
}

CacheStore::~CacheStore() = default;

void CacheStore::connect() {
  try {
    std::error_code shows_when_opened;
    std::filesystem::create_directories(file_.parent_path(), shows_when_opened);
    auto connection = std::make_unique<Connection>();
    sqlite3* database = nullptr;
    const int code = sqlite3_open(file_.c_str(), &database);
    connection->database.reset(database);
    check(code, database);
    sqlite3_busy_timeout(database, sqlite::busy_timeout_ms);
    const std::int64_t format = sqlite::stored_format(database);
    // Each entry writes a few whole pages to the log, so small pages mean less for the disk to do.
    // Incremental vacuuming lets a prune give space back in short steps, with no second copy.
    if (format == 0) execute(database, "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL");
    // The system caches the file already, and keys that are hashes seldom meet a page twice.
    execute(database,
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256");
    // A checkpoint waits for the disk while every request waits for the cache, so they are rare.
    execute(database, "PRAGMA wal_autocheckpoint = 64000");
    const bool writable = sqlite3_db_readonly(database, "main") == 0;
    if (writable && format == 0) create_table(database);
    connection->select =
        sqlite::prepare(database, "SELECT value, checksum, time FROM entries WHERE key = ?");
    if (writable) {
      connection->insert = sqlite::prepare(
          database, "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, strftime('%s'), ?)");
      sqlite3_bind_text(connection->insert.get(), 4, owner_.c_str(), -1, SQLITE_STATIC);
    }
    connection_ = std::move(connection);
  } catch (const Fault& fault) {
    recover_from(fault.code, fault.reason);
  }
}

void CacheStore::recover_from(int code, const std::string& reason) {
  const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
  if (!damaged || std::exchange(was_set_aside_, true)) {
    notify_(
        fmt::format("{}: cannot use the cache ({}); going on without it", file_.string(), reason));
    return;
  }
  connection_.reset();
  const std::string aside =
      fmt::format("{}.damaged-{}-{}", file_.string(), std::time(nullptr), ::getpid());
  for (const char* suffix : {"", "-wal", "-shm"}) {
    std::error_code absent;
    std::filesystem::rename(file_.string() + suffix, aside + suffix, absent);
  }
  notify_(fmt::format("the cache is damaged ({}); it is set aside as {}", reason, aside));
  connect();
}

// An entry from the future was put by a wrong clock, and may be as old.
double CacheStore::Found::age_seconds() const {
  return std::abs(static_cast<double>(std::time(nullptr) - time));
}

std::optional<std::string> CacheStore::find(std::string_view key) {
  std::optional<Found> found = find_dated(key);
  return found ? std::optional(std::move(found->value)) : std::nullopt;
}

std::optional<CacheStore::Found> CacheStore::find_dated(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  if (!connection_) return std::nullopt;
  sqlite3_stmt* select = connection_->select.get();
  try {
    std::optional<Found> found;
    bool intact = true;
    sqlite3_bind_text(select, 1, key.data(), static_cast<int>(key.size()), SQLITE_STATIC);
    if (sqlite3_step(select) == SQLITE_ROW) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(select, 0));
      found = {{bytes, bytes + sqlite3_column_bytes(select, 0)}, sqlite3_column_int64(select, 2)};
      intact = checksum(found->value) == sqlite3_column_int64(select, 1);
    }
    check(sqlite3_reset(select), connection_->database.get());
    if (intact) return found;
    notify_(file_.string() + ": damaged entries of the cache are made afresh");
  } catch (const Fault& fault) {
    recover_from(fault.code, fault.reason);
  }
  return std::nullopt;
}

void CacheStore::put(std::string_view key, std::string_view value) {
  const Entry entry{key, value};
  put_all({&entry, 1});
}

void CacheStore::put_all(std::span<const Entry> entries) {
  std::unique_lock lock(mutex_);
  if (!connection_) return;
  sqlite3* database = connection_->database.get();
  sqlite3_stmt* insert = connection_->insert.get();
  try {
    if (insert == nullptr) throw Fault{SQLITE_READONLY, "it is read-only"};
    check(sqlite3_exec(database, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr), database);
    for (const auto& [key, value] : entries) {
      sqlite3_bind_text(insert, 1, key.data(), static_cast<int>(key.size()), SQLITE_STATIC);
      sqlite3_bind_blob64(insert, 2, value.data(), value.size(), SQLITE_STATIC);
      sqlite3_bind_int64(insert, 3, checksum(value));
      sqlite3_step(insert);
      check(sqlite3_reset(insert), database);
    }
    check(sqlite3_exec(database, "COMMIT", nullptr, nullptr, nullptr), database);
  } catch (const Fault& fault) {
    sqlite3_exec(database, "ROLLBACK", nullptr, nullptr, nullptr);
    const bool was_the_first_file = !was_set_aside_;
    recover_from(fault.code, fault.reason);
    if (was_the_first_file && was_set_aside_) {
      // The entries that found the damage were paid for too.
      lock.unlock();
      put_all(entries);
    }
  }
}

}  // namespace assay
