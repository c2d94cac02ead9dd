#include "corpus/formats/read_corpus.h"

#include "corpus/formats/case_files.h"
#include "corpus/formats/corpus_builder.h"
#include "corpus/formats/folder_layout.h"
#include "corpus/formats/labelled_lines.h"
#include "corpus/formats/read_new_cases.h"
#include "support/io/byte_source.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

RowFile row_file(std::string name, Split split, const CaseFiles& files) {
  return {.name = std::move(name),
          .split = split,
          .names_file = [&files](std::string_view value) { return files.names_file(value); },
          .attach_file = [&files](std::string_view file, const Place& place,
                                  Case& item) { item.file = files.find(file, place); }};
}

void add_row_file(const Path& path, Split split, const Limits& limits, CorpusBuilder& builder) {
  auto bytes = open_bytes(path, limits);
  // A pipe has no folder of its own, so its paths start from the working one.
  const bool piped = path == "-" || path == "/dev/stdin" || path.parent_path() == "/dev/fd";
  const CaseFiles files(piped ? "." : path.parent_path(), limits);
  builder.add_rows(std::move(bytes), row_file(input_name(path), split, files));
}

void add_parallel_files(const Path& texts, const Path& labels, Split split, const Limits& limits,
                        CorpusBuilder& builder) {
  builder.add_rows(
      [&](const TakeRecord& take) { read_parallel_files(texts, labels, limits, take); },
      {.name = input_name(labels), .split = split});
}

// A label's id, a tab and its name on each line, beside files of texts and of ids.
void add_mapping(const Path& file, ReadOptions& options) {
  std::error_code absent;
  if (!fs::is_regular_file(file, absent)) return;
  const std::string text = read_text(file, options.limits, TextKind::data);
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.size() == 2 && parse_number(cells[0]))
      options.labels.map.emplace_back(cells[0], trim(cells[1]));
  }
}

void add_folder(const Path& folder, ReadOptions& options, CorpusBuilder& builder) {
  const CaseFiles files(folder, options.limits);
  const Place place{folder.string()};
  for (const auto& [path, split, label, labels] : list_corpus_folder(folder, options.notify)) {
    if (!labels.empty()) {
      add_mapping(folder / "mapping.txt", options);
      add_parallel_files(folder / path, folder / labels, split, options.limits, builder);
    } else if (!label.empty() && path.extension() == ".parquet") {
      throw Error(Place{(folder / path).string()},
                  "a table that is split into folders by a column cannot be read",
                  {"write it as one file, without partition_cols"});
    } else if (label.empty()) {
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

Corpus read_cases(Path path, ReadOptions options, bool labelled) {
  std::error_code absent;
  if (const std::size_t mark = path.native().rfind(".xlsx#");
      mark != std::string::npos && !fs::exists(path, absent)) {
    options.table.sheet = path.native().substr(mark + 6);
    path = path.native().substr(0, mark + 5);
  }
  CorpusBuilder builder(options, labelled);
  const bool is_folder = path != "-" && fs::is_directory(path, absent);
  refuse_unfinished_corpus(path, is_folder);
  if (is_folder) {
    add_folder(path, options, builder);
  } else if (!options.label_file.empty()) {
    add_parallel_files(path, options.label_file, Split::none, options.limits, builder);
  } else {
    add_row_file(path, Split::none, options.limits, builder);
  }
  Corpus corpus = std::move(builder).finish(corpus_name(path, is_folder), input_name(path));
  const Path named = (path / "").lexically_normal().parent_path();
  corpus.folder = named.parent_path().filename();
  return corpus;
}

}  // namespace

Corpus read_corpus(const Path& path, const ReadOptions& options) {
  return read_cases(path, options, true);
}

Corpus read_corpus(const CorpusTables& tables, const ReadOptions& options) {
  CorpusBuilder builder(options);
  const CaseFiles files(".", options.limits);
  for (const auto& [split, table] : tables.parts)
    builder.add_rows(table, row_file(table.name, split, files));
  return std::move(builder).finish(tables.name, tables.name);
}

Corpus read_new_cases(const Path& path, const ReadOptions& options) {
  return read_cases(path, options, false);
}

}  // namespace assay
