#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "support/io/descriptor.h"

namespace assay {

using StringMap = std::map<std::string, std::string>;

struct ServerRequest {
  std::string method;
  std::string path;
  StringMap query;
  StringMap headers;  // Names in lower case.
  std::string body;
  int connection = 0;  // The same for the requests of one connection.

  // Empty if absent.
  std::string header(const std::string& name) const;
};

struct ServerResponse {
  enum class Fault {
    none,
    reset,    // The connection is reset in place of a response.
    cut_off,  // Half of the promised body is sent.
  };

  int status = 200;
  std::string body;
  StringMap headers;
  Fault fault = Fault::none;
  std::chrono::milliseconds delay{0};  // It ends early when the server does.
};

// An HTTP server on a free port of 127.0.0.1, with a thread for each connection.
class LoopbackServer {
 public:
  using Handler = std::function<ServerResponse(const ServerRequest&)>;

  explicit LoopbackServer(Handler handler);
  ~LoopbackServer();

  int port() const;
  std::string url() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

// A port of 127.0.0.1 that refuses connections, and that no other program can take meanwhile.
class ClosedPort {
 public:
  ClosedPort();

  const std::string& url() const { return url_; }

 private:
  Descriptor socket_;
  std::string url_;
};

}  // namespace assay
