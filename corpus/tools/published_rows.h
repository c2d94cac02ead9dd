#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "corpus/formats/corpus_builder.h"
#include "corpus/tools/public_corpora.h"

namespace assay {

// Adds the cases in the content of a publisher's file, which messages call `origin`. Returns how
// many rows were left out for having several labels.
std::size_t add_published_rows(std::string_view content, const std::string& origin,
                               const PublicFile& file, const PublicColumns& columns,
                               const ReadOptions& options, CorpusBuilder& builder);

}  // namespace assay
