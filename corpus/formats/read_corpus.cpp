#include "corpus/formats/read_corpus.h"

#include "corpus/formats/case_files.h"
#include "corpus/formats/corpus_builder.h"
#include "corpus/formats/folder_layout.h"
#include "corpus/formats/read_new_cases.h"
#include "support/io/byte_source.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

void add_row_file(const Path& path, Split split, const Limits& limits, CorpusBuilder& builder) {
  auto bytes = open_bytes(path, limits);
  // A pipe has no folder of its own, so its paths start from the working one.
  const bool piped = path == "-" || path == "/dev/stdin" || path.parent_path() == "/dev/fd";
  const CaseFiles files(piped ? "." : path.parent_path(), limits);
  builder.add_rows(std::move(bytes),
                   {.name = input_name(path),
                    .split = split,
                    .names_file = [&](std::string_view value) { return files.names_file(value); },
                    .attach_file = [&](std::string_view name, const Place& place,
                                       Case& item) { item.file = files.find(name, place); }});
}

void add_folder(const Path& folder, const ReadOptions& options, CorpusBuilder& builder) {
  const CaseFiles files(folder, options.limits);
  const Place place{folder.string()};
  for (const auto& [path, split, label] : list_corpus_folder(folder, options.notify)) {
    if (label.empty()) {
      add_row_file(folder / path, split, options.limits, builder);
    } else {
      builder.add({.file = files.find(path.string(), place), .label = label, .split = split},
                  place);
    }
  }
}

// A file with a stock name is known by its folder.
std::string corpus_name(const Path& path, bool is_folder) {
  if (path == "-") return "stdin";
  std::string name = bare_name(path);
  if (!is_folder && name != "cases" && name != "manifest") return name;
  const Path whole = fs::absolute(path);
  return fs::canonical(is_folder ? whole : whole.parent_path()).filename().string();
}

Corpus read_cases(const Path& path, const ReadOptions& options, bool labelled) {
  CorpusBuilder builder(options, labelled);
  std::error_code absent;
  const bool is_folder = path != "-" && fs::is_directory(path, absent);
  refuse_unfinished_corpus(path, is_folder);
  if (is_folder) {
    add_folder(path, options, builder);
  } else {
    add_row_file(path, Split::none, options.limits, builder);
  }
  return {corpus_name(path, is_folder), std::move(builder).finish(input_name(path))};
}

}  // namespace

Corpus read_corpus(const Path& path, const ReadOptions& options) {
  return read_cases(path, options, true);
}

Corpus read_new_cases(const Path& path, const ReadOptions& options) {
  return read_cases(path, options, false);
}

}  // namespace assay
