#include "support/io/cache_upkeep.h"

#include <fmt/core.h>
#include <unistd.h>

#include <functional>

#include "support/io/sqlite.h"
#include "support/limits.h"

namespace assay {
namespace {

constexpr std::size_t lot_bytes = std::size_t{16} << 10;
constexpr std::int64_t rows_a_step = 2000;
constexpr std::int64_t pages_a_step = 4000;
constexpr std::size_t quickly_rewritten_bytes = 32 * mebibyte;

// Reading a store makes a log beside it, which only a connection that may write clears away.
sqlite::Database open_existing_store(const Path& file) {
  const bool writable =
      ::access(file.c_str(), W_OK) == 0 && ::access(file.parent_path().c_str(), W_OK) == 0;
  const bool at_rest = ::access((file.string() + "-wal").c_str(), F_OK) != 0;
  std::string address = "file://";
  for (const char c : std::filesystem::absolute(file).string()) {
    address += c == '/' ? "/" : fmt::format("%{:02x}", static_cast<unsigned char>(c));
  }
  address += writable ? "?mode=rw" : at_rest ? "?mode=ro&immutable=1" : "?mode=ro";
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2(address.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, nullptr);
  sqlite::Database database(opened, sqlite3_close_v2);
  sqlite::check(code, opened);
  sqlite3_busy_timeout(opened, sqlite::busy_timeout_ms);
  sqlite::stored_format(opened);  // Refuses a later release's store.
  return database;
}

std::string owner_expression(const std::string& owner_key) {
  if (owner_key.empty()) return "owner";
  return fmt::format(
      "(CASE WHEN owner <> '' OR NOT json_valid(CAST(value AS TEXT)) THEN owner ELSE "
      "coalesce(json_extract(CAST(value AS TEXT), '$.{}'), '') END)",
      owner_key);
}

std::size_t bytes_in_use(sqlite3* database) {
  return sqlite::number_from(database,
                             "SELECT (page_count - freelist_count) * page_size FROM "
                             "pragma_page_count, pragma_freelist_count, pragma_page_size");
}

std::vector<StoreLot> lots_of_store(sqlite3* database, const std::string& owner_key) {
  if (sqlite::number_from(database, "SELECT count(*) FROM sqlite_schema") == 0) return {};
  // The key is in the table and in its index.
  const sqlite::Statement query = sqlite::prepare(
      database, fmt::format("SELECT {}, time, rowid, 2 * length(key) + length(value) FROM entries "
                            "WHERE checksum IS NOT NULL ORDER BY rowid",
                            owner_expression(owner_key)));
  std::vector<StoreLot> lots;
  std::map<std::string, std::size_t> open_lots;
  double total = 0;
  while (sqlite3_step(query.get()) == SQLITE_ROW) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(query.get(), 0));
    const std::string owner = text == nullptr ? "" : text;
    const StoreMark mark{sqlite3_column_int64(query.get(), 1),
                         sqlite3_column_int64(query.get(), 2)};
    const std::size_t bytes = sqlite3_column_int64(query.get(), 3) + 1;
    const auto [open, is_new] = open_lots.try_emplace(owner);
    if (is_new || lots[open->second].last.time != mark.time ||
        lots[open->second].bytes >= lot_bytes) {
      open->second = lots.size();
      lots.push_back({owner});
    }
    StoreLot& lot = lots[open->second];
    lot.last = mark;
    lot.bytes += bytes;
    ++lot.entries;
    total += static_cast<double>(bytes);
  }
  sqlite::check(sqlite3_reset(query.get()), database);
  const auto in_use = static_cast<double>(bytes_in_use(database));
  for (StoreLot& lot : lots) {
    lot.bytes = static_cast<std::size_t>(static_cast<double>(lot.bytes) * in_use / total) + 1;
  }
  return lots;
}

// SQLite keeps no queue of writers, so one that waits gets its turn only in a pause.
void step_and_give_way(const std::function<void()>& step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  std::this_thread::sleep_for((std::chrono::steady_clock::now() - start) / 2);
}

void delete_entries(sqlite3* database, const std::string& owner_key,
                    const std::map<std::string, StoreMark>& marks) {
  const sqlite::Statement removal = sqlite::prepare(
      database,
      fmt::format("DELETE FROM entries WHERE rowid BETWEEN ? AND ? AND (time, rowid) <= (?, ?) AND "
                  "{} = ?",
                  owner_expression(owner_key)));
  const std::int64_t last = sqlite::number_from(database, "SELECT max(rowid) FROM entries");
  for (std::int64_t first = sqlite::number_from(database, "SELECT min(rowid) FROM entries");
       first != 0 && first <= last;) {
    const std::int64_t end = std::min(first + rows_a_step - 1, last);
    for (const auto& owned : marks) {
      sqlite3_bind_int64(removal.get(), 1, first);
      sqlite3_bind_int64(removal.get(), 2, end);
      sqlite3_bind_int64(removal.get(), 3, owned.second.time);
      sqlite3_bind_int64(removal.get(), 4, owned.second.row);
      sqlite3_bind_text(removal.get(), 5, owned.first.c_str(), -1, SQLITE_STATIC);
      step_and_give_way([&] {
        sqlite3_step(removal.get());
        sqlite::check(sqlite3_reset(removal.get()), database);
      });
    }
    first = sqlite::number_from(
        database, fmt::format("SELECT min(rowid) FROM entries WHERE rowid > {}", end));
  }
}

void shrink_store(sqlite3* database) {
  const auto free_pages = [&] { return sqlite::number_from(database, "PRAGMA freelist_count"); };
  if (bytes_in_use(database) <= quickly_rewritten_bytes ||
      sqlite::number_from(database, "PRAGMA auto_vacuum") == 0) {
    // Without incremental vacuuming, a file can shrink only by being written anew.
    sqlite::execute(database, "PRAGMA auto_vacuum = INCREMENTAL");
    sqlite::execute(database, "VACUUM");
  }
  for (std::int64_t left = free_pages(); left > 0; left -= pages_a_step) {
    step_and_give_way([&] {
      sqlite::execute(database, fmt::format("PRAGMA incremental_vacuum({})", pages_a_step));
    });
  }
  // It holds writers up while it waits for readers, so it must not wait long.
  sqlite3_busy_timeout(database, 2000);
  sqlite::execute(database, "PRAGMA wal_checkpoint(TRUNCATE)");
}

}  // namespace

StoreSurvey survey_store(const Path& file, const std::string& owner_key) {
  try {
    return {lots_of_store(open_existing_store(file).get(), owner_key)};
  } catch (const sqlite::Fault& fault) {
    return {.fault = fault.reason,
            .damaged = fault.code == SQLITE_CORRUPT || fault.code == SQLITE_NOTADB};
  }
}

void prune_store(const Path& file, const std::string& owner_key,
                 const std::map<std::string, StoreMark>& marks) {
  try {
    const sqlite::Database database = open_existing_store(file);
    // Zeroing what is about to be cut off would copy all of it to the log first.
    sqlite::execute(database.get(), "PRAGMA secure_delete = OFF; PRAGMA synchronous = NORMAL");
    if (!marks.empty()) delete_entries(database.get(), owner_key, marks);
    shrink_store(database.get());
  } catch (const sqlite::Fault& fault) {
    throw Error(Place{file.string()}, "cannot prune it: " + fault.reason,
                {fault.code == SQLITE_FULL ? "free a little space, such as with `assay cache prune "
                                             "--part models`, then try again"
                                           : "check that it may be written, then try again"});
  }
}

}  // namespace assay
