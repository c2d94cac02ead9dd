#pragma once

#include <string>
#include <vector>

#include "corpus/tools/fetched.h"
#include "corpus/tools/public_corpora.h"
#include "support/progress.h"

namespace assay {

struct FetchOptions {
  Path corpora;        // Each corpus gets a folder of its name in this one.
  std::string mirror;  // An address or a folder with NAME/FILE, in place of the publishers.
  bool force = false;  // Fetch again, whatever is there.
  Limits limits;
  Notify notify = ignore_notice;
  Progress progress = ignore_progress;
};

struct FetchedCorpus {
  std::string name;
  Path folder;
  FetchReceipt receipt;
  bool downloaded = false;  // False if it was there already.
};

// Gets the named entries, each verified, and whole or not at all. An unknown name is refused before
// anything is asked of a server.
std::vector<FetchedCorpus> fetch_corpora(const std::vector<std::string>& names,
                                         const std::vector<PublicCorpus>& entries,
                                         const FetchOptions& options);

}  // namespace assay
