#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/embedders/embedder.h"
#include "corpus/text_views.h"

namespace assay {

// As the SPEC's logs= says, else as the task prepares texts.
Preprocessing kind_of_text(const Spec& spec, const Task& task);

std::vector<std::string_view> texts_of(std::span<const Query> queries);

// The embeddings of each text's passages, end to end, so that a dot product is the mean of their
// cosines.
Vectors embed_texts(std::span<const Query> queries, const TextViews& views, Embedder& embedder,
                    std::size_t threads);

// Short texts that have no passages, in a form that can be compared with those.
Vectors embed_whole(std::span<const std::string> texts, const TextViews& views, Embedder& embedder);

}  // namespace assay
