#include <nlohmann/json.hpp>

#include <cmath>

#include "classifiers/embedders/embedder.h"
#include "classifiers/embedders/sentence_model.h"
#include "classifiers/encoder/safetensors.h"
#include "classifiers/encoder/sentence_config.h"
#include "classifiers/hf/model_labels.h"
#include "classifiers/hf/sequence_classifier.h"
#include "classifiers/knn/model_file.h"
#include "classifiers/knn/settings.h"
#include "classifiers/llm/options.h"
#include "classifiers/llm/rejection.h"
#include "classifiers/tokenisers/read_vocabulary.h"
#include "classifiers/tokenisers/words.h"
#include "classifiers/verdict_json.h"
#include "support/hash.h"
#include "support/text/text.h"
#include "tests/fuzz/targets.h"

namespace assay::fuzz {
namespace {

const Context& small_context() {
  static const Context context{
      .task = {.labels = {{"card"}, {"login"}, {"Straße"}, {"1"}, {"a.b*"}}}, .jobs = 1};
  return context;
}

const std::vector<Provider>& providers() {
  static const std::vector all{ollama_provider(), claude_provider(), openai_provider()};
  return all;
}

void check_verdict(const Verdict& verdict, const std::vector<std::string>& labels) {
  require(!verdict.error || !verdict.label);
  require(!verdict.label || std::ranges::count(labels, *verdict.label) > 0);
  require(is_chance(verdict.confidence.value_or(0)));
  for (const auto& [label, chance] : verdict.probabilities) require(is_chance(chance));
}

void read_in_each_form(const Reply& reply) {
  const Context& context = small_context();
  static const std::vector<ReplyForm> forms{
      {parse_spec("openai:m"), context},
      {parse_spec("openai:m,reply=label"), context},
      {parse_spec("openai:m,reply=json:/a/0/b,confidence_at=/p"), context}};
  for (const ReplyForm& form : forms) {
    const Verdict verdict = form.read(reply);
    check_verdict(verdict, context.task.label_names());
    require(verdict.label || verdict.error);
    if (verdict.error) form.repair_request(*verdict.error);
    require(is_chance(form.chance_of_label(reply, verdict.label.value_or("card")).value_or(0)));
  }
}

std::optional<Reply> reply_in(const Json& body, const Provider& provider) {
  try {
    return provider.read(body);
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// Stands in for whichever embedder a model file names, which is never opened.
class HashEmbedder : public Embedder {
 public:
  explicit HashEmbedder(std::size_t dimensions) : dimensions_(dimensions) {}

  std::string identity() const override { return "hash"; }

  Vectors embed(std::span<const std::string_view> texts) override {
    Vectors vectors{dimensions_, std::vector<float>(texts.size() * dimensions_)};
    for (std::size_t at = 0; at < texts.size(); ++at) {
      vectors[at][stable_hash(texts[at]) % dimensions_] = 1;
    }
    return vectors;
  }

 private:
  std::size_t dimensions_;
};

// With the checksum that its body calls for, so that the parser behind that check is reached.
std::string with_right_checksum(std::string bytes) {
  constexpr std::size_t start = std::string_view("assay model 1\n").size();
  constexpr std::size_t size = 64;
  if (bytes.size() > start + size) {
    bytes.replace(start, size, sha256(std::string_view(bytes).substr(start + size + 1)));
  }
  return bytes;
}

// With the size of its header in front, unless it has one: no mutation would keep the two in step.
std::string with_header_size(std::string_view input) {
  if (!input.starts_with('{')) return std::string(input);
  const std::uint64_t size = std::min(input.find('\n'), input.size());
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(input);
}

ModelFiles model_files_in(const std::vector<InputFile>& written) {
  const Path folder = written.front().path.parent_path();
  return {"model", folder, [&written, folder](const std::string& file) {
            return std::ranges::count(written, folder / file, &InputFile::path) > 0;
          }};
}

}  // namespace

// It reads the settings, and makes no classifier: that would run commands and open connections.
void spec(std::string_view input) {
  const Spec parsed = parse_spec(input);
  const std::string text = to_string(parsed);
  const bool hides_a_secret = text.find("***") != text.npos || text.find(",headers.") != text.npos;
  if (!hides_a_secret) {
    std::optional<Spec> again;
    try {
      again = parse_spec(text);
    } catch (const Error&) {
      require(false);
    }
    require(again->kind == parsed.kind && again->target == parsed.target);
    require(again->settings == parsed.settings && again->stages.size() == parsed.stages.size());
  }
  const Context& context = small_context();
  if (parsed.kind == "knn") identity_of(read_recipe(parsed, context));
  for (const Provider& provider : providers()) {
    if (parsed.kind != provider.name) continue;
    const ReplyForm form(parsed, context);
    const LlmOptions options = llm_options(parsed, provider, context, form);
    dump_json(provider.request({.messages = {{"user", "text"}}}, options.chat, {}));
    form.chance_of_label({.chances = {{R"({"label":)", -1}, {R"("card"})", -1}}}, "card");
    check_verdict(form.read({.text = R"({"label": "card", "a": [1]})"}), {"card", "1"});
  }
}

// As a model's words, as a program's verdict, as each provider's body, and as a complaint.
void replies(std::string_view input) {
  const std::string text(input);
  read_in_each_form({.text = text});
  next_dropped_setting(text, says_prompt_is_too_long(text),
                       [](const std::string&) { return true; });
  const Json body = object_in(input);
  if (body.is_null()) return;
  check_verdict(read_verdict(body, small_context().task), small_context().task.label_names());
  for (const Provider& provider : providers()) {
    const std::optional<Reply> reply = reply_in(body, provider);
    if (!reply) continue;
    require(reply->tokens.all_input() >= reply->tokens.input && reply->tokens.input >= 0);
    require(reply->tokens.output >= 0);
    read_in_each_form(*reply);
  }
}

// A text, then a model's files but for the weights.
void tokeniser(std::string_view input) {
  const std::vector<InputFile> written = write_files(input, "text");
  const ModelFiles files = model_files_in(written);
  if (files.has("config.json")) read_sentence_config(files);
  const Tokeniser tokeniser(read_vocabulary(files));
  const Vocabulary& vocabulary = tokeniser.vocabulary();
  const std::string& text = written.front().content;
  TokenIds ids = tokeniser.encode(text);
  ids.insert(ids.end(), {vocabulary.opening, vocabulary.closing});
  for (const std::int32_t id : ids) {
    require(id >= 0 && id < std::ssize(*vocabulary.pieces));
    tokeniser.continues_a_word(id);
  }
  split_as_bert(normalised_for_words(text, {}),
                [](std::string_view word) { require(!word.empty() && is_utf8(word)); });
}

// A text, then all the files of a model that is both a classifier and a sentence model.
void encoder(std::string_view input) {
  const std::vector<InputFile> written = write_files(input, "text");
  const ModelFiles files = model_files_in(written);
  const std::string_view text = written.front().content;
  FileDigests digests(files.folder / "digests.sqlite", ignore_notice);
  const EncoderOptions options{.threads = 1};
  const NamedTexts pair{{"a", std::string(text)}, {"b", "card"}};
  const SequenceClassifier model(files, read_model_labels(files).size(), options, digests);
  for (const auto& answer : model.answer(std::vector<Query>{{.text = text}, {.texts = &pair}})) {
    require(std::ranges::all_of(answer.logits, [](double logit) { return std::isfinite(logit); }));
  }
  for (const Vectors vectors = load_sentence_model(files, options, {}, digests)->embed({&text, 1});
       const float value : vectors.values) {
    require(std::abs(value) < 1.001);
  }
}

// Every row of every tensor that the header lists lies within the file.
void safetensors(std::string_view input) {
  const InputFile written = write_file(with_header_size(input), "model.safetensors");
  const SafetensorsFile file(written.path);
  std::uint64_t header_size = 0;
  written.content.copy(reinterpret_cast<char*>(&header_size), sizeof header_size);
  const Json header = object_in(written.content.substr(sizeof header_size, header_size));
  std::size_t values = 0;
  for (const auto& [name, entry] : header.items()) {
    if (!file.contains(name)) continue;
    const Shape shape = entry.at("shape");
    const Tensor tensor = file.tensor(name, shape);
    std::size_t count = 1;
    for (const std::size_t extent : shape) count *= extent;
    values += count;
    require(count > 0 && 2 * values <= written.content.size());
    std::vector<float> row(shape.empty() ? 1 : shape.back());
    for (std::size_t at = 0; at < count / row.size(); ++at) tensor.read_row(at, row);
  }
}

// A model that is taken gives sound verdicts.
void model_file(std::string_view input) {
  const Path path = write_file(with_right_checksum(std::string(input)), "fuzzed.model").path;
  read_model_task(path);
  const Trained trained = read_model_file(path, 1).trained;
  findings_of(trained);
  task_hash(trained.task);

  const std::size_t parts = trained.reading.views().passage_count;
  HashEmbedder embedder(std::max<std::size_t>(1, trained.model.spaces[0].dense.dimensions / parts));
  const Features features{{"age", 3}};
  const std::vector<Query> queries{{"a", "error: my card is swallowed by the machine", &features},
                                   {"b", "login"}};
  const auto check = [&](std::size_t /*index*/, const Verdict& verdict) {
    check_verdict(verdict, trained.model.training.label_names);
  };
  give_verdicts(trained, trained.is_dense() ? &embedder : nullptr, queries, check, small_context());
}

}  // namespace assay::fuzz
