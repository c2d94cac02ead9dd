#pragma once

#include <cstddef>
#include <string>

namespace assay {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

// Past one of these comes a refusal that names the flag beside it.
struct Limits {
  std::size_t case_bytes = 256 * mebibyte;      // --max-case-size
  std::size_t archive_bytes = 2048 * mebibyte;  // --max-archive-size
  std::size_t reply_bytes = 16 * mebibyte;      // --max-reply-size
  std::size_t nesting = 200;                    // --max-nesting
  std::size_t labels = 10'000;                  // --max-labels
  std::size_t cases = 2'000'000;                // --max-cases; predictions may be five times that

  // --encoding: of corpora, predictions and logs. It travels here since every reader is given
  // these.
  std::string encoding = "UTF-8";
};

}  // namespace assay
