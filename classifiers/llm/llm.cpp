#include "classifiers/llm/llm.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "classifiers/llm/batch.h"
#include "classifiers/llm/cache_check.h"
#include "classifiers/llm/model.h"
#include "classifiers/llm/options.h"
#include "classifiers/llm/prompt.h"
#include "classifiers/llm/shots.h"
#include "classifiers/llm/vote.h"
#include "classifiers/remote/tokens.h"
#include "classifiers/usage.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::int64_t smallest_window = 2048;
constexpr std::int64_t highest_cap = 32'768;
constexpr std::int64_t fewest_text_tokens = 48;
constexpr std::int64_t tokens_of_a_repair_request = 100;
constexpr std::int64_t usual_verdict_tokens = 90;
constexpr std::int64_t usual_label_tokens = 10;
constexpr std::size_t kept_reply_bytes = 20'000;
constexpr const char* how_to_make_room =
    "use fewer shots, a shorter prompt, a lower max_tokens or a model that reads more";

// A case as it is put to the model.
struct Question {
  const Query& query;
  std::vector<const Example*> examples;
  std::optional<std::string> shortened;

  std::string_view text() const { return shortened ? *shortened : query.text; }
};

class LanguageModel : public Classifier {
 public:
  LanguageModel(const Provider& provider, const Spec& spec, const Context& context)
      : context_(context),
        form_(spec, context),
        options_(llm_options(spec, provider, context, form_)),
        prompt_(spec, context, form_),
        shots_(spec, context),
        model_(provider, spec, context, options_.chat),
        limit_(options_.context_tokens ? options_.context_tokens : model_.facts().context_tokens) {
    if (shots_.count() > 0 && !prompt_.takes_examples()) {
      throw spec.error("shots is set, but the prompt has no {{examples}}");
    }
    if (shots_.count() > 0 && options_.chat.own.has_tools() && prompt_.has_shots_as_turns()) {
      throw spec.error(
          "a shot's answer would be a text, where a call is wanted",
          {"write the examples into the conversation, or put {{examples}} in a message"});
    }
    if (const auto& most = model_.facts().context_tokens) limit_ = std::min(*limit_, *most);
    ChatSettings& settings = model_.settings();
    if (model_.facts().thinks_in_levels) think_in_levels(spec, settings);
    if (spec.text("max_tokens")) return;
    settings.highest_cap = std::min(highest_cap, limit_.value_or(2 * highest_cap) / 2);
    settings.widest_context = limit_;
    if (limit_) settings.max_tokens = std::min(settings.max_tokens, *limit_ / 8);
  }

  Identity identity() const override {
    return {{"server", model_.service().shown_url()},
            {"model", options_.chat.model},
            {"model_digest", model_.facts().digest},
            {"prompt_hash", Sha256()
                                .add_field(prompt_.system_source())
                                .add(prompt_.user_source())
                                .add(options_.chat.own.source())
                                .finish()}};
  }

  Identity findings() const override {
    Identity found = model_.findings();
    found["system"] = prompt_.system_source();
    found["prompt"] = prompt_.user_source();
    return found;
  }

  bool is_free() const override { return false; }
  bool lists_labels() const override { return prompt_.lists_labels(); }
  bool learns() const override { return shots_.count() > 0; }
  void train(std::span<const Example> examples) override { shots_.train(examples); }

  void foresee(std::span<const Query> queries) override {
    prompt_.check_columns(queries);
    if (const auto missing = prompt_.labels_left_out(options_.chat.own); !missing.empty()) {
      context_.notify(fmt::format("{}: the prompt lists labels, but never mentions: {}",
                                  model_.service().spec().name, join_some(missing, 30)));
    }
    for (const Query& query : queries) {
      longest_text_ = std::max(longest_text_, estimate_tokens(query.text));
      longest_chat_ = std::max(longest_chat_, estimate_tokens(chat_for({query}, 0)));
    }
  }

  void classify(std::span<const Query> queries, const Deliver& deliver) override {
    size_window();
    const std::vector<Shots::Picked> picks = shots_.pick(queries);
    check_cache(model_, cache_sample(queries, picks), form_, context_.notify, overhead_);
    const auto answer = [&](std::size_t index) {
      deliver(index, judge(question_for(queries[index], picks[index])));
    };
    if (options_.batch) fetch_or_salvage(first_chats(queries, picks), answer);
    model_.service().for_each(queries.size(), answer);
  }

  Usage take_overhead() override { return std::exchange(overhead_, {}); }

