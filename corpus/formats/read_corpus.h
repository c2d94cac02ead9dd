#pragma once

#include <map>
#include <string>

#include "corpus/case.h"
#include "support/error.h"
#include "support/limits.h"

namespace assay {

// By a case's id, the columns that are kept from classifiers, such as a second gold label.
using WithheldColumns = std::map<std::string, Slices>;

struct ReadOptions {
  std::string text_column;   // Empty: recognise it by its name.
  std::string label_column;  // Likewise.
  Limits limits;
  Notify notify = ignore_notice;
  WithheldColumns* withheld = nullptr;  // Filled, for one who writes the corpus out again.
};

// A corpus in any form of docs/corpora.md: a file, a folder, or "-" for standard input. It has at
// least one case. A text that lives in a file of its own is left there, and `file` is its path.
Corpus read_corpus(const Path& path, const ReadOptions& options);

}  // namespace assay
