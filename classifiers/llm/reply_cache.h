#pragma once

#include <optional>
#include <string>

#include "classifiers/llm/chat.h"
#include "classifiers/registry.h"
#include "support/cache_store.h"

namespace assay {

// Replies that were paid for. With --no-cache it holds nothing, and stores nothing.
class ReplyCache {
 public:
  ReplyCache(const Context& context, const std::string& model);

  std::optional<Reply> find(const std::string& key);
  void put(const std::string& key, const Reply& reply);

 private:
  std::optional<CacheStore> store_;
};

}  // namespace assay
