#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "corpus/case.h"
#include "corpus/formats/read_corpus.h"
#include "corpus/task.h"

namespace assay {

// The corpus that a command takes when it is given none.
constexpr const char* default_corpus = "ci-failures-v3";

// A corpus by path, or a built-in one by name.
Corpus open_corpus(const std::string& path_or_name, const ReadOptions& options);

// The labels that occur, also within sets, sorted.
std::vector<std::string> labels_of(const Corpus& corpus);
std::vector<std::string> labels_among(std::span<const Case* const> cases);

// A file's text as the task wants it shown to a classifier.
std::string prepared_text(const Path& file, const Task& task, const Limits& limits);

// Spells each label as the task does, refusing one that it lacks, and replaces each text by what
// a classifier is to be shown.
void prepare_texts(Corpus& corpus, const Task& task, const Limits& limits, std::size_t threads);

// Of what is scored and learnt from, whatever the order of the rows or the form of the file.
std::string corpus_hash(const Corpus& corpus);

// A corpus of sets, or one that was read as ordinal, makes its task so.
void adopt_scheme(Task& task, const Corpus& corpus);

// Lets classifiers answer with the other names that a corpus has for its labels, such as ids.
void adopt_other_names(Task& task, const LabelMap& names);

}  // namespace assay
