#pragma once

#include <optional>
#include <string>
#include <vector>

#include "corpus/formats/write_corpus.h"

namespace assay {

// Where a command puts a corpus.
struct CorpusDestination {
  Path path = "-";  // A file, a folder, or standard output.
  std::optional<CorpusFormat> format;
  bool force = false;  // Replace the corpus in a folder.

  bool is_standard_output() const { return path == "-"; }
};

// The files that reading `path_or_name` has drawn on, which no output may replace.
std::vector<Path> corpus_inputs(const std::string& path_or_name, const Corpus& corpus);

// Writes a file, or a folder with a file a split, and returns the files. A path with no extension
// is a folder, unless it is a file already.
std::vector<Path> deliver_corpus(const Cases& cases, const CorpusDestination& destination,
                                 const std::vector<Path>& inputs, WriteOptions options,
                                 const ByteSink& standard_output);

}  // namespace assay
