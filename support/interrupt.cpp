#include "support/interrupt.h"

#include <utility>

namespace assay {
namespace {

thread_local std::stop_token heeded;

}  // namespace

void heed_interrupts(std::stop_token token) { heeded = std::move(token); }

const std::stop_token& interrupt_token() { return heeded; }

}  // namespace assay
