#include "support/io/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

#include "support/io/read_buffer.h"
#include "support/text/text.h"

namespace assay {
namespace {

class GzipSource final : public ByteSource {
 public:
  GzipSource(std::unique_ptr<ReadBuffer> packed, std::string file, std::size_t limit)
      : packed_(std::move(packed)), place_{std::move(file)}, limit_(limit) {
    constexpr int gzip_framing = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_framing) != Z_OK) throw std::bad_alloc();
  }
  GzipSource(const GzipSource&) = delete;
  GzipSource& operator=(const GzipSource&) = delete;
  ~GzipSource() override { inflateEnd(&stream_); }

  std::size_t read(std::span<char> buffer) override {
    const auto room = static_cast<uInt>(std::min(buffer.size(), mebibyte));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = room;
    while (room > 0 && stream_.avail_out == room && (in_member_ || start_member())) inflate_some();
    const std::size_t size = room - stream_.avail_out;
    unpacked_ += size;
    if (unpacked_ > limit_) {
      throw Error(place_, "unpacks to more than " + describe_size(limit_),
                  {"raise the limit with --max-archive-size"});
    }
    return size;
  }

 private:
  // `cat a.gz b.gz` makes a file of several members, and some writers pad the last with zeros.
  bool start_member() {
    while (packed_->peek(1).starts_with('\0')) packed_->skip(1);
    inflateReset(&stream_);
    in_member_ = !packed_->peek(1).empty();
    return in_member_;
  }

  void inflate_some() {
    const std::string_view packed = packed_->peek(1);
    stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    packed_->skip(packed.size() - stream_.avail_in);
    in_member_ = status != Z_STREAM_END;
    if (status != Z_OK && status != Z_STREAM_END) {
      throw Error(place_,
                  status == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged",
                  {"copy or download the file again"});
    }
  }

  std::unique_ptr<ReadBuffer> packed_;
  Place place_;
  std::size_t limit_;
  std::size_t unpacked_ = 0;
  bool in_member_ = false;
  z_stream stream_{};
};

}  // namespace

std::unique_ptr<ByteSource> unpack_gzip(std::unique_ptr<ByteSource> bytes, const std::string& file,
                                        const Limits& limits) {
  auto buffered = std::make_unique<ReadBuffer>(std::move(bytes));
  if (!buffered->peek(2).starts_with("\x1F\x8B")) return buffered;
  return std::make_unique<GzipSource>(std::move(buffered), file, limits.archive_bytes);
}

}  // namespace assay
