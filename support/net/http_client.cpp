#include "support/net/http_client.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <exception>
#include <memory>

#include "support/interrupt.h"
#include "support/io/environment.h"
#include "support/text/text.h"
#include "support/version.h"

namespace assay {
namespace {

using Fault = HttpResponse::Fault;

struct Transfer {
  const HttpRequest& request;
  const std::stop_token& stop;
  HttpResponse response;
  std::size_t received = 0;
  std::exception_ptr sink_fault;
};

std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  HttpResponse& response = static_cast<Transfer*>(context)->response;
  const std::string_view line(bytes, size);
  if (line.starts_with("HTTP/")) {
    response.headers.clear();
    response.status =
        static_cast<int>(parse_number(line.substr(line.find(' ') + 1, 3)).value_or(0));
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    response.headers[ascii_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  return size;
}

void announce_length(const Transfer& transfer) {
  const auto stated = transfer.response.headers.find("content-length");
  if (!transfer.request.expect || stated == transfer.response.headers.end()) return;
  const double bytes = parse_number(stated->second).value_or(0);
  if (bytes > 0 && bytes < 1e18) transfer.request.expect(static_cast<std::size_t>(bytes));
}

std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  transfer.received += size;
  if (transfer.received > transfer.request.max_bytes) return 0;
  try {
    if (transfer.request.sink && transfer.response.ok()) {
      if (transfer.received == size) announce_length(transfer);
      transfer.request.sink({bytes, size});
    } else {
      transfer.response.body.append(bytes, size);
    }
  } catch (...) {
    transfer.sink_fault = std::current_exception();
    return 0;
  }
  return size;
}

int on_tick(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  const bool is_stopped = static_cast<Transfer*>(context)->stop.stop_requested();
  return is_stopped || interrupt_token().stop_requested() ? 1 : 0;
}

Fault fault_of(CURLcode code, CURL* handle) {
  curl_off_t connected_after = 0;
  curl_easy_getinfo(handle, CURLINFO_PRETRANSFER_TIME_T, &connected_after);
  switch (code) {
    case CURLE_OK:
      return Fault::none;
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_SSL_CONNECT_ERROR:
      return Fault::unreachable;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_TOO_MANY_REDIRECTS:
      return Fault::misconfigured;
    case CURLE_OPERATION_TIMEDOUT:
      return connected_after == 0 ? Fault::unreachable : Fault::timeout;
    case CURLE_WRITE_ERROR:
      return Fault::oversize;
    case CURLE_ABORTED_BY_CALLBACK:
      return Fault::stopped;
    default:
      return Fault::broken;
  }
}

void set_surroundings(CURL* handle) {
  const std::string direct = environment("no_proxy").value_or(environment("NO_PROXY").value_or(""));
  const std::string with_loopback = direct == "*" ? direct : "localhost,127.0.0.1,::1," + direct;
  curl_easy_setopt(handle, CURLOPT_NOPROXY, with_loopback.c_str());
  for (const char* name : {"REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const auto file = environment(name))
      curl_easy_setopt(handle, CURLOPT_CAINFO, file->c_str());
  }
  if (const auto folder = environment("SSL_CERT_DIR")) {
    curl_easy_setopt(handle, CURLOPT_CAPATH, folder->c_str());
  }
  curl_easy_setopt(handle, CURLOPT_USERAGENT, ("assay/" + std::string(version())).c_str());
}

void set_request(CURL* handle, Transfer& transfer) {
  const HttpRequest& request = transfer.request;
  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  // A release may run with a libcurl before 7.85, which would ignore this option's successor.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS, long{CURLPROTO_HTTP | CURLPROTO_HTTPS});
#pragma GCC diagnostic pop
  if (request.body) {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body->data());
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body->size()));
  }
  if (!request.method.empty()) {
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  }
  if (request.headers_only) curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
  curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, request.follow_redirects ? 1L : 0L);
  curl_easy_setopt(handle, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS,
                   static_cast<long>(request.connect_seconds * 1000));
  if (request.sink) {
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME,
                     std::max(1L, static_cast<long>(request.timeout_seconds)));
  } else {
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                     std::max(1L, static_cast<long>(request.timeout_seconds * 1000)));
  }
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(handle, CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_tick);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

auto header_list(const HttpHeaders& headers) {
  // Without "Expect:", a large body first waits a round trip for leave to be sent.
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  for (const auto& [name, value] : headers)
    list = curl_slist_append(list, (name + ": " + value).c_str());
  return std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>(list, curl_slist_free_all);
}

}  // namespace

std::optional<double> HttpResponse::retry_after() const {
  if (const auto found = headers.find("retry-after-ms"); found != headers.end()) {
    if (const auto milliseconds = parse_number(found->second))
      return std::max(0.0, *milliseconds / 1000);
  }
  const auto found = headers.find("retry-after");
  if (found == headers.end()) return std::nullopt;
  if (const auto wait = parse_number(found->second)) return std::max(0.0, *wait);
  const std::time_t until = curl_getdate(found->second.c_str(), nullptr);
  if (until < 0) return std::nullopt;
  return std::max(0.0, std::difftime(until, std::time(nullptr)));
}

HttpClient::HttpClient() {
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
}

HttpClient::~HttpClient() {
  for (void* handle : idle_) curl_easy_cleanup(handle);
}

HttpResponse HttpClient::send(const HttpRequest& request, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(curl_easy_init());
  CURL* handle = idle_.back();
  idle_.pop_back();
  lock.unlock();

  Transfer transfer{request, stop};
  const auto headers = header_list(request.headers);
  std::array<char, CURL_ERROR_SIZE> reason{};
  set_surroundings(handle);
  set_request(handle, transfer);
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, reason.data());
  const CURLcode code = curl_easy_perform(handle);
  transfer.response.fault = fault_of(code, handle);
  if (code != CURLE_OK) {
    transfer.response.fault_message = reason[0] != 0 ? reason.data() : curl_easy_strerror(code);
  }
  curl_easy_getinfo(handle, CURLINFO_TOTAL_TIME, &transfer.response.seconds);
  const char* redirect = nullptr;
  curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &redirect);
  if (redirect != nullptr) transfer.response.redirect = redirect;
  curl_easy_reset(handle);  // It keeps its connection.

  lock.lock();
  idle_.push_back(handle);
  if (transfer.sink_fault) std::rethrow_exception(transfer.sink_fault);
  if (transfer.response.fault == Fault::stopped) check_interrupt();
  return std::move(transfer.response);
}

std::string origin_of(std::string_view url) {
  return ascii_lower(url.substr(0, url.find_first_of("/?#", url.find("://") + 3)));
}

}  // namespace assay
