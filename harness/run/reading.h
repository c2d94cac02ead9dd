#pragma once

#include "classifiers/registry.h"
#include "corpus/formats/read_corpus.h"

namespace assay {

// What the user said of a corpus, with the limits, the callbacks and the labels of the context.
inline ReadOptions reading_in(const Context& context, ReadOptions options) {
  options.limits = context.limits;
  options.notify = context.notify;
  options.inform = context.inform;
  options.labels.listed = context.task.label_names();
  LabelOptions& labels = options.labels;
  if (!labels.stated_kind() && context.task.states_kind) labels.kind = context.task.scheme.kind;
  if (labels.kind == TaskKind::ordinal && labels.order.empty())
    labels.order = ordered_labels(context.task);
  return options;
}

// The same for a second corpus, which cannot have the first one's file of labels.
inline ReadOptions for_another_corpus(ReadOptions options) {
  options.label_file.clear();
  return options;
}

}  // namespace assay