  std::optional<Forecast> forecast(std::span<const Query> queries) override {
    const std::vector<Shots::Picked> picks = shots_.pick(queries);
    const std::vector<Chat> chats = first_chats(queries, picks);
    Forecast forecast;
    if (chats.empty()) return forecast;
    if (chats.front().system) forecast.first_prompt.emplace_back("system", *chats.front().system);
    for (const Message& message : chats.front().messages)
      forecast.first_prompt.emplace_back(message.role, message.content);
    const bool bare = form_.kind() == ReplyForm::Kind::label;
    for (const Chat& chat : chats) {
      const TokenCounts tokens{.input = estimate_tokens(chat),
                               .output = bare ? usual_label_tokens : usual_verdict_tokens};
      model_.count({.reply = Reply{.tokens = tokens, .batched = options_.batch},
                    .cached = model_.is_answered(model_.key_of(chat))},
                   forecast.usage);
    }
    Usage check;
    for (Reply& reply : cache_sample(queries, picks).replies) {
      reply.batched = false;
      model_.count({.reply = std::move(reply)}, check);
    }
    forecast.usage += paid_in_vain(check);
    return forecast;
  }

 private:
  CacheSample cache_sample(std::span<const Query> queries,
                           const std::vector<Shots::Picked>& picks) {
    if (!context_.use_cache) return {};
    const auto chat_at = [&](std::size_t at) {
      return chat_for(question_for(queries[at], picks[at]), 0);
    };
    return sample_cache(model_, queries.size(), chat_at, context_.seed);
  }

  // Where the batches stop short, what they did bring is paid for, and belongs in the run.
  void fetch_or_salvage(const std::vector<Chat>& chats,
                        const std::function<void(std::size_t)>& answer) {
    try {
      fetch_in_batches(model_, chats, context_);
    } catch (const Error&) {
      const auto is_answered = [&](const Chat& chat) {
        return model_.is_answered(model_.key_of(chat));
      };
      for (std::size_t at = 0; at < chats.size(); at += options_.samples) {
        if (std::ranges::all_of(std::span(chats).subspan(at, options_.samples), is_answered))
          answer(at / options_.samples);
      }
      throw;
    }
  }

  // A repair continues the conversation, so the window holds two replies.
  std::int64_t room_for_replies() const {
    const std::int64_t one = model_.settings().max_tokens;
    return options_.repair ? 2 * one + tokens_of_a_repair_request : one;
  }

  // It only grows: Ollama loads the model anew for each size.
  void size_window() {
    std::optional<std::int64_t>& window = model_.settings().context_tokens;
    const std::int64_t needed = longest_chat_ +
                                shots_.most_tokens(longest_text_, prompt_.tokens_around_a_shot()) +
                                room_for_replies();
    window = options_.context_tokens.value_or(std::max<std::int64_t>(
        window.value_or(smallest_window), std::bit_ceil<std::uint64_t>(needed)));
    if (limit_) window = std::min(*window, *limit_);
  }

  Chat chat_for(const Question& question, std::size_t sample) const {
    Chat chat =
        prompt_.chat_for(question.query, question.text(), question.examples, shots_.are_shared());
    chat.seed =
        stable_hash(fmt::format("{} {}", question.query.repeat, sample), context_.seed) >> 33;
    return chat;
  }

  Question question_for(const Query& query, const Shots::Picked& picked) const {
    Question question{query, shots_.examples(picked)};
    const std::int64_t excess =
        limit_ ? estimate_tokens(chat_for(question, 0)) + room_for_replies() - *limit_ : 0;
    if (excess <= 0) return question;
    const std::int64_t room = estimate_tokens(query.text) - excess;
    if (room < fewest_text_tokens) {
      throw model_.service().spec().error(
          fmt::format("the prompt leaves no room for the case in {} tokens", with_commas(*limit_)),
          {how_to_make_room});
    }
    question.shortened = shortened_to(query.text, room);
    return question;
  }

  std::vector<Chat> first_chats(std::span<const Query> queries,
                                const std::vector<Shots::Picked>& picks) const {
    std::vector<Chat> chats;
    for (std::size_t at = 0; at < queries.size(); ++at) {
      const Question question = question_for(queries[at], picks[at]);
      for (std::size_t sample = 0; sample < options_.samples; ++sample) {
        chats.push_back(chat_for(question, sample));
      }
    }
    return chats;
  }

