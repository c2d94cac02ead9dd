#include "classifiers/llm/model.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <ctime>
#include <utility>

#include "classifiers/drift.h"
#include "classifiers/llm/rejection.h"
#include "classifiers/remote/phrases.h"
#include "classifiers/remote/tokens.h"
#include "classifiers/usage.h"
#include "support/hash.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::chrono::seconds longest_wait_for_the_first(3);
constexpr std::size_t most_rejections_before_any_reply = 5;
constexpr std::int64_t output_tokens_guessed = 300;

}  // namespace

// The right to ask. Equal requests take turns, so that the later ones find the reply in the cache.
// The run's first request goes alone: it finds out what the server rejects, and fills the server's
// prompt cache for the others.
class Model::Turn {
 public:
  Turn(Model& model, std::string key) : model_(model), key_(std::move(key)) {
    std::unique_lock lock(model.mutex_);
    const auto may_go = [&] { return model.first_is_over_ || model.being_asked_.empty(); };
    // Under a budget the others wait however long it takes: it shows what a reply costs.
    if (model.budget() != nullptr) model.changed_.wait(lock, may_go);
    if (!model.changed_.wait_for(lock, longest_wait_for_the_first, may_go))
      model.first_is_over_ = true;
    if (!model.context_.use_cache) key_ += fmt::format(" {}", static_cast<void*>(this));
    model.changed_.wait(lock, [&] { return !model.being_asked_.contains(key_); });
    model.being_asked_.insert(key_);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    const std::scoped_lock lock(model_.mutex_);
    model_.being_asked_.erase(key_);
    model_.first_is_over_ = model_.first_is_over_ || model_.has_replied_;
    model_.changed_.notify_all();
  }

 private:
  Model& model_;
  std::string key_;
};

Model::Model(Provider provider, const Spec& spec, const Context& context, ChatSettings settings)
    : provider_(std::move(provider)),
      context_(context),
      settings_(std::move(settings)),
      service_(spec, provider_.endpoint(spec), context, provider_.service),
      price_(find_price(spec, {.model = spec.target, .is_local = provider_.is_free}, context)),
      cache_(context, spec.kind + ":" + spec.target) {
  if (provider_.look_up != nullptr && !context.dry_run)
    facts_ = provider_.look_up(service_, settings_.model);
}

// Not of the request as it is sent: the size of the context window and what the server rejected
// vary from run to run, and a later release may word the same request differently.
std::string Model::key_of(const Chat& chat) const {
  Json parts{provider_.name,
             service_.shown_url(),
             service_.endpoint().routing,
             settings_.model,
             facts_.digest,
             settings_.labels,
             settings_.temperature,
             settings_.top_p,
             settings_.max_tokens,
             settings_.logprobs,
             settings_.think,
             settings_.effort,
             chat.system,
             chat.seed};
  if (!settings_.labels.empty())
    parts.push_back(verdict_schema({.takes_sets = settings_.takes_sets}));
  for (const Message& message : chat.messages) parts.push_back(message.content);
  if (chat.is_verbatim) parts.push_back(messages_with_system(chat));
  if (const std::string own = settings_.own.source(); !own.empty()) parts.push_back(own);
  return sha256(dump_json(parts));
}

bool Model::needs_check(const CachedReply& cached) const {
  const bool has_digest = context_.dry_run ? provider_.look_up != nullptr : !facts_.digest.empty();
  return !has_digest && !context_.trust_cache && cached.age_seconds >= unchecked_seconds;
}

std::optional<CachedReply> Model::recall(const std::string& key) {
  std::optional<CachedReply> cached = cache_.find(key);
  if (!cached || cached->time < drifted_at_) return std::nullopt;
  if (cached->reply.ran_out_thinking() && cached->reply.tokens.output < settings_.highest_cap)
    return std::nullopt;
  return cache_agrees_ || context_.dry_run || !needs_check(*cached) ? cached : std::nullopt;
}

