#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/case.h"
#include "support/limits.h"

namespace assay {

struct PublicFile {
  std::string url;
  std::string sha256;
  std::optional<std::size_t> bytes;
  std::string member;  // The file to read, if this is a zip or tar archive.
  Split split = Split::none;
  std::map<std::string, Split> lists;  // In a JSON object of lists of rows: those to read.
};

// Where in a publisher's rows the parts of a case are.
struct PublicColumns {
  std::vector<std::string> names;  // For rows with no header: lines split at tabs, or JSON lists.
  bool quoted = false;             // Whether such lines put cells in quotes.
  std::string text = "text";
  std::string label = "label";
  std::string id;
  std::string group;
  std::string split;
  std::vector<std::string> slices;
  std::vector<std::string> label_names;  // For labels that are numbers from 0.
  std::string label_separator;           // A row whose label holds it has several, and is left out.
};

// An entry of a manifest.
struct PublicCorpus {
  std::string name;
  std::string description;
  std::string homepage;
  std::string licence;
  std::string credit;
  std::optional<std::size_t> cases;
  std::optional<std::size_t> labels;
  PublicColumns columns;
  std::vector<PublicFile> files;
};

// The built-in manifest's entries, and those of `manifest`, if given, beside or in place of them.
std::vector<PublicCorpus> public_corpora(const Path& manifest = {}, const Limits& limits = {});

// Whether it can be a folder's name and nothing else.
bool is_corpus_name(std::string_view name);

// Of everything in the entry that can change the stored cases or their notice.
std::string entry_digest(const PublicCorpus& entry);

// Without the user, password and query, in which a key may stand.
std::string public_address(std::string_view url);

}  // namespace assay
