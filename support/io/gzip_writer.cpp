#include "support/io/gzip_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

namespace assay {
namespace {

constexpr int with_gzip_header = MAX_WBITS + 16;
constexpr int usual_memory_level = 8;
constexpr std::size_t piece_bytes = 1 << 16;

}  // namespace

GzipWriter::GzipWriter(ByteSink sink)
    : sink_(std::move(sink)), stream_(std::make_unique<z_stream>()) {
  if (deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, with_gzip_header,
                   usual_memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

GzipWriter::~GzipWriter() { deflateEnd(stream_.get()); }

void GzipWriter::write(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
    pack(bytes.substr(at, piece_bytes), Z_NO_FLUSH);
  }
}

void GzipWriter::finish() { pack({}, Z_FINISH); }

void GzipWriter::pack(std::string_view bytes, int flush) {
  std::array<char, piece_bytes> packed{};
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = static_cast<uInt>(bytes.size());
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(packed.data());
    stream_->avail_out = packed.size();
    deflate(stream_.get(), flush);
    sink_({packed.data(), packed.size() - stream_->avail_out});
  } while (stream_->avail_out == 0);
}

}  // namespace assay
