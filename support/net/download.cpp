#include "support/net/download.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "support/hash.h"
#include "support/net/throttle.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Fault = HttpResponse::Fault;

constexpr double longest_wait_seconds = 60;

bool may_pass(const HttpResponse& response) {
  if (response.fault == Fault::none) {
    return response.status == 408 || response.status == 429 || response.status >= 500;
  }
  return response.fault != Fault::misconfigured && response.fault != Fault::oversize;
}

DownloadError error_of(const HttpResponse& response, const Download& download) {
  if (response.fault == Fault::oversize) {
    return {"it is larger than " + describe_size(download.max_bytes), 0};
  }
  if (response.fault != Fault::none) return {response.fault_message, 0};
  return {fmt::format("HTTP {}", response.status), response.status};
}

bool is_intact(const Download& download, const AtomicFile& file, const Received& received) {
  return (download.sha256.empty() || download.sha256 == received.sha256) &&
         (!download.is_intact || download.is_intact(file.draft(), received));
}

}  // namespace

HttpResponse Downloader::receive(const Download& download, AtomicFile& file, Received& received) {
  const std::string work = fmt::format("{} (KiB)", download.file.filename().string());
  Sha256 digest;
  std::size_t total_kib = 0;
  HttpRequest request{.url = download.url,
                      .timeout_seconds = options_.silence_seconds,
                      .connect_seconds = answered_ ? 15.0 : 5.0,
                      .max_bytes = download.max_bytes};
  request.expect = [&](std::size_t bytes) { total_kib = bytes / 1024; };
  request.sink = [&](std::string_view bytes) {
    file.write(bytes);
    digest.add(bytes);
    received.bytes += bytes.size();
    options_.progress(work, received.bytes / 1024, total_kib);
  };
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    const bool at_home = origin_of(request.url) == origin_of(download.url);
    request.headers = at_home ? download.credentials : HttpHeaders{};
    HttpResponse response = client_.send(request);
    options_.progress(work, total_kib, total_kib);
    if (response.status != 0) answered_ = true;
    if (at_home) received.headers = response.headers;
    if (response.redirect.empty()) {
      received.sha256 = digest.finish();
      return response;
    }
    if (request.url.starts_with("https:") &&
        !ascii_lower(response.redirect).starts_with("https:")) {
      throw DownloadError("the server redirects from HTTPS to an unprotected address", 0);
    }
    request.url = response.redirect;
  }
  throw DownloadError("the server redirects without end", 0);
}

Received Downloader::fetch(const Download& download) {
  bool was_damaged = false;
  for (std::size_t tries = 0;; ++tries) {
    AtomicFile file(download.file);
    Received received;
    const HttpResponse response = receive(download, file, received);
    if (response.ok()) {
      if (is_intact(download, file, received)) {
        file.commit();
        return received;
      }
      // Twice wrong is a wrong file on the server, which more tries would not mend.
      if (std::exchange(was_damaged, true) || tries >= options_.retries) {
        throw DownloadError("what arrives is damaged: its checksum is wrong", 0);
      }
      continue;
    }
    const double wait = response.retry_after().value_or(0.1 * std::exp2(tries));
    if (!answered_ || !may_pass(response) || tries >= options_.retries ||
        wait > longest_wait_seconds) {
      throw error_of(response, download);
    }
    pause_for(std::chrono::duration<double>(wait));
  }
}

}  // namespace assay
