#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "support/net/download.h"

// Files from the Hugging Face hub, or from the mirror that HF_ENDPOINT names.
namespace assay {

// OWNER/NAME[@REVISION]
struct HubName {
  std::string repository;
  std::string revision = "main";
};

// Nothing for text of another form.
std::optional<HubName> parse_hub_name(std::string_view text);

std::string hub_address();
bool hub_is_offline();

struct HubFile {
  std::string route;  // After the hub's address.
  Path file;
  std::string sha256;  // Empty if it is not known beforehand.
  std::size_t max_bytes = 64 * mebibyte;
};

class HubDownloader {
 public:
  explicit HubDownloader(Progress progress = ignore_progress);

  // Whole, and as the hub's tag says it should be, or a DownloadError.
  Received fetch(const HubFile& wanted);

 private:
  Downloader downloader_;
};

// Empty if there is none.
std::string header_in(const Received& received, const char* name);

}  // namespace assay
