// Runs a target on its seeds and kept finds, with any compiler: assay_fuzz_replay TARGET FOLDER

#include <cstdio>

#include "tests/fuzz/targets.h"

// NOLINTNEXTLINE(bugprone-exception-escape): an exception that escapes is a failed test.
int main(int count, char** arguments) {
  if (count != 3) return 2;
  int status = 0;
  for (const assay::Path& file : std::filesystem::directory_iterator(arguments[2])) {
    std::fprintf(stderr, "%s\n", file.c_str());
    // A seed that is refused no longer leads a fuzzer past the first check.
    const bool taken = assay::fuzz::run_target(arguments[1], assay::read_bytes(file));
    if (taken == file.filename().string().starts_with("refused-")) {
      std::fprintf(stderr, "  was wrongly %s\n", taken ? "taken" : "refused");
      status = 1;
    }
  }
  return status;
}
