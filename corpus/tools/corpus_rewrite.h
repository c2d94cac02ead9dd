#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "corpus/tools/corpus_output.h"
#include "corpus/tools/corrections.h"

namespace assay {

// Which cases are written: the filters first, then the cap, then the sample.
struct SubsetOptions {
  std::vector<Split> splits;
  std::vector<std::string> labels;
  std::vector<std::string> where;  // KEY=VALUE
  std::optional<std::size_t> per_label;
  std::optional<std::size_t> limit;
  bool whole_groups = false;  // The sample takes a group whole or not at all.
};

struct RewriteOptions {
  std::string corpus;
  std::string task;
  ReadOptions reading;
  std::vector<std::string> corrections;  // Files of new labels, applied before the subset.
  SubsetOptions subset;
  std::uint64_t seed = 0;
  bool prepared = false;  // Write each text as classifiers are shown it.
  CorpusDestination destination;
};

// A share of the cases if under 1, else their number.
using Portion = double;

struct SplitOptions {
  std::optional<Portion> test;  // A fifth, unless the test split is kept.
  Portion validation = 0;
  std::string by;          // "time", a column, or nothing.
  bool keep_test = false;  // Split only the cases outside the corpus's test split.
};

using CountBySplit = std::array<std::size_t, 4>;  // Indexed by `Split`.

struct WrittenCorpus {
  std::string corpus;
  std::size_t read = 0;
  std::vector<Path> files;
  CountBySplit totals{};
  std::map<std::string, CountBySplit> labels;
  std::string method;  // How the split was made; empty for an export.
  std::optional<AppliedCorrections> corrections;
};

WrittenCorpus export_corpus(const RewriteOptions& options, const ByteSink& standard_output);

// Warns, through `options.reading`, of whatever it could not do as asked.
WrittenCorpus split_corpus(const RewriteOptions& options, const SplitOptions& split,
                           const ByteSink& standard_output);

}  // namespace assay
