#pragma once

#include <string>
#include <vector>

#include "corpus/case.h"
#include "support/error.h"

namespace assay {

// A file of rows or, with a label, the text of one case.
struct FolderEntry {
  Path path;  // From the corpus's folder.
  Split split = Split::none;
  std::string label;
  Path labels;  // If the file is a text a line, the file of their labels.
};

// What to read in a corpus's folder, in a fixed order. Says what else looks like data.
std::vector<FolderEntry> list_corpus_folder(const Path& folder, const Notify& notify);

// "train" for train.csv.gz.
std::string bare_name(const Path& file);

// Lies in a folder while the files of its corpus are being replaced.
constexpr const char* unfinished_corpus_mark = ".assay-unfinished";

// An Error for such a folder, and for a file of its corpus.
void refuse_unfinished_corpus(const Path& path, bool is_folder);

}  // namespace assay
