#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "support/error.h"
#include "support/io/files.h"
#include "support/net/http_client.h"
#include "support/progress.h"

namespace assay {

struct Received {
  std::string sha256;
  std::size_t bytes = 0;
  HttpHeaders headers;  // The last that the address's own server sent, before any redirect away.
};

struct Download {
  std::string url;
  Path file;
  std::string sha256;       // Empty if it is not known beforehand.
  HttpHeaders credentials;  // Never follow a redirect to another scheme, host or port.
  std::size_t max_bytes = Limits{}.archive_bytes;

  // A further check of the whole content, before it takes its place.
  std::function<bool(const Path& draft, const Received& received)> is_intact;
};

class DownloadError : public Error {
 public:
  DownloadError(const std::string& reason, int status) : Error(reason), status_(status) {}

  // The HTTP status of a refusal, else 0.
  int status() const { return status_; }

 private:
  int status_;
};

struct DownloadOptions {
  std::size_t retries = 4;
  double silence_seconds = 15;
  Progress progress = ignore_progress;  // In KiB.
};

// Fetches files whole or not at all. It tries again after what may pass, but gives up at once on a
// server that has never answered, so that being offline is found out quickly.
class Downloader {
 public:
  explicit Downloader(DownloadOptions options) : options_(std::move(options)) {}

  // A DownloadError gives the reason alone: the caller knows what to call the file, and the mend.
  Received fetch(const Download& download);

 private:
  HttpResponse receive(const Download& download, AtomicFile& file, Received& received);

  DownloadOptions options_;
  HttpClient client_;
  bool answered_ = false;
};

}  // namespace assay
