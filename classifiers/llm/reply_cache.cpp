#include "classifiers/llm/reply_cache.h"

#include "classifiers/llm/provider.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {

ReplyCache::ReplyCache(const Context& context, const std::string& model) {
  const Path file = context.cache_folder / "replies.sqlite";
  std::error_code absent;
  if (context.use_cache && (!context.dry_run || std::filesystem::exists(file, absent))) {
    store_.emplace(file, context.notify, model);
  }
}

std::optional<CachedReply> ReplyCache::find(const std::string& key) {
  const std::optional<CacheStore::Found> stored = store_ ? store_->find_dated(key) : std::nullopt;
  if (!stored) return std::nullopt;
  const Json json = Json::parse(stored->value);
  const Json& tokens = json.at("tokens");
  Reply reply{.text = json.at("text"),
              .stop = json.at("stop"),
              .model = json.at("model"),
              .tokens = {tokens.at(0), tokens.at(1), tokens.at(2), tokens.at(3)},
              .chances = token_chances(json.at("chances")),
              .seconds = json.at("seconds").get<std::optional<double>>(),
              .batched = json.at("batched"),
              .dropped_settings = json.at("concessions"),
              .has_thought = json.value("thought", false)};
  if (trim(reply.text).empty()) return std::nullopt;
  return CachedReply{std::move(reply), stored->time, stored->age_seconds(),
                     json.value("uncounted", false)};
}

void ReplyCache::put(const std::string& key, const Reply& reply, bool uncounted) {
  if (!store_ || trim(reply.text).empty()) return;
  Json chances = Json::array();
  for (const TokenChance& chance : reply.chances) {
    chances.push_back({{"token", chance.token}, {"logprob", chance.logprob}});
  }
  const TokenCounts& tokens = reply.tokens;
  store_->put(
      key,
      dump_json({{"text", reply.text},
                 {"stop", reply.stop},
                 {"model", reply.model},
                 {"tokens", {tokens.input, tokens.cache_write, tokens.cache_read, tokens.output}},
                 {"chances", chances},
                 {"seconds", reply.seconds},
                 {"batched", reply.batched},
                 {"concessions", reply.dropped_settings},
                 {"thought", reply.has_thought},
                 {"uncounted", uncounted}}));
}

}  // namespace assay
