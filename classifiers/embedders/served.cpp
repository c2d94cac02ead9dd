#include "classifiers/embedders/served.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "classifiers/embedders/windows.h"
#include "classifiers/remote/budget.h"
#include "classifiers/remote/ollama_model.h"
#include "classifiers/remote/prices.h"
#include "classifiers/usage.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Texts = std::span<const std::string_view>;

// A token is at least a byte, so these keep within OpenAI's 8,192 a text and 300,000 a request.
constexpr std::size_t default_window_bytes = 8000;
constexpr std::size_t request_bytes = 200'000;
constexpr std::size_t default_batch = 64;
constexpr std::size_t shortest_window_bytes = 16;
constexpr std::size_t never_cut_bytes = 125;  // No model in use reads under 128 tokens.

enum class Api { ollama, openai };

bool is_about_size(const std::string& complaint) {
  const std::string lower = ascii_lower(complaint);
  const std::initializer_list<std::string_view> phrases{
      "context length", "context size", "context window", "too l",  "too many",
      "maximum",        "batch size",   "less than",      "exceed", "tokens per request"};
  return std::ranges::any_of(phrases,
                             [&](auto phrase) { return lower.find(phrase) != lower.npos; });
}

std::vector<std::string_view> windows_of(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return {text};
  constexpr std::size_t rest_of_a_character = 3;
  std::vector<std::string_view> windows;
  std::size_t start = 0;
  for (const std::size_t end :
       window_ends(text.size(), most_bytes - rest_of_a_character,
                   [&](std::size_t at) { return is_space(text[at - 1]); })) {
    windows.push_back(utf8_prefix(text.substr(start), end - start));
    start += windows.back().size();
  }
  return windows;
}

class ServedEmbedder final : public Embedder {
 public:
  ServedEmbedder(Api api, const std::string& model, const Spec& spec, const Context& context)
      : api_(api),
        model_(model),
        service_(spec, api == Api::ollama ? ollama_endpoint(spec) : openai_endpoint(spec), context,
                 {.jobs = api == Api::ollama ? 2U : 4U, .timeout_seconds = 300}),
        price_(find_price(spec, {.model = model, .is_local = api == Api::ollama, .writes = false},
                          context)),
        budget_(context.budget),
        notify_(context.notify),
        prefix_(spec.text("prefix").value_or("")),
        batch_(spec.integer("batch", 1, 2048).value_or(default_batch)),
        window_(spec.integer("window", shortest_window_bytes, request_bytes)
                    .value_or(default_window_bytes)),
        may_cut_(api == Api::openai && !spec.text("window")) {
    // A SPEC's values lose their outer spaces.
    if (!prefix_.empty() && !is_space(prefix_.back())) prefix_ += ' ';
    const bool has_digest = api == Api::ollama && !context.dry_run;
    const std::string weights = has_digest ? look_up_ollama_model(service_, model).digest : "";
    Sha256 digest;
    digest.add_field(prefix_).add_field(std::to_string(window_));
    digest.add_field(weights.empty() ? service_.shown_url() : weights);
    for (const auto& [name, value] : service_.endpoint().routing) {
      digest.add_field(name).add_field(value);
    }
    identity_ = fmt::format("{}:{}:{}", api == Api::ollama ? "ollama" : "openai", model,
                            digest.finish().substr(0, 32));
  }

  std::string identity() const override { return identity_; }

  bool is_local() const override { return api_ == Api::ollama; }
  Usage take_usage() override { return std::exchange(usage_, {}); }

  std::optional<double> cost_of(double tokens) const override {
    return price_ ? std::optional(tokens * price_->input / 1e6) : std::nullopt;
  }

  void foresee(Texts texts) override {
    for (const Texts batch : batches_of(texts)) count(estimate_for(batch));
  }

