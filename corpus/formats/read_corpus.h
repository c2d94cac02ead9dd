#pragma once

#include <map>
#include <string>
#include <vector>

#include "corpus/case.h"
#include "corpus/formats/memory_table.h"
#include "support/error.h"
#include "support/limits.h"

namespace assay {

// By a case's id, the columns that are kept from classifiers, such as a second gold label.
using WithheldColumns = std::map<std::string, Slices>;

struct ReadOptions {
  std::vector<std::string> text_columns;  // None: recognise them by their names.
  std::string label_column;               // Likewise.
  Path label_file;  // If the corpus is a text a line, its labels in the same way.
  TableOptions table;
  LabelOptions labels;
  Limits limits;
  Notify notify = ignore_notice;
  Notify inform = ignore_notice;        // Of a download.
  WithheldColumns* withheld = nullptr;  // Filled, for one who writes the corpus out again.
};

// A corpus in any form of docs/corpora.md: a file, a folder, or "-" for standard input. It has at
// least one case. A text that lives in a file of its own is left there, and `file` is its path.
Corpus read_corpus(const Path& path, const ReadOptions& options);

// A corpus that a caller holds: one table, or one for each split.
struct CorpusTables {
  std::string name;
  std::vector<std::pair<Split, MemoryTable>> parts;
};

// Files that its rows name lie below the working folder.
Corpus read_corpus(const CorpusTables& tables, const ReadOptions& options);

}  // namespace assay
