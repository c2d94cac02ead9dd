#pragma once

#include <nlohmann/json.hpp>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/json/json.h"
#include "tests/kit/loopback_server.h"

namespace assay {

enum class Protocol { ollama, claude, openai };

// One request for a reply, whatever the protocol.
struct Asked {
  Protocol protocol = Protocol::openai;
  ServerRequest request;
  Json body;
  std::string system;
  std::vector<std::string> turns;
  int ticket = -1;  // The last N of "ticket-N" in the first turn.
  int attempt = 1;  // How many requests have been about this ticket.

  bool is_repair() const { return turns.size() > 1; }
};

struct Said {
  enum class Stop { complete, length, refusal };

  std::string text;
  Stop stop = Stop::complete;
};

// The label that `tickets` gives this one.
std::string label_of_ticket(int ticket);

// A verdict's JSON, with one true quote.
std::string verdict_on(int ticket, const std::string& label = "", double confidence = 0.9);

// An error in a protocol's own form.
ServerResponse service_error(Protocol protocol, int status, const std::string& type,
                             const std::string& message);

// Makes a fifth of the attempts fail, at random: resets, 429, 500, cut-off bodies and stalls.
std::optional<ServerResponse> fail_a_fifth(const Asked& asked);

// Stands in for Ollama, Anthropic's Messages and Message Batches, and OpenAI's chat completions.
// It holds requests to their documented rules, and knows every model but "missing". There is no
// model behind it, so what it scores says nothing of any.
class ModelServer {
 public:
  static constexpr const char* key = "stand-in-key-0123456789";
  static constexpr int input_tokens = 1000;
  static constexpr int prefix_tokens = 2000;  // More, when Claude caches a prefix.
  static constexpr double logprob = -0.1;  // Of each token: a quote, a space, or what is between.

  // Change these only while no request is under way.
  std::function<Said(const Asked&)> model = [](const Asked& asked) {
    return Said{verdict_on(asked.ticket)};
  };
  std::function<std::optional<ServerResponse>(const Asked&)> trouble;  // In place of the reply.
  std::function<std::optional<Json>(const Asked&)> batch_trouble;      // In place of a result.
  std::chrono::milliseconds delay{0};
  std::string digest = "a80c4f17acd5";
  std::size_t context_tokens = 131'072;
  std::size_t bytes_a_token = 4;
  int output_tokens = 100;
  bool gives_logprobs = true;
  std::atomic<bool> batches_end = true;

  // The settings that send all three kinds of classifier here.
  std::vector<std::string> environment() const;
  std::string url() const { return server_.url(); }
  int port() const { return server_.port(); }

  std::vector<Asked> asked() const;
  std::vector<Asked> asked_about(int ticket) const;
  std::map<int, int> replies_by_ticket() const;  // Those that would be paid for.
  int replies() const;
  int requests() const { return requests_; }  // On any route.
  int polls() const { return polls_; }
  std::vector<std::size_t> batch_sizes() const;

 private:
  ServerResponse route(const ServerRequest& request);
  Asked note(Protocol protocol, const ServerRequest& request, const Json& body);
  std::optional<ServerResponse> rejection(const Asked& asked) const;
  ServerResponse chat(const Asked& asked);
  Json reply_to(const Asked& asked);
  Json claude_usage(const Asked& asked);
  ServerResponse create_batch(const ServerRequest& request);
  ServerResponse show_batch(const std::string& rest_of_path);

  mutable std::mutex mutex_;
  std::vector<Asked> asked_;
  std::map<int, int> attempts_;
  std::map<int, int> replies_;
  std::set<std::string> cached_prefixes_;
  std::map<std::string, std::vector<Json>> batches_;
  std::atomic<int> requests_ = 0;
  std::atomic<int> polls_ = 0;
  LoopbackServer server_{[this](const ServerRequest& request) { return route(request); }};
};

}  // namespace assay