  Vectors embed(Texts texts) override {
    const auto is_long = [](std::string_view text) { return text.size() > never_cut_bytes; };
    if (may_cut_ && std::ranges::any_of(texts, is_long)) narrow_to_what_is_read();
    std::vector<std::string_view> windows;
    std::vector<std::size_t> owners;
    for (std::size_t text = 0; text < texts.size(); ++text) {
      std::ranges::copy(windows_of(texts[text], window_), std::back_inserter(windows));
      owners.resize(windows.size(), text);
    }
    const std::vector<Texts> batches = batches_of(windows);
    std::vector<Vectors> answers(batches.size());
    service_.for_each(batches.size(), [&](std::size_t at) { answers[at] = fit(batches[at]); });
    Vectors all;
    for (const Vectors& answer : answers) append(all, answer);
    Vectors sums{all.dimensions, std::vector<float>(texts.size() * all.dimensions)};
    for (std::size_t at = 0; at < windows.size(); ++at) {
      add_window(sums[owners[at]], all[at], windows[at].size());
    }
    scale_to_unit_length(sums);
    return sums;
  }

 private:
  Error fault(std::string_view what, std::vector<std::string> hints = {}) const {
    return service_.spec().error(fmt::format("{} {}", service_.shown_url(), what),
                                 std::move(hints));
  }

  std::int64_t estimate_for(Texts texts) const {
    std::int64_t tokens = 0;
    for (const std::string_view text : texts)
      tokens += estimate_tokens(prefix_) + estimate_tokens(text) + 1;
    return tokens;
  }

  // Without the server's count, the cost is unknown.
  void count(std::int64_t tokens) {
    const std::optional<double> cost =
        tokens > 0 || cost_of(1) == 0 ? cost_of(tokens) : std::nullopt;
    const std::scoped_lock lock(mutex_);
    usage_ += {.requests = 1, .input_tokens = tokens, .cost_usd = cost, .full_cost_usd = cost};
  }

  std::vector<Texts> batches_of(Texts windows) const {
    std::vector<Texts> batches;
    while (!windows.empty()) {
      std::size_t count = 0;
      for (std::size_t bytes = 0;
           count < std::min(batch_, windows.size()) && bytes < request_bytes;) {
        bytes += prefix_.size() + windows[count++].size();
      }
      batches.push_back(windows.first(count));
      windows = windows.subspan(count);
    }
    return batches;
  }

  void append(Vectors& vectors, const Vectors& more) const {
    if (vectors.dimensions != 0 && vectors.dimensions != more.dimensions) {
      throw fault(
          fmt::format("gave vectors of {} numbers and of {}", vectors.dimensions, more.dimensions));
    }
    vectors.dimensions = more.dimensions;
    vectors.values.insert(vectors.values.end(), more.values.begin(), more.values.end());
  }

  Vectors vectors_in(const Json& list, std::size_t count) const {
    if (list.size() != count) {
      throw fault(
          fmt::format("gave {} for {}", counted(list.size(), "vector"), counted(count, "text")));
    }
    std::vector<const Json*> rows(count, nullptr);
    for (std::size_t at = 0; at < count; ++at) {
      const std::size_t place = list[at].contains("index") ? count_in(list[at], "index") : at;
      if (place >= count || rows[place] != nullptr) throw fault("numbered its vectors wrongly");
      rows[place] = api_ == Api::ollama ? &list[at] : &member_of(list[at], "embedding");
    }
    Vectors vectors;
    for (const Json* row : rows) {
      if (!row->is_array() || row->empty() || !std::ranges::all_of(*row, &Json::is_number)) {
        throw fault("gave an embedding that is not a list of numbers");
      }
      append(vectors, {row->size(), row->get<std::vector<float>>()});
    }
    return vectors;
  }

