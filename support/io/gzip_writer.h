#pragma once

#include <functional>
#include <memory>
#include <string_view>

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace assay {

using ByteSink = std::function<void(std::string_view bytes)>;

// Packs what it is given into `sink`. The same bytes always give the same file.
class GzipWriter {
 public:
  explicit GzipWriter(ByteSink sink);
  GzipWriter(const GzipWriter&) = delete;
  GzipWriter& operator=(const GzipWriter&) = delete;
  ~GzipWriter();

  void write(std::string_view bytes);
  void finish();

 private:
  void pack(std::string_view bytes, int flush);

  ByteSink sink_;
  std::unique_ptr<z_stream_s> stream_;
};

}  // namespace assay
