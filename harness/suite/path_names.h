#pragma once

#include <string>
#include <vector>

#include "support/io/files.h"

namespace assay {

struct PathNames {
  struct File {
    std::string method;
    std::string seed;  // After the word "seed" or "draw"; else empty.
  };

  std::string corpus;  // Empty if the paths do not tell.
  std::vector<File> files;
};

// What paths such as bert_imdb_seed2.csv or imdb/bert/predictions.csv say, given those of each
// corpus. A corpus's name is made of the words that only its files all have; the rest name the
// method.
std::vector<PathNames> names_in_paths(const std::vector<std::vector<Path>>& by_corpus);

}  // namespace assay
