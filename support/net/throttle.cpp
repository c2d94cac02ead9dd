#include "support/net/throttle.h"

#include <algorithm>

#include "support/interrupt.h"

namespace assay {

Throttle::Throttle(std::size_t most_in_flight, std::optional<double> per_minute)
    : most_(static_cast<double>(most_in_flight)),
      spacing_(std::chrono::duration_cast<Clock::duration>(
          std::chrono::duration<double>(per_minute ? 60 / *per_minute : 0))),
      allowed_(most_) {}

std::optional<Throttle::Clock::time_point> Throttle::enter(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  room_.wait(lock, stop, [&] { return static_cast<double>(in_flight_ + 1) <= allowed_; });
  if (stop.stop_requested()) return std::nullopt;
  ++in_flight_;
  const Clock::time_point now = Clock::now();
  const Clock::time_point start = std::max(now, next_start_);
  next_start_ = start + spacing_;
  lock.unlock();
  if (start == now || pause_for(start - now, stop)) return start;
  leave(start, false);
  return std::nullopt;
}

void Throttle::leave(Clock::time_point entered, bool rate_limited) {
  constexpr double regained_by_a_success = 0.2;
  const std::scoped_lock lock(mutex_);
  if (!rate_limited) {
    allowed_ = std::min(most_, allowed_ + regained_by_a_success);
  } else if (entered >= last_halved_) {
    // Requests that were already under way tell of the same limit, and do not halve it again.
    allowed_ = std::max(1.0, std::min(allowed_, static_cast<double>(in_flight_)) / 2);
    last_halved_ = Clock::now();
  }
  --in_flight_;
  room_.notify_all();
}

bool pause_for(std::chrono::duration<double> time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::stop_source either;
  const auto wake = [&] { either.request_stop(); };
  const std::stop_callback on_stop(stop, wake);
  const std::stop_callback on_interrupt(interrupt_token(), wake);
  std::condition_variable_any().wait_for(lock, either.get_token(), time, [] { return false; });
  check_interrupt();
  return !stop.stop_requested();
}

}  // namespace assay
