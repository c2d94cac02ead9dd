#pragma once

#include "classifiers/classifier.h"
#include "corpus/task.h"
#include "support/json/json.h"

namespace assay {

// How much of a reply that broke the form is stored with its case.
constexpr std::size_t kept_reply_bytes = 2000;

// What a program or a service is asked: the id and text, and the features and slices if any.
Json query_json(const Query& query);

// The verdict in a reply. A null label is an abstention. A reply that breaks the form gives a
// failed verdict, whose message tells its author what to change.
Verdict read_verdict(const Json& reply, const Task& task);

}  // namespace assay
