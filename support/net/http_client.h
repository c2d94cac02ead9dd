#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "support/limits.h"

namespace assay {

using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string url;
  HttpHeaders headers;
  std::optional<std::string> body;  // With one, the request is a POST.
  std::string method;               // In place of POST, such as PATCH.
  bool headers_only = false;        // A HEAD request.
  bool follow_redirects = false;
  double timeout_seconds = 120;  // For the whole exchange; with a sink, for a silence.
  double connect_seconds = 10;
  std::size_t max_bytes = 16 * mebibyte;

  // If set, it takes the body of a 2xx response in pieces, and what it throws is let through.
  std::function<void(std::string_view bytes)> sink;

  // If set, it learns the length that the server states, before the sink gets its first piece.
  std::function<void(std::size_t bytes)> expect;
};

struct HttpResponse {
  enum class Fault { none, unreachable, misconfigured, timeout, broken, oversize, stopped };

  Fault fault = Fault::none;
  std::string fault_message;
  int status = 0;
  HttpHeaders headers;  // Names in lower case.
  std::string body;
  std::string redirect;  // The whole address that a 3xx points to.
  double seconds = 0;

  bool ok() const { return fault == Fault::none && status >= 200 && status < 300; }

  // The seconds that the server asks to wait.
  std::optional<double> retry_after() const;
};

// Sends requests over kept-alive connections, from any number of threads. It obeys the usual proxy
// and certificate variables, but never goes through a proxy to this machine.
class HttpClient {
 public:
  HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  HttpResponse send(const HttpRequest& request, const std::stop_token& stop = {});

 private:
  std::mutex mutex_;
  std::vector<void*> idle_;
};

constexpr int most_redirects = 10;

// The scheme, host and port, in lower case. A key is not sent on to another.
std::string origin_of(std::string_view url);

}  // namespace assay
