#include "corpus/logs/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <clocale>
#include <exception>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/text/text.h"

namespace assay {
namespace {

class ZipReader {
 public:
  ZipReader(ByteSource& zip, std::string origin, const Limits& limits)
      : zip_(&zip), origin_(std::move(origin)), limit_(limits.archive_bytes) {
    archive_read_support_format_zip_streamable(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) refuse();
  }

  ZipReader(std::string_view zip, std::string origin, const Limits& limits)
      : origin_(std::move(origin)), limit_(limits.archive_bytes) {
    archive_read_support_format_zip_seekable(archive_.get());
    if (archive_read_open_memory(archive_.get(), zip.data(), zip.size()) != ARCHIVE_OK) {
      throw Error({origin_}, "cannot read the zip: it is cut short or damaged",
                  {"copy or download it again"});
    }
  }

  // Null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return nullptr;
    if (status < ARCHIVE_WARN) refuse();
    check_room(archive_entry_size(entry));
    return entry;
  }

  std::size_t read(std::span<char> buffer) {
    const la_ssize_t size = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (size < 0) refuse();
    check_room(size);
    unpacked_ += size;
    return size;
  }

 private:
  // An exception must not pass through libarchive, which is C.
  static la_ssize_t supply(archive* /*archive*/, void* self, const void** bytes) {
    auto& reader = *static_cast<ZipReader*>(self);
    try {
      *bytes = reader.buffer_.data();
      return static_cast<la_ssize_t>(reader.zip_->read(reader.buffer_));
    } catch (...) {
      reader.fault_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  void check_room(std::size_t more) const {
    if (more <= limit_ - unpacked_) return;
    throw Error({origin_}, fmt::format("the zip unpacks to more than {}", describe_size(limit_)),
                {"raise the limit with --max-archive-size"});
  }

  [[noreturn]] void refuse() const {
    if (fault_) std::rethrow_exception(fault_);
    const char* reason = archive_error_string(archive_.get());
    throw Error({origin_},
                fmt::format("cannot read the zip: {}", reason ? reason : "it is cut short"),
                {"copy or download it again"});
  }

  ByteSource* zip_ = nullptr;
  std::string origin_;
  std::size_t limit_;
  std::size_t unpacked_ = 0;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  std::exception_ptr fault_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

class EntryBytes : public ByteSource {
 public:
  explicit EntryBytes(ZipReader& reader) : reader_(reader) {}
  std::size_t read(std::span<char> buffer) override { return reader_.read(buffer); }

 private:
  ZipReader& reader_;
};

// libarchive converts names to the process's locale, and gives up on most in the "C" locale.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(previous_);
    if (locale_ != nullptr) freelocale(locale_);
  }

 private:
  locale_t locale_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t previous_ = uselocale(locale_);
};

void visit_files(ZipReader& reader, bool is_stream, const std::function<void(ZipEntry)>& visit) {
  std::vector<char> unread(1 << 16);
  while (archive_entry* entry = reader.next()) {
    if (archive_entry_filetype(entry) == AE_IFREG) {
      const char* name = archive_entry_pathname(entry);
      visit({name != nullptr ? name : "", static_cast<std::size_t>(archive_entry_size(entry)),
             std::make_unique<EntryBytes>(reader)});
    }
    // In a stream, skipping an entry unpacks it too, so that counts against the limit.
    while (is_stream && reader.read(unread) > 0) continue;
  }
}

}  // namespace

bool is_zip_signature(std::string_view start) { return start == "PK\3\4" || start == "PK\5\6"; }

void read_zip(ByteSource& zip, const std::string& origin, const Limits& limits,
              const std::function<void(ZipEntry)>& visit) {
  const Utf8Locale locale;
  ZipReader reader(zip, origin, limits);
  visit_files(reader, true, visit);
}

void read_zip(std::string_view zip, const std::string& origin, const Limits& limits,
              const std::function<void(ZipEntry)>& visit) {
  const Utf8Locale locale;
  ZipReader reader(zip, origin, limits);
  visit_files(reader, false, visit);
}

}  // namespace assay
