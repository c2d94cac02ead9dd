#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classifiers/llm/provider.h"
#include "classifiers/llm/reply_cache.h"
#include "classifiers/remote/budget.h"
#include "classifiers/remote/prices.h"

namespace assay {

// A reply, or why there is none.
struct Exchange {
  std::optional<Reply> reply;
  std::optional<Failure> failure;
  bool cached = false;
  double age_seconds = 0;
};

constexpr const char* too_long_failure = "too_long";

// One model on one server. It answers from the cache where it can, keeps within the budget, and
// leaves out of its requests what the server rejects.
class Model {
 public:
  Model(Provider provider, const Spec& spec, const Context& context, ChatSettings settings);

  // Safe to call from any thread, as is all else here but `note_check` and changing `settings`.
  Exchange ask(const Chat& chat);

  // Past the cache, which it leaves as it is.
  Exchange ask_afresh(const Chat& chat);

  // The cached reply, if it is too old to be used before a check. Then what the check found.
  std::optional<Reply> unchecked_reply(const Chat& chat);
  void note_check(bool drifted);

  // Adds an exchange's tokens and cost.
  void count(const Exchange& exchange, Usage& usage) const;

  // Of everything that can change the reply, and of nothing else.
  std::string key_of(const Chat& chat) const;
  bool is_answered(const std::string& key);

  // Takes a reply that was got another way. `ask` hands it out once as new.
  void accept(const std::string& key, Exchange exchange);

  Json request_for(const Chat& chat, const DroppedSettings& left_out) const;
  std::optional<Reply> reply_in(const Json& body) const;

  // What counts against the budget: an estimate where the server gave no counts.
  double cost_to_spend(const Chat* chat, const Reply& reply) const;

  // What else to leave out after this complaint, if anything could help.
  std::optional<std::string> dropped_setting_for(const Chat& chat, const DroppedSettings& left_out,
                                                 const std::string& complaint) const;
  DroppedSettings dropped_settings() const;

  // What a rejected request means for its case. Throws if it dooms the run.
  Failure failure_for(const Answer& answer);

  // Notes a case that the server will not take. Throws after a few, if it has taken none.
  void count_rejection(const std::string& fault, const std::string& mend);

  // A cautious guess, from the dearest reply so far.
  double cost_to_hold(const Chat& chat, bool batched) const;

  // What was really sent, and to which model.
  Identity findings() const;

  ChatSettings& settings() { return settings_; }
  const ChatSettings& settings() const { return settings_; }
  Service& service() { return service_; }
  const Service& service() const { return service_; }
  const ModelFacts& facts() const { return facts_; }
  Budget* budget() const { return context_.budget.get(); }

 private:
  class Turn;

  bool needs_check(const CachedReply& cached) const;
  std::optional<CachedReply> recall(const std::string& key);
  std::int64_t cap() const;
  Exchange ask_within(const Chat& chat, std::int64_t cap);
  Exchange with_room_to_think(const Chat& chat, Exchange exchange, std::int64_t tried);
  Exchange ask_server(const Chat& chat);
  void learn_from(const Reply& reply, bool is_new);

  const Provider provider_;
  const Context& context_;
  ChatSettings settings_;
  Service service_;
  ModelFacts facts_;
  std::optional<Price> price_;
  ReplyCache cache_;
  bool cache_agrees_ = false;
  std::int64_t drifted_at_ = 0;  // Replies from before are another model's.

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::string> being_asked_;
  bool first_is_over_ = false;
  bool has_replied_ = false;
  bool knows_a_reply_ = false;  // A cached one will do.
  std::size_t rejections_ = 0;
  DroppedSettings dropped_settings_;
  std::set<std::string> served_models_;
  TokenCounts dearest_;
  std::int64_t raised_cap_ = 0;
  std::map<std::string, Exchange> accepted_;
};

}  // namespace assay
