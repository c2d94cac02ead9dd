#pragma once

#include <functional>
#include <vector>

#include "classifiers/llm/model.h"
#include "classifiers/llm/reply_form.h"

namespace assay {

// Cached replies that are too old to be taken on trust, with the chats that they answer.
struct CacheSample {
  std::vector<Chat> chats;
  std::vector<Reply> replies;
};

// Among `count` chats. Empty if none needs a check.
CacheSample sample_cache(Model& model, std::size_t count,
                         const std::function<Chat(std::size_t)>& chat_at, std::uint64_t seed);

// Asks the sample afresh, and tells the model whether its cache still speaks for it. What that
// costs is added to `spent`, also if it throws.
void check_cache(Model& model, const CacheSample& sample, const ReplyForm& form,
                 const Notify& notify, Usage& spent);

}  // namespace assay
