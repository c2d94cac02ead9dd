#include "tests/kit/loopback_server.h"

#include <httplib.h>

#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "support/text/text.h"

namespace assay {
namespace {

// The library's pool is small, and a kept-alive connection occupies one of its threads.
class ThreadEach : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> work) override { threads_.emplace_back(std::move(work)); }
  void shutdown() override { threads_.clear(); }

 private:
  std::vector<std::jthread> threads_;
};

std::string url_of(int port) { return "http://127.0.0.1:" + std::to_string(port); }

int port_of(int socket, decltype(&::getsockname) which_end) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  const bool found = which_end(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0;
  return found && address.sin_family == AF_INET ? ntohs(address.sin_port) : 0;
}

// The library does not tell a handler its socket, so it is found by its two ports.
void reset_connection(int own_port, int peer_port) {
  for (int socket = 0; socket < FD_SETSIZE; ++socket) {
    if (port_of(socket, ::getpeername) != peer_port) continue;
    if (port_of(socket, ::getsockname) != own_port) continue;
    const sockaddr nowhere{.sa_family = AF_UNSPEC};
    if (::connect(socket, &nowhere, sizeof nowhere) != 0) ::shutdown(socket, SHUT_RDWR);
    return;
  }
}

ServerRequest request_from(const httplib::Request& raw) {
  ServerRequest request{.method = raw.method,
                        .path = raw.path,
                        .query = {raw.params.begin(), raw.params.end()},
                        .body = raw.body,
                        .connection = raw.remote_port};
  for (const auto& [name, value] : raw.headers) request.headers[ascii_lower(name)] = value;
  return request;
}

}  // namespace

std::string ServerRequest::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

class LoopbackServer::Engine : httplib::Server {
 public:
  explicit Engine(LoopbackServer::Handler handler) : handler_(std::move(handler)) {
    const auto serve = [this](const httplib::Request& request, httplib::Response& response) {
      send(handler_(request_from(request)), request.remote_port, response);
    };
    Get(".*", serve).Post(".*", serve).Put(".*", serve).Patch(".*", serve).Delete(".*", serve);
    new_task_queue = [] { return new ThreadEach; };
    set_tcp_nodelay(true).set_keep_alive_max_count(1'000'000);
    set_socket_options([](socket_t) {});  // By default, two servers may share a port.
    port_ = bind_to_any_port("127.0.0.1");
    // The library's backlog of 5 would make a burst of clients wait a second.
    if (port_ < 0 || ::listen(svr_sock_, SOMAXCONN) != 0) throw std::runtime_error("cannot listen");
    listener_ = std::jthread([this] { listen_after_bind(); });
    while (!is_running()) std::this_thread::yield();
  }

  ~Engine() override {
    ending_.request_stop();
    stop();
  }

  int port() const { return port_; }

 private:
  void send(ServerResponse planned, int peer_port, httplib::Response& response) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, ending_.get_token(), planned.delay,
                                           [] { return false; });
    if (planned.fault == ServerResponse::Fault::reset) reset_connection(port_, peer_port);
    response.status = planned.status;
    const auto own_type = planned.headers.extract("content-type");
    const std::string type = own_type ? own_type.mapped() : "application/json";
    for (const auto& [name, value] : planned.headers) response.set_header(name, value);
    if (planned.fault != ServerResponse::Fault::cut_off) {
      response.set_content(planned.body, type);
      return;
    }
    response.set_content_provider(planned.body.size(), type,
                                  [body = planned.body](auto, auto, httplib::DataSink& sink) {
                                    sink.write(body.data(), body.size() / 2);
                                    return false;
                                  });
  }

  LoopbackServer::Handler handler_;
  int port_ = 0;
  std::stop_source ending_;
  std::jthread listener_;
};

LoopbackServer::LoopbackServer(Handler handler)
    : engine_(std::make_unique<Engine>(std::move(handler))) {}

LoopbackServer::~LoopbackServer() = default;

int LoopbackServer::port() const { return engine_->port(); }
std::string LoopbackServer::url() const { return url_of(port()); }

ClosedPort::ClosedPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot take a port");
  }
  url_ = url_of(port_of(socket_.get(), ::getsockname));
}

}  // namespace assay
