#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/registry.h"
#include "support/io/descriptor.h"
#include "support/io/file_digests.h"
#include "support/net/hub_download.h"

namespace assay {

constexpr int hub_manifest_format = 1;

struct HubCopy {
  bool has_weights = false;
  std::vector<std::string> damaged;  // Files that are gone, or not as they were downloaded.
};

// Checks a downloaded model's folder against its manifest, and changes nothing.
HubCopy inspect_hub_copy(const Path& folder);

// The copy in the cache of one model on the Hugging Face hub. A file that is there and intact is
// never asked for again, nor is one that the hub has said is absent.
class HubModel {
 public:
  // `pins` has the SHA-256 that some files must have, whatever the server says.
  HubModel(HubName name, std::map<std::string, std::string> pins, FileDigests& digests,
           const Context& context);

  const Path& folder() const { return folder_; }

  // Whether the model has such a file, which then lies intact in the folder. A file that cannot be
  // got is Unavailable.
  bool provide(const std::string& file);

 private:
  std::optional<bool> recorded(const std::string& file);
  void read_manifest();
  void write_manifest() const;
  void take_turn();
  std::string download(const std::string& file);

  HubName name_;
  std::map<std::string, std::string> pins_;
  FileDigests& digests_;
  const Context& context_;
  Path folder_;
  Descriptor in_use_;  // Keeps `assay cache prune` from the models while one is being opened.
  std::map<std::string, std::string> manifest_;  // Each file's SHA-256; empty if it is absent.
  std::string commit_;
  std::optional<Descriptor> lock_;
  std::optional<HubDownloader> downloader_;
};

}  // namespace assay
