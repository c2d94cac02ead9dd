#include "corpus/formats/built_in.h"

#include "corpus/data.h"
#include "corpus/formats/corpus_builder.h"
#include "support/io/gzip.h"

namespace assay {
namespace {

constexpr std::string_view cases_file = "/cases.jsonl";

}  // namespace

std::vector<std::string> built_in_corpora() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : corpus_data()) {
    if (file.path.ends_with(cases_file)) {
      names.emplace_back(file.path.substr(0, file.path.size() - cases_file.size()));
    }
  }
  return names;
}

std::optional<Corpus> read_built_in_corpus(std::string_view name) {
  const std::string folder(name);
  const std::string rows_path = folder + std::string(cases_file);
  const auto rows = find_embedded(corpus_data(), rows_path);
  if (!rows) return std::nullopt;
  const auto attach_file = [&](std::string_view file, const Place& place, Case& item) {
    const std::string path = folder + "/" + std::string(file);
    const auto content = find_embedded(corpus_data(), path);
    if (!content) throw Error(place, path + " is not built in");
    item.text = decode_all(unpack_gzip(memory_bytes(*content), path, {}), path, TextKind::log);
  };
  const ReadOptions options;
  CorpusBuilder builder(options);
  builder.add_rows(memory_bytes(*rows), {.name = rows_path,
                                         .names_file = [](std::string_view) { return true; },
                                         .attach_file = attach_file});
  return std::move(builder).finish(folder, folder);
}

}  // namespace assay
