#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "classifiers/knn/trained.h"
#include "support/io/files.h"

namespace assay {

// A model file is the line "assay model FORMAT", a line with the SHA-256 of the rest, and the rest.
std::string model_file_bytes(const Trained& trained);

struct ModelFile {
  Trained trained;
  std::string checksum;
};

// Both refuse a file that is damaged, cut short, of another format or no model at all.
ModelFile read_model_file(const Path& path, std::size_t threads);
Task read_model_task(const Path& path);

}  // namespace assay