std::optional<Reply> Model::unchecked_reply(const Chat& chat) {
  if (drifted_at_ > 0) return std::nullopt;
  const std::optional<CachedReply> cached = cache_.find(key_of(chat));
  return cached && needs_check(*cached) ? std::optional(cached->reply) : std::nullopt;
}

void Model::note_check(bool drifted) {
  cache_agrees_ = !drifted;
  if (drifted) drifted_at_ = std::time(nullptr);
}

bool Model::is_answered(const std::string& key) {
  if (recall(key)) return true;
  const std::scoped_lock lock(mutex_);
  return accepted_.contains(key);
}

void Model::accept(const std::string& key, Exchange exchange) {
  if (exchange.reply) {
    cache_.put(key, *exchange.reply, true);
    learn_from(*exchange.reply, true);
  }
  const std::scoped_lock lock(mutex_);
  accepted_.insert_or_assign(key, std::move(exchange));
}

Json Model::request_for(const Chat& chat, const DroppedSettings& left_out) const {
  return provider_.request(chat, settings_, left_out);
}

std::optional<Reply> Model::reply_in(const Json& body) const {
  try {
    return provider_.read(body);
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

DroppedSettings Model::dropped_settings() const {
  const std::scoped_lock lock(mutex_);
  return dropped_settings_;
}

std::optional<std::string> Model::dropped_setting_for(const Chat& chat,
                                                      const DroppedSettings& left_out,
                                                      const std::string& complaint) const {
  if (says_prompt_is_too_long(complaint) || says_model_is_unknown(complaint) ||
      says_content_is_refused(complaint) ||
      (settings_.logprobs && mentions(complaint, "logprobs"))) {
    return std::nullopt;
  }
  const auto matters = [&](const std::string& name) {
    DroppedSettings more = left_out;
    more.insert(name);
    return request_for(chat, more) != request_for(chat, left_out);
  };
  std::unique_lock lock(mutex_);
  const bool guess = !has_replied_;
  // A form that the server has answered is not what it dislikes about this one request.
  if (has_replied_ && left_out == dropped_settings_) return std::nullopt;
  lock.unlock();
  return next_dropped_setting(complaint, guess, matters);
}

Failure Model::failure_for(const Answer& answer) {
  const std::string complaint = answer.complaint();
  const std::string said = fmt::format("HTTP {}: {}", answer.status, complaint);
  const Spec& spec = service_.spec();
  if (answer.status == 413 || says_prompt_is_too_long(complaint)) return {too_long_failure, said};
  if (says_content_is_refused(complaint)) return {"refusal", said};
  if (answer.status == 404 || says_model_is_unknown(complaint)) {
    throw spec.error(
        fmt::format("{} has no model \"{}\" ({})", service_.shown_url(), settings_.model, said),
        {provider_.unknown_model_mend(settings_.model)});
  }
  if (settings_.logprobs && complaint.find("logprobs") != std::string::npos) {
    throw spec.error("the server gives no token probabilities (" + said + ")",
                     {"use confidence=vote,samples=5 in place of confidence=logprobs"});
  }
  count_rejection(fmt::format("{} rejects every request ({})", service_.shown_url(), said),
                  "--dry-run shows the first prompt");
  return {rejected_failure, said};
}

// Cached replies count: a second run sends only the cases that were rejected in the first.
void Model::count_rejection(const std::string& fault, const std::string& mend) {
  const std::scoped_lock lock(mutex_);
  if (!knows_a_reply_ && ++rejections_ >= most_rejections_before_any_reply) {
    throw service_.spec().error(fault, {mend});
  }
}

double Model::cost_to_hold(const Chat& chat, bool batched) const {
  if (budget() == nullptr) return 0;
  const std::scoped_lock lock(mutex_);
  // A batch cannot be stopped halfway, so the first allows for the longest replies.
  const std::int64_t unseen = batched ? settings_.max_tokens : output_tokens_guessed;
  const std::int64_t output = knows_a_reply_ ? 2 * dearest_.output : unseen;
  const std::int64_t input = std::max(estimate_tokens(chat), dearest_.input);
  // Some servers think beyond the cap.
  const std::int64_t most = std::max({settings_.max_tokens, raised_cap_, dearest_.output});
  return price_->cost({.input = input, .output = std::min(output, most)}, batched);
}

double Model::cost_to_spend(const Chat* chat, const Reply& reply) const {
  if (!price_) return 0;
  TokenCounts tokens = reply.tokens;
  if (tokens.all_input() == 0 && chat != nullptr) tokens.input = estimate_tokens(*chat);
  if (!reply.has_counts() && tokens.output == 0) {
    // Thinking is paid for and not seen.
    tokens.output = std::min(std::max(estimate_tokens(reply.text), output_tokens_guessed),
                             settings_.max_tokens);
  }
  return price_->cost(tokens, reply.batched);
}

void Model::learn_from(const Reply& reply, bool is_new) {
  const std::scoped_lock lock(mutex_);
  if (!reply.model.empty()) served_models_.insert(reply.model);
  const std::int64_t output = reply.has_counts()
                                  ? reply.tokens.output
                                  : std::max(estimate_tokens(reply.text), output_tokens_guessed);
  dearest_.output = std::max(dearest_.output, output);
  dearest_.input = std::max(dearest_.input, reply.tokens.all_input());
  has_replied_ = has_replied_ || is_new;
  knows_a_reply_ = true;
  const std::size_t before = dropped_settings_.size();
  dropped_settings_.insert(reply.dropped_settings.begin(), reply.dropped_settings.end());
  if (dropped_settings_.size() > before) {
    context_.notify(fmt::format("{}: the server rejects {}, so requests go without",
                                service_.spec().name,
                                describe_dropped_settings(dropped_settings_)));
  }
}

// What is left out becomes the rule only once a request without it has been answered.
Exchange Model::ask_within(const Chat& chat, std::int64_t cap) {
  ChatSettings settings = settings_;
  if (settings.context_tokens && cap > settings.max_tokens) {
    settings.context_tokens = std::min<std::int64_t>(
        std::bit_ceil<std::uint64_t>(*settings.context_tokens + cap - settings.max_tokens),
        settings.widest_context.value_or(INT64_MAX));
  }
  settings.max_tokens = cap;
  Budget::Hold hold(budget(), cost_to_hold(chat, false));
  for (DroppedSettings left_out = dropped_settings();;) {
    std::optional<Reply> reply;
    const Answer answer = service_.call({
        .path = provider_.chat_path,
        .body = dump_json(provider_.request(chat, settings, left_out)),
        .is_whole =
            [&](const std::string& body) {
              return (reply = reply_in(object_in(body))).has_value();
            },
        .is_rejection =
            [](const std::string& complaint) {
              return says_prompt_is_too_long(complaint) || says_schema_is_unusable(complaint);
            },
    });
    if (answer.failure) return {.failure = answer.failure};
    if (answer.ok()) {
      reply->seconds = answer.seconds;
      reply->dropped_settings = left_out;
      hold.spend(cost_to_spend(&chat, *reply));
      learn_from(*reply, true);
      return {.reply = std::move(reply)};
    }
    const bool about_the_form = answer.status != 404 && answer.status != 413;
    const auto dropped_setting =
        about_the_form ? dropped_setting_for(chat, left_out, answer.complaint()) : std::nullopt;
    if (!dropped_setting) return {.failure = failure_for(answer)};
    left_out.insert(*dropped_setting);
  }
}

std::int64_t Model::cap() const {
  const std::scoped_lock lock(mutex_);
  return std::max(settings_.max_tokens, raised_cap_);
}

// A cap of ours that cuts thinking short is raised, for this case and for those after it.
Exchange Model::with_room_to_think(const Chat& chat, Exchange exchange, std::int64_t tried) {
  while (exchange.reply && exchange.reply->ran_out_thinking() && tried < settings_.highest_cap) {
    tried = std::max(cap(), std::min(4 * tried, settings_.highest_cap));
    Exchange next = ask_within(chat, tried);
    if (!next.reply) return next.failure.value().kind == transport_failure ? next : exchange;
    const Reply& wasted = *exchange.reply;
    TokenCounts& sum = next.reply->tokens;
    sum = {sum.input + wasted.tokens.input, sum.cache_write + wasted.tokens.cache_write,
           sum.cache_read + wasted.tokens.cache_read, sum.output + wasted.tokens.output};
    next.reply->requests += wasted.requests;
    exchange = std::move(next);
    if (exchange.reply->ran_out_thinking()) continue;
    const std::scoped_lock lock(mutex_);
    if (tried <= raised_cap_) continue;
    raised_cap_ = tried;
    context_.inform(fmt::format("{}: the model thinks at length, so max_tokens is raised to {}",
                                service_.spec().name, with_commas(tried)));
  }
  return exchange;
}

Exchange Model::ask_server(const Chat& chat) {
  const std::int64_t first_cap = cap();
  return with_room_to_think(chat, ask_within(chat, first_cap), first_cap);
}

Exchange Model::ask_afresh(const Chat& chat) {
  const Turn turn(*this, key_of(chat));
  return ask_server(chat);
}

Exchange Model::ask(const Chat& chat) {
  const std::string key = key_of(chat);
  {
    std::unique_lock lock(mutex_);
    if (const auto found = accepted_.find(key); found != accepted_.end()) {
      Exchange exchange = found->second;
      if (!std::exchange(found->second.cached, true)) {
        lock.unlock();
        exchange = with_room_to_think(chat, std::move(exchange), settings_.max_tokens);
        if (exchange.reply) cache_.put(key, *exchange.reply);
        lock.lock();
        found->second.reply = exchange.reply;
      }
      return exchange;
    }
  }
  std::optional<CachedReply> cached = recall(key);
  if (!cached) {
    const Turn turn(*this, key);
    cached = recall(key);
    if (!cached) {
      Exchange exchange = ask_server(chat);
      const std::optional<Reply>& reply = exchange.reply;
      if (reply && (!settings_.logprobs || !reply->chances.empty())) cache_.put(key, *reply);
      return exchange;
    }
  }
  learn_from(cached->reply, false);
  if (cached->uncounted) cache_.put(key, cached->reply);
  return {.reply = std::move(cached->reply),
          .cached = !cached->uncounted,
          .age_seconds = cached->age_seconds};
}

void Model::count(const Exchange& exchange, Usage& usage) const {
  if (!exchange.reply) return;
  const Reply& reply = *exchange.reply;
  std::optional<double> cost;
  if (price_ && (reply.has_counts() || price_->input + price_->output == 0)) {
    cost = price_->cost(reply.tokens, reply.batched);
  }
  usage += exchange.cached ? Usage{.cached_replies = 1,
                                   .cost_usd = price_ ? std::optional(0.0) : std::nullopt,
                                   .full_cost_usd = cost,
                                   .cache_age_seconds = exchange.age_seconds}
                           : Usage{.requests = reply.requests,
                                   .input_tokens = reply.tokens.all_input(),
                                   .output_tokens = reply.tokens.output,
                                   .cost_usd = cost,
                                   .full_cost_usd = cost};
}

Identity Model::findings() const {
  Json sent = request_for({.messages = {{"user", ""}}}, dropped_settings());
  sent.erase("messages");
  const std::scoped_lock lock(mutex_);
  Identity found{
      {"request", dump_json(sent)},
      {"rejected", join(std::vector(dropped_settings_.begin(), dropped_settings_.end()), ", ")},
      {"served_model", join(std::vector(served_models_.begin(), served_models_.end()), ", ")}};
  if (raised_cap_ > 0) found["max_tokens_raised_to"] = std::to_string(raised_cap_);
  if (price_) {
    found["price"] = fmt::format("${} in and ${} out a million tokens, from {}", price_->input,
                                 price_->output, price_->source);
  }
  return found;
}

}  // namespace assay
