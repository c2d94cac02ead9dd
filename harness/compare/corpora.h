#pragma once

#include <span>

#include "harness/import/loaded_run.h"

// Which runs are on one corpus.
namespace assay {

// Whether half of the smaller run's texts are among the other's.
bool share_texts(const LoadedRun& a, const LoadedRun& b);

// Whether half of its cases pair up. Unrelated corpora may both number their cases, but do not
// agree on the labels.
bool share_ids(const LoadedRun& a, const LoadedRun& b);

// Whether each gold label is as common in one as in the other.
bool have_equal_labels(const LoadedRun& a, const LoadedRun& b);

// Whether a suite had them as two corpora.
bool are_side_by_side(const RunRecord& a, const RunRecord& b);

// Sets `corpus` on stored runs: one name for those on a corpus, whatever edits it has had and
// whatever it was called. The name is the newest run's.
void name_corpora(std::vector<RunSource*> runs);
void name_corpora(std::span<RunSource> runs);

}  // namespace assay
