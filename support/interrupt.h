#pragma once

#include <exception>
#include <stop_token>

// How a caller that outlives the work, such as Python, stops it. The program just ends on Ctrl-C.
namespace assay {

// It is no Error, so that nothing takes it for the fault of one case or one classifier.
struct Interrupted : std::exception {};

// Holds for this thread, and for those that `parallel_for` starts from it.
void heed_interrupts(std::stop_token token);
const std::stop_token& interrupt_token();

// For every loop and wait that may be long.
inline void check_interrupt() {
  if (interrupt_token().stop_requested()) throw Interrupted();
}

}  // namespace assay
