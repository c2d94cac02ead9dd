#pragma once

#include <optional>
#include <string_view>

#include "corpus/formats/read_corpus.h"
#include "corpus/splits.h"
#include "support/io/gzip_writer.h"

namespace assay {

enum class CorpusFormat { jsonl, json, csv, tsv, parquet };

// By the extension, before any ".gz".
std::optional<CorpusFormat> corpus_format_of(const Path& file);

// ".jsonl", and so on.
std::string_view extension_of(CorpusFormat format);

struct WriteOptions {
  std::optional<CorpusFormat> format;  // Absent: by the file's extension, else JSON Lines.
  const WithheldColumns* withheld = nullptr;
  Limits limits;                // For the texts that are still in files.
  bool files_are_logs = false;  // Then they keep their carriage returns, which excerpts heed.
};

// Writes the cases in their order, so that `read_corpus` gives the same ones back. A text that
// lives in a file of its own is written in the row.
void write_corpus_rows(const Cases& cases, const ByteSink& sink, const WriteOptions& options = {});

// The same to a file, whole or not at all, and gzipped if its name ends in ".gz".
void write_corpus(const Cases& cases, const Path& file, const WriteOptions& options = {});

// Every case, in the corpus's order.
Cases every_case(const Corpus& corpus);

}  // namespace assay
