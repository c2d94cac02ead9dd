#pragma once

#include <optional>
#include <string>

#include "classifiers/llm/chat.h"
#include "classifiers/registry.h"
#include "support/io/cache_store.h"

namespace assay {

struct CachedReply {
  Reply reply;
  std::int64_t time = 0;
  double age_seconds = 0;
  bool uncounted = false;  // It came in a batch, and is not yet in any run's cost.
};

// Replies that were paid for. With --no-cache it holds nothing, and stores nothing. An empty reply
// tells of the server's day and not of the model, so none is kept.
class ReplyCache {
 public:
  ReplyCache(const Context& context, const std::string& model);

  std::optional<CachedReply> find(const std::string& key);
  void put(const std::string& key, const Reply& reply, bool uncounted = false);

 private:
  std::optional<CacheStore> store_;
};

}  // namespace assay