  // Nothing if it is too much for the server.
  std::optional<Vectors> ask(Texts texts) {
    Json request{{"model", model_}, {"input", Json::array()}};
    for (const std::string_view text : texts) {
      request["input"].push_back(prefix_ + std::string(text.empty() ? " " : text));
    }
    if (api_ == Api::ollama) request["truncate"] = false;
    const char* key = api_ == Api::ollama ? "embeddings" : "data";
    const std::int64_t estimate = estimate_for(texts);
    Budget::Hold hold(budget_.get(), cost_of(estimate).value_or(0));
    const Answer answer = service_.call(
        {.path = api_ == Api::ollama ? "/api/embed" : "/embeddings",
         .body = dump_json(request),
         .is_whole = [&](const auto& body) { return member_of(object_in(body), key).is_array(); },
         .is_rejection = is_about_size});
    if (answer.ok()) {
      const Json reply = object_in(answer.body);
      const Json& usage = member_of(reply, "usage");
      const std::int64_t tokens =
          std::max({count_in(reply, "prompt_eval_count"), count_in(usage, "prompt_tokens"),
                    count_in(usage, "total_tokens")});
      hold.spend(cost_of(tokens > 0 ? tokens : estimate).value_or(0));
      count(tokens);
      return vectors_in(member_of(reply, key), texts.size());
    }
    if (answer.failure) throw fault(fmt::format("does not embed ({})", answer.failure->message));
    const bool can_shrink = texts.size() > 1 || texts.front().size() > shortest_window_bytes;
    if (can_shrink && (answer.status == 413 || is_about_size(answer.complaint()))) return {};
    throw fault(fmt::format("refuses to embed (HTTP {}: {})", answer.status, answer.complaint()),
                {fmt::format("check that \"{}\" is an embedding model of that server", model_)});
  }

  // Halves the batch, and then the text, until the server takes it.
  Vectors fit(Texts texts) {  // NOLINT(misc-no-recursion): each call halves
    if (std::optional<Vectors> vectors = ask(texts)) return std::move(*vectors);
    if (texts.size() > 1) {
      Vectors vectors = fit(texts.first(texts.size() / 2));
      append(vectors, fit(texts.subspan(texts.size() / 2)));
      return vectors;
    }
    const std::vector<std::string_view> parts = windows_of(texts.front(), texts.front().size() - 1);
    const Vectors vectors = fit(parts);
    Vectors sum{vectors.dimensions, std::vector<float>(vectors.dimensions)};
    for (std::size_t at = 0; at < parts.size(); ++at)
      add_window(sum[0], vectors[at], parts[at].size());
    return sum;
  }

  // Whether two texts of `bytes` that differ only at their ends get one vector. They are as dense
  // in tokens as a log gets.
  bool ignores_the_end_of(std::size_t bytes) {
    std::string start;
    while (start.size() + 16 < bytes) start += "x7:q2/ ";
    const std::string one = start + "yes river";
    const std::string other = start + "no engine";
    const std::optional<Vectors> pair = ask(std::vector<std::string_view>{one, other});
    return pair && std::ranges::equal((*pair)[0], (*pair)[1],
                                      [](float a, float b) { return std::abs(a - b) < 1e-7F; });
  }

  // This protocol cannot forbid cutting a text short, and some servers do it without a word.
  void narrow_to_what_is_read() {
    while (window_ > never_cut_bytes && ignores_the_end_of(window_)) window_ /= 2;
    may_cut_ = false;
    if (window_ == default_window_bytes) return;
    notify_(fmt::format("{} cuts long texts short, so it is sent windows of {} bytes",
                        service_.shown_url(), with_commas(window_)));
  }

  Api api_;
  std::string model_;
  Service service_;
  std::optional<Price> price_;
  std::shared_ptr<Budget> budget_;
  std::mutex mutex_;
  Usage usage_;
  Notify notify_;
  std::string prefix_;
  std::size_t batch_;
  std::size_t window_;
  bool may_cut_;
  std::string identity_;
};

}  // namespace

std::unique_ptr<Embedder> ollama_embedder(const std::string& model, const Spec& spec,
                                          const Context& context) {
  return std::make_unique<ServedEmbedder>(Api::ollama, model, spec, context);
}

std::unique_ptr<Embedder> openai_embedder(const std::string& model, const Spec& spec,
                                          const Context& context) {
  return std::make_unique<ServedEmbedder>(Api::openai, model, spec, context);
}

}  // namespace assay
