#include "corpus/tools/archive_member.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <memory>
#include <vector>

#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t block_bytes = 1 << 16;

Error unreadable(archive* reader, const std::string& origin) {
  const char* reason = archive_error_string(reader);
  return {Place{origin},
          fmt::format("cannot read it as a zip or tar archive: {}",
                      reason != nullptr ? reason : "it is cut short"),
          {"if it is no archive, take \"member\" out of its entry in the manifest"}};
}

}  // namespace

std::string read_archive_member(const Path& file, const std::string& member,
                                const std::string& origin, const Limits& limits) {
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
  archive* reader = owner.get();
  archive_read_support_format_zip(reader);
  archive_read_support_format_tar(reader);
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  if (archive_read_open_filename(reader, file.c_str(), block_bytes) != ARCHIVE_OK) {
    throw unreadable(reader, origin);
  }
  std::vector<std::string> others;
  std::vector<char> block(block_bytes);
  std::size_t unpacked = 0;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN) throw unreadable(reader, origin);
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG) continue;
    const bool wanted = Path(name).lexically_normal() == Path(member).lexically_normal();
    std::string content;
    // Passing over a member unpacks it too, so that counts against the limit.
    while (const la_ssize_t size = archive_read_data(reader, block.data(), block.size())) {
      if (size < 0) throw unreadable(reader, origin);
      unpacked += size;
      if (unpacked > limits.archive_bytes) {
        throw Error(Place{origin}, "it unpacks to more than " + describe_size(limits.archive_bytes),
                    {"raise the limit with --max-archive-size"});
      }
      if (wanted) content.append(block.data(), size);
    }
    if (wanted) return content;
    others.emplace_back(name);
  }
  throw Error(Place{origin}, fmt::format("the archive holds no file \"{}\"", member),
              {suggest(member, others)});
}

}  // namespace assay