  Verdict read(const Exchange& exchange, const Chat& chat) const {
    if (!exchange.reply) return {.error = exchange.failure};
    const Reply& reply = *exchange.reply;
    const std::int64_t tokens_read = reply.tokens.all_input();
    if (!limit_ && tokens_read >= smallest_window / 2 && estimate_tokens(chat) > 3 * tokens_read) {
      context_.notify(
          fmt::format("{}: the server seems to cut long prompts without saying so; give "
                      "its window with context=TOKENS",
                      model_.service().spec().name));
    }
    Verdict verdict = form_.read(reply);
    // Where the conversation ends with the start of the answer, a server gives only the rest.
    if (verdict.error && chat.messages.back().role == "assistant") {
      Reply whole = reply;
      whole.text.insert(0, chat.messages.back().content);
      if (Verdict joined = form_.read(whole); !joined.error) verdict = std::move(joined);
    }
    if (const OwnFormat& own = options_.chat.own; own.has_tools()) {
      if (const std::string tool = text_in(object_in(reply.text), "tool_name");
          !tool.empty() && !own.offers_tool(tool))
        verdict = failed_verdict("malformed",
                                 fmt::format("there is no tool \"{}\"", utf8_prefix(tool, 100)));
    }
    verdict.raw_reply = utf8_prefix(reply.text, kept_reply_bytes);
    if (verdict.label && options_.confidence == ConfidenceSource::logprobs) {
      verdict.confidence = form_.chance_of_label(reply, *verdict.label);
      if (!verdict.confidence) {
        throw model_.service().spec().error(
            "the server gives no token probabilities (logprobs) for the label",
            {"use confidence=vote,samples=5"});
      }
    }
    return verdict;
  }

  Verdict sample(Question& question, std::size_t number, Verdict& costs) {
    const auto ask = [&](const Chat& chat) {
      Exchange exchange = model_.ask(chat);
      model_.count(exchange, costs.usage);
      if (exchange.reply && exchange.reply->seconds) {
        costs.seconds = costs.seconds.value_or(0) + *exchange.reply->seconds;
      }
      return exchange;
    };
    Chat chat = chat_for(question, number);
    Exchange exchange = ask(chat);
    while (exchange.failure && exchange.failure->kind == too_long_failure) {
      const std::int64_t room = estimate_tokens(question.text()) * 2 / 3;
      if (room < fewest_text_tokens) {
        model_.count_rejection(
            "the prompt leaves no room for the case (" + exchange.failure->message + ")",
            how_to_make_room);
        break;
      }
      question.shortened = shortened_to(question.query.text, room);
      exchange = ask(chat = chat_for(question, number));
    }
    Verdict first = read(exchange, chat);
    if (!first.error || !exchange.reply || first.error->kind == "refusal" || !options_.repair ||
        exchange.reply->ran_out_thinking())
      return first;

    ++costs.usage.repairs;
    costs.repaired.push_back(first.error->kind);
    // Some servers reject an empty message.
    const std::string& said = exchange.reply->text;
    chat.messages.push_back({"assistant", trim(said).empty() ? "(no reply)" : said});
    chat.messages.push_back({"user", form_.repair_request(*first.error)});
    Verdict second = read(ask(chat), chat);
    if (second.raw_reply.empty()) second.raw_reply = first.raw_reply;
    return second;
  }

  Verdict judge(Question question) {
    Verdict costs;
    std::vector<Verdict> samples;
    samples.reserve(options_.samples);
    try {
      for (std::size_t at = 0; at < options_.samples; ++at)
        samples.push_back(sample(question, at, costs));
    } catch (...) {
      const std::scoped_lock lock(overhead_mutex_);
      overhead_ += paid_in_vain(costs.usage);
      throw;
    }
    Verdict verdict =
        options_.confidence == ConfidenceSource::vote ? vote(samples) : samples.front();
    verdict.usage = costs.usage;
    verdict.seconds = costs.seconds;
    verdict.repaired = costs.repaired;
    verdict.shortened = question.shortened.has_value();
    verdict.shown = std::move(question.shortened);
    return verdict;
  }

  const Context& context_;
  ReplyForm form_;
  LlmOptions options_;
  Prompt prompt_;
  Shots shots_;
  Model model_;
  std::optional<std::int64_t> limit_;
  std::int64_t longest_text_ = 0;
  std::int64_t longest_chat_ = 0;
  std::mutex overhead_mutex_;
  Usage overhead_;
};

Kind kind_for(const Provider& provider, std::string usage) {
  return {.name = provider.name,
          .usage = std::move(usage),
          .settings = llm_settings(provider),
          .make =
              [provider](const Spec& spec, const Context& context) {
                return std::make_unique<LanguageModel>(provider, spec, context);
              },
          .idle_setting = idle_llm_setting};
}

}  // namespace

Kind ollama_kind() {
  return kind_for(ollama_provider(), "ollama:MODEL             a local model, at OLLAMA_HOST");
}

Kind claude_kind() {
  return kind_for(claude_provider(), "claude:MODEL             with ANTHROPIC_API_KEY");
}

Kind openai_kind() {
  return kind_for(
      openai_provider(),
      "openai:MODEL             any compatible server: OPENAI_BASE_URL, OPENAI_API_KEY");
}

}  // namespace assay
