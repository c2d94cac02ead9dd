#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "corpus/formats/read_corpus.h"

namespace assay {

// A fetched corpus is a folder with its cases, a notice for people, and this receipt.
struct FetchReceipt {
  std::string description;
  std::string licence;
  std::string credit;
  std::size_t cases = 0;
  std::size_t labels = 0;
  std::string entry_digest;
  std::string cases_sha256;
};

constexpr const char* fetched_cases_file = "cases.jsonl";
constexpr const char* fetched_notice_file = "NOTICE.md";
constexpr const char* fetched_receipt_file = ".assay-fetched.json";

// Where fetched corpora are found by name.
inline Path corpora_folder(const Path& cache) { return cache / "corpora"; }

void write_receipt(const Path& folder, const FetchReceipt& receipt);

// Nothing if the folder has none, or a damaged one. One of a later format is refused.
std::optional<FetchReceipt> read_receipt(const Path& folder);

// Refuses cases that are not as they were fetched.
void check_fetched_cases(const Path& folder, const FetchReceipt& receipt);

// Nothing for a name that no manifest gave. A public corpus that was not fetched is an Error: it is
// never downloaded here.
std::optional<Corpus> read_fetched_corpus(const std::string& name, const Path& corpora,
                                          const ReadOptions& options);

}  // namespace assay
