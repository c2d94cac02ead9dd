#include "support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "support/interrupt.h"

namespace assay {

std::size_t available_cores() {
#ifdef __linux__
  // A scheduler such as Slurm grants a few of the machine's cores.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t index)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex fault_mutex;
  std::exception_ptr fault;
  std::size_t fault_index = count;
  const auto take_turns = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        check_interrupt();
        work(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(fault_mutex);
        if (index < fault_index) fault = std::current_exception();
        fault_index = std::min(fault_index, index);
      }
    }
  };
  {
    const std::size_t wanted = std::min(count, threads == 0 ? available_cores() : threads);
    std::vector<std::jthread> others;
    while (others.size() + 1 < wanted) {
      others.emplace_back([&, token = interrupt_token()] {
        heed_interrupts(token);
        take_turns();
      });
    }
    take_turns();
  }
  if (fault) std::rethrow_exception(fault);
}

}  // namespace assay
