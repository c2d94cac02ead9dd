#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "corpus/task.h"
#include "corpus/tools/public_corpora.h"

namespace assay {

struct ListedCorpus {
  enum class State { built_in, fetched, not_fetched };

  std::string name;
  State state = State::built_in;
  std::string description;
  std::string licence;
  std::string credit;
  std::optional<std::size_t> cases;
  std::optional<std::size_t> labels;
  std::optional<std::size_t> download_bytes;
  Path folder;  // Of one that was fetched.
};

// All that a command takes by name.
struct Catalogue {
  std::vector<ListedCorpus> corpora;
  std::vector<Task> tasks;
};

// The built-in corpora, the entries, and whatever else was fetched into `corpora`.
Catalogue list_catalogue(const std::vector<PublicCorpus>& entries, const Path& corpora,
                         const Notify& notify);

}  // namespace assay
