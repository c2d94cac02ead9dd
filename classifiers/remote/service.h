#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "classifiers/registry.h"
#include "classifiers/remote/endpoint.h"
#include "support/json/json.h"
#include "support/net/throttle.h"

namespace assay {

struct ServiceDefaults {
  std::size_t jobs = 8;
  double timeout_seconds = 120;
};

struct Call {
  std::string path;                 // After the endpoint's address.
  std::optional<std::string> body;  // With one, it is a POST.

  // Whether a 2xx body is all there. One that is not is asked for again.
  std::function<bool(const std::string& body)> is_whole;

  // Whether a 5xx's complaint is about this request, as some servers have it, and would only recur.
  std::function<bool(const std::string& complaint)> is_rejection;

  // False for a request that must not be sent again unless the server surely turned it away.
  bool repeatable = true;

  // It asks about the server or the model, so its success does not show that cases are served.
  bool is_preparation = false;
  std::optional<std::size_t> max_bytes;
};

// A 2xx, a 4xx that is about this one request, or a failure.
struct Answer {
  int status = 0;
  std::string body;  // Without secrets.
  double seconds = 0;
  std::optional<Failure> failure;

  bool ok() const { return !failure && status >= 200 && status < 300; }

  // What an error's body says, wherever the service puts it.
  std::string complaint() const;
};

// A server that a classifier asks. It retries what may pass, slows down when told to, and throws
// an Error for what dooms the run: a wrong key, a spent quota, or a server that is down.
class Service {
 public:
  Service(Spec spec, Endpoint endpoint, const Context& context, const ServiceDefaults& defaults);

  // Safe to call from any thread.
  Answer call(const Call& call);

  // Calls `work` for each index, with up to `--jobs` at once. When one throws, the others stop
  // waiting and start nothing new, and that exception is rethrown.
  void for_each(std::size_t count, const std::function<void(std::size_t index)>& work);

  // Sleeps. In `for_each`, it ends the work if another has thrown.
  void pause(double seconds) const;

  const Endpoint& endpoint() const { return endpoint_; }
  const Spec& spec() const { return spec_; }

  // The address without a password or token, to show and to store.
  const std::string& shown_url() const { return shown_url_; }

 private:
  HttpResponse send_once(const Call& call);
  void refuse_if_doomed(const HttpResponse& response) const;
  Answer give_up(const HttpResponse& last, std::size_t tries);

  Spec spec_;
  Endpoint endpoint_;
  std::string shown_url_;
  std::size_t jobs_;
  std::size_t retries_;
  double timeout_seconds_;
  std::size_t max_bytes_;
  HttpClient client_;
  Throttle throttle_;
  std::stop_source stop_;
  std::atomic<bool> reached_ = false;
  std::atomic<bool> served_a_post_ = false;
  std::atomic<std::size_t> given_up_in_a_row_ = 0;
  std::atomic<std::uint64_t> backoffs_ = 0;
};

}  // namespace assay
