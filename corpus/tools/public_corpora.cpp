#include "corpus/tools/public_corpora.h"

#include <fmt/core.h>

#include <algorithm>

#include "corpus/data.h"
#include "corpus/formats/built_in.h"
#include "corpus/formats/columns.h"
#include "corpus/partition.h"
#include "support/hash.h"
#include "support/json/toml.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::int64_t manifest_format = 1;
constexpr const char* built_in_manifest = "public-corpora.toml";

std::string text_or(const TomlValue& table, std::string_view key, const std::string& usual = "") {
  const std::optional<TomlValue> value = table.find(key);
  return value ? value->text() : usual;
}

std::string filled_text(const TomlValue& value) {
  if (!trim(value.text()).empty()) return value.text();
  throw Error(value.place(), fmt::format("\"{}\" is empty", value.key()),
              {"the notice beside the corpus must give it"});
}

std::vector<std::string> texts_at(const TomlValue& table, std::string_view key) {
  std::vector<std::string> texts;
  if (const std::optional<TomlValue> list = table.find(key)) {
    for (const TomlValue& item : list->items()) texts.push_back(item.text());
  }
  return texts;
}

std::optional<std::size_t> count_at(const TomlValue& table, std::string_view key) {
  const std::optional<TomlValue> value = table.find(key);
  if (!value) return std::nullopt;
  if (value->integer() < 1)
    throw Error(value->place(), fmt::format("\"{}\" must be 1 or more", key));
  return value->integer();
}

Split split_at(const TomlValue& value) {
  if (const std::optional<Split> split = split_named(value.text())) return *split;
  throw Error(value.place(), fmt::format("\"{}\" must be train, validation or test", value.key()));
}

PublicFile read_file_entry(const TomlValue& table) {
  table.allow_only({"url", "sha256", "bytes", "member", "split", "lists"});
  PublicFile file{.url = table.at("url").text(),
                  .sha256 = ascii_lower(table.at("sha256").text()),
                  .bytes = count_at(table, "bytes"),
                  .member = text_or(table, "member")};
  if (!file.url.starts_with("https://") && !file.url.starts_with("http://")) {
    throw Error(table.at("url").place(), "\"url\" must start with https:// or http://");
  }
  if (file.sha256.size() != 64 ||
      file.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(table.at("sha256").place(), "\"sha256\" must be 64 hexadecimal digits",
                {"`sha256sum FILE` prints them"});
  }
  if (const auto split = table.find("split")) file.split = split_at(*split);
  if (const auto lists = table.find("lists")) {
    for (const TomlValue& list : lists->entries()) file.lists[list.key()] = split_at(list);
  }
  return file;
}

PublicColumns read_columns(const TomlValue& table) {
  table.allow_only({"names", "quoted", "text", "label", "id", "group", "split", "slices",
                    "label_names", "label_separator"});
  const std::optional<TomlValue> quoted = table.find("quoted");
  return {.names = texts_at(table, "names"),
          .quoted = quoted && quoted->flag(),
          .text = text_or(table, "text", "text"),
          .label = text_or(table, "label", "label"),
          .id = text_or(table, "id"),
          .group = text_or(table, "group"),
          .split = text_or(table, "split"),
          .slices = texts_at(table, "slices"),
          .label_names = texts_at(table, "label_names"),
          .label_separator = text_or(table, "label_separator")};
}

PublicCorpus read_entry(const TomlValue& table) {
  if (!is_corpus_name(table.key()) || std::ranges::count(built_in_corpora(), table.key()) > 0) {
    throw Error(
        table.place(), fmt::format("a corpus cannot be called \"{}\"", table.key()),
        {"use letters, digits, \"-\", \"_\" and inner dots, and no built-in corpus's name"});
  }
  table.allow_only(
      {"description", "homepage", "licence", "credit", "cases", "labels", "columns", "files"});
  PublicCorpus entry{.name = table.key(),
                     .description = text_or(table, "description"),
                     .homepage = text_or(table, "homepage"),
                     .licence = filled_text(table.at("licence")),
                     .credit = filled_text(table.at("credit")),
                     .cases = count_at(table, "cases"),
                     .labels = count_at(table, "labels")};
  if (const auto columns = table.find("columns")) entry.columns = read_columns(*columns);
  for (const TomlValue& file : table.at("files").items()) {
    entry.files.push_back(read_file_entry(file));
    if (!entry.files.back().lists.empty() && entry.columns.names.empty()) {
      throw Error(file.place(), "rows in \"lists\" have no header",
                  {R"(name their cells: columns = { names = ["text", "label"] })"});
    }
  }
  if (entry.files.empty()) throw Error(table.place(), "\"files\" is empty");
  return entry;
}

void add_entries(const TomlValue& manifest, std::vector<PublicCorpus>& entries) {
  if (const auto format = manifest.find("format"); format && format->integer() != manifest_format) {
    throw Error(format->place(),
                fmt::format("this manifest has format {}, and this assay reads format {}",
                            format->integer(), manifest_format),
                {"update assay"});
  }
  manifest.allow_only({"format", "corpora"});
  for (const TomlValue& table : manifest.at("corpora").entries()) {
    std::erase_if(entries, [&](const PublicCorpus& entry) { return entry.name == table.key(); });
    entries.push_back(read_entry(table));
  }
}

}  // namespace

std::vector<PublicCorpus> public_corpora(const Path& manifest, const Limits& limits) {
  std::vector<PublicCorpus> entries;
  add_entries(TomlValue::parse(find_embedded(corpus_data(), built_in_manifest).value_or(""),
                               built_in_manifest),
              entries);
  if (!manifest.empty()) {
    add_entries(TomlValue::parse(read_text(manifest, limits), manifest.string(), limits), entries);
  }
  return entries;
}

bool is_corpus_name(std::string_view name) {
  return !name.empty() && name.size() <= 100 && name.front() != '.' && name.front() != '-' &&
         ascii_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") ==
             std::string::npos;
}

std::string entry_digest(const PublicCorpus& entry) {
  const PublicColumns& columns = entry.columns;
  Sha256 hash;
  for (const std::string& part :
       {entry.licence, entry.credit, join(columns.names, "\n"),
        std::to_string(columns.quoted ? 1 : 0), columns.text, columns.label, columns.id,
        columns.group, columns.split, join(columns.slices, "\n"), join(columns.label_names, "\n"),
        columns.label_separator}) {
    hash.add_field(part);
  }
  for (const PublicFile& file : entry.files) {
    hash.add_field(file.sha256).add_field(file.member).add_field(name_of_split(file.split));
    for (const auto& [key, split] : file.lists) hash.add_field(key).add_field(name_of_split(split));
  }
  return hash.finish();
}

std::string public_address(std::string_view url) {
  const std::size_t scheme = url.find("://");
  if (scheme == url.npos) return std::string(url);
  std::string address(url.substr(0, url.find_first_of("?#")));
  const std::size_t host = scheme + 3;
  const std::size_t at = address.rfind('@', address.find('/', host));
  if (at != std::string::npos && at >= host) address.erase(host, at + 1 - host);
  return address;
}

}  // namespace assay
