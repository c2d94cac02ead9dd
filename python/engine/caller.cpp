#include "python/engine/caller.h"

#include <nanobind/stl/string.h>

#include <set>
#include <thread>
#include <utility>

#include "support/interrupt.h"
#include "support/io/environment.h"
#include "support/text/display.h"

namespace assay::python {
namespace {

constexpr std::chrono::milliseconds look_interval(20);
constexpr std::chrono::milliseconds progress_interval(200);

}  // namespace

struct Caller::News {
  struct Step {
    std::string work;
    std::size_t done;
    std::size_t total;
  };

  std::mutex mutex;
  std::set<std::string> told;
  std::vector<std::pair<const char*, std::string>> waiting;  // With the listener's method.
  std::optional<Step> step;
};

Caller::Caller(nb::handle listener) : listener_(listener), news_(std::make_shared<News>()) {}

Context Caller::context() const {
  const auto teller = [&](const char* method) {
    return [news = news_, method](const std::string& message) {
      const std::scoped_lock lock(news->mutex);
      if (news->told.insert(message).second) news->waiting.emplace_back(method, printable(message));
    };
  };
  const auto progress = [news = news_](std::string_view work, std::size_t done, std::size_t total) {
    const std::scoped_lock lock(news->mutex);
    news->step = {std::string(work), done, total};
  };
  return {.cache_folder = cache_folder(),
          .notify = teller("warn"),
          .progress = progress,
          .inform = teller("note")};
}

void Caller::pass_on_news() {
  const auto now = std::chrono::steady_clock::now();
  std::unique_lock lock(news_->mutex);
  const auto waiting = std::exchange(news_->waiting, {});
  const auto step =
      now - shown_ < progress_interval ? std::nullopt : std::exchange(news_->step, {});
  lock.unlock();
  for (const auto& [method, message] : waiting) listener_.attr(method)(message);
  if (!step) return;
  shown_ = now;
  listener_.attr("progress")(printable(step->work), step->done, step->total);
}

void Caller::ask(const std::function<void()>& request) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, interrupt_token(), [&] { return request_ == nullptr; });
  check_interrupt();
  request_ = &request;
  changed_.notify_all();
  changed_.wait(lock, interrupt_token(), [&] { return request_ != &request; });
  check_interrupt();
}

void Caller::serve() {
  for (bool is_done = false; !is_done;) {
    const std::function<void()>* request = nullptr;
    {
      const nb::gil_scoped_release released;
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, look_interval, [&] { return is_done_ || request_ != nullptr; });
      is_done = is_done_;
      request = request_;
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    pass_on_news();
    if (request == nullptr) continue;
    (*request)();
    const std::scoped_lock lock(mutex_);
    request_ = nullptr;
    changed_.notify_all();
  }
}

void Caller::run(const std::function<void()>& work) {
  std::exception_ptr fault;
  std::jthread engine([&](std::stop_token token) {
    heed_interrupts(std::move(token));
    try {
      work();
    } catch (...) {
      fault = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    is_done_ = true;
    changed_.notify_all();
  });
  try {
    serve();
  } catch (...) {
    const nb::gil_scoped_release released;
    engine.request_stop();
    engine.join();
    throw;
  }
  if (fault) std::rethrow_exception(fault);
}

}  // namespace assay::python
