#include "corpus/tools/corpus_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "corpus/formats/columns.h"
#include "corpus/formats/folder_layout.h"
#include "corpus/formats/write_parts.h"
#include "corpus/partition.h"
#include "support/io/inputs.h"
#include "support/text/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

bool is_folder(const Path& path) {
  return fs::exists(path) ? fs::is_directory(path) : !path.has_extension();
}

void refuse_input(const Path& file, const std::vector<Path>& inputs) {
  std::error_code absent;
  const Path folder = fs::weakly_canonical(fs::absolute(file), absent).parent_path();
  const bool there = fs::is_regular_file(file, absent);
  for (const Path& input : inputs) {
    if (there && fs::equivalent(file, input, absent)) {
      throw Error(Place{file.string()}, "this is the input, which is never written over",
                  {"name another place with -o"});
    }
  }
  refuse_to_replace_input(file);
  if (inputs.empty() || !fs::is_directory(inputs.front(), absent)) return;
  const Path corpus = fs::canonical(inputs.front());
  if (std::ranges::mismatch(corpus, folder).in1 == corpus.end()) {
    throw Error(Place{file.string()},
                "this is inside the corpus's folder, and would be read as a part of it",
                {"name a place outside " + inputs.front().string() + " with -o"});
  }
}

// The files that would be read with new ones in the folder, or in place of them.
std::vector<Path> corpus_files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = ascii_lower(bare_name(entry.path()));
    if (corpus_format_of(entry.path()) && (name == "cases" || split_named(name))) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Path> write_folder(const Cases& cases, const CorpusDestination& destination,
                               const std::vector<Path>& inputs, const WriteOptions& options) {
  const bool all_split = std::ranges::count(cases, Split::none, &Case::split) == 0;
  const std::string extension(extension_of(options.format.value_or(CorpusFormat::jsonl)));
  std::map<Split, Cases> parts;
  for (const Case* item : cases) parts[all_split ? item->split : Split::none].push_back(item);
  const auto file_of = [&](Split split) {
    return destination.path / ((all_split ? name_of_split(split) : "cases") + extension);
  };
  const std::vector<Path> earlier = corpus_files_in(destination.path);
  for (const Path& file : earlier) refuse_input(file, inputs);
  for (const auto& part : parts) refuse_input(file_of(part.first), inputs);
  if (!earlier.empty() && !destination.force &&
      !fs::exists(destination.path / unfinished_corpus_mark)) {
    throw Error(Place{destination.path.string()},
                "the folder holds a corpus already: " +
                    join_some(std::vector<std::string>(earlier.begin(), earlier.end())),
                {"name another with -o, or replace those files with --force"});
  }
  std::vector<Path> files;
  std::map<Path, Cases> by_file;
  for (auto& [split, part] : parts) by_file[files.emplace_back(file_of(split))] = std::move(part);
  write_corpus_parts(by_file, earlier, options);
  return files;
}

}  // namespace

std::vector<Path> corpus_inputs(const std::string& path_or_name, const Corpus& corpus) {
  std::vector<Path> inputs{path_or_name == "-" ? "/dev/stdin" : path_or_name};
  for (const Case& item : corpus.cases) {
    if (!item.file.empty()) inputs.push_back(item.file);
  }
  return inputs;
}

std::vector<Path> deliver_corpus(const Cases& cases, const CorpusDestination& destination,
                                 const std::vector<Path>& inputs, WriteOptions options,
                                 const ByteSink& standard_output) {
  options.format = destination.format;
  const Path& path = destination.path;
  if (destination.is_standard_output()) {
    write_corpus_rows(cases, standard_output, options);
    return {};
  }
  if (is_folder(path)) return write_folder(cases, destination, inputs, options);
  refuse_input(path, inputs);
  if (!options.format && path.has_extension() && !corpus_format_of(path)) {
    throw Error(Place{path.string()}, "cannot tell the format from the name",
                {"end it in .jsonl, .json, .csv or .tsv, with .gz if you like; or give --format",
                 fmt::format("for a folder, write {}/", path.string())});
  }
  write_corpus(cases, path, options);
  return {path};
}

}  // namespace assay
