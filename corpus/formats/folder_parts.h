#pragma once

#include <span>
#include <vector>

#include "corpus/formats/folder_layout.h"

// Layouts in which a split is more than one file. `files` are from the corpus's folder.
namespace assay {

// Such as train-00000-of-00002.parquet, or train/data-00000-of-00001.arrow. Refuses a set that
// lacks one. Shards of other splits, such as "unsupervised", are left aside.
std::vector<FolderEntry> find_shards(std::span<const Path> files, const Path& root);

// Such as train_text.txt with train_labels.txt, or train/seq.in with train/label.
std::vector<FolderEntry> find_parallel_files(std::span<const Path> files);

}  // namespace assay
