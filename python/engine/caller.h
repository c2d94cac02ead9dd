#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "classifiers/registry.h"

namespace assay::python {

namespace nb = nanobind;

// The Python thread that made a call. The engine works on threads of its own, which never touch
// Python, so this one stays free to hear Ctrl-C. The user's code runs only here, with the
// thread's own state, such as torch.no_grad().
class Caller {
 public:
  // `listener` has warn, note and progress; see _progress.py.
  explicit Caller(nb::handle listener);

  // With callbacks that reach the listener, and may outlive the call.
  Context context() const;

  // Gives up the interpreter's lock until `work` is done. A Python exception meanwhile, as from
  // Ctrl-C, interrupts it.
  void run(const std::function<void()>& work);

  // For the engine: waits until this thread has done `request`.
  void ask(const std::function<void()>& request);

  // For a request that takes long.
  void pass_on_news();

 private:
  struct News;

  void serve();

  nb::handle listener_;
  std::shared_ptr<News> news_;
  std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable_any changed_;
  const std::function<void()>* request_ = nullptr;
  bool is_done_ = false;
};

}  // namespace assay::python
