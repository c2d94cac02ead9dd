#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <stop_token>

namespace assay {

// Admits requests to a server: at most so many at once and so many a minute. A rate limit halves
// the number in flight, and successes win it back.
class Throttle {
 public:
  using Clock = std::chrono::steady_clock;

  Throttle(std::size_t most_in_flight, std::optional<double> per_minute);

  // Waits for a turn and returns when it began, or nothing if stopped first.
  std::optional<Clock::time_point> enter(const std::stop_token& stop);
  void leave(Clock::time_point entered, bool rate_limited);

 private:
  const double most_;
  const Clock::duration spacing_;
  std::mutex mutex_;
  std::condition_variable_any room_;
  double allowed_;
  std::size_t in_flight_ = 0;
  Clock::time_point next_start_;
  Clock::time_point last_halved_;
};

// Sleeps, unless it is stopped first. True if the whole time passed.
bool pause_for(std::chrono::duration<double> time, const std::stop_token& stop = {});

}  // namespace assay
