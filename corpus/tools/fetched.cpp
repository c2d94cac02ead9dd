#include "corpus/tools/fetched.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "corpus/tools/public_corpora.h"
#include "support/hash.h"
#include "support/json/json.h"

namespace assay {
namespace {

constexpr int receipt_format = 1;

bool is_file(const Path& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent);
}

}  // namespace

void write_receipt(const Path& folder, const FetchReceipt& receipt) {
  Json json;
  json["format"] = receipt_format;
  json["description"] = receipt.description;
  json["licence"] = receipt.licence;
  json["credit"] = receipt.credit;
  json["cases"] = receipt.cases;
  json["labels"] = receipt.labels;
  json["entry_digest"] = receipt.entry_digest;
  json["cases_sha256"] = receipt.cases_sha256;
  write_atomically(folder / fetched_receipt_file, pretty_json(json));
}

std::optional<FetchReceipt> read_receipt(const Path& folder) {
  const Path file = folder / fetched_receipt_file;
  if (!is_file(file)) return std::nullopt;
  const Json json = object_in(read_bytes(file));
  const std::int64_t format = count_in(json, "format");
  if (format > receipt_format) {
    throw Error(Place{folder.string()},
                fmt::format("it was stored in format {}, and this assay reads format {}", format,
                            receipt_format),
                {"update assay, or remove the folder and fetch it again"});
  }
  if (format != receipt_format) return std::nullopt;
  return FetchReceipt{.description = text_in(json, "description"),
                      .licence = text_in(json, "licence"),
                      .credit = text_in(json, "credit"),
                      .cases = static_cast<std::size_t>(count_in(json, "cases")),
                      .labels = static_cast<std::size_t>(count_in(json, "labels")),
                      .entry_digest = text_in(json, "entry_digest"),
                      .cases_sha256 = text_in(json, "cases_sha256")};
}

void check_fetched_cases(const Path& folder, const FetchReceipt& receipt) {
  const Path file = folder / fetched_cases_file;
  if (is_file(file) && sha256(read_bytes(file)) == receipt.cases_sha256) return;
  throw Error(Place{file.string()}, "it has changed since it was fetched",
              {fmt::format("`assay corpus fetch {} --force` replaces it; copy any edits away first",
                           folder.filename().string())});
}

std::optional<Corpus> read_fetched_corpus(const std::string& name, const Path& corpora,
                                          const ReadOptions& options) {
  if (!is_corpus_name(name)) return std::nullopt;
  if (const std::optional<FetchReceipt> receipt = read_receipt(corpora / name)) {
    check_fetched_cases(corpora / name, *receipt);
    // The columns and the encoding that the user named are those of their own corpus, which may be
    // read beside this.
    ReadOptions own{.limits = options.limits, .notify = options.notify};
    own.limits.encoding = "UTF-8";
    Corpus corpus = read_corpus(corpora / name / fetched_cases_file, own);
    corpus.name = name;
    return corpus;
  }
  if (std::ranges::count(public_corpora(), name, &PublicCorpus::name) == 0) return std::nullopt;
  throw Error(fmt::format("the public corpus \"{}\" has not been fetched", name),
              {fmt::format("download it with `assay corpus fetch {}`", name)});
}

}  // namespace assay
