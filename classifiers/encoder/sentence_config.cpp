#include "classifiers/encoder/sentence_config.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "classifiers/encoder/config.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string read_encoder_settings(const ModelFiles& files) {
  const Path file = files.path("config.json");
  const std::string type = text_in(files.json("config.json"), "model_type");
  if (!type.empty() && type != "bert") {
    throw files.unsupported(fmt::format("its architecture is {}, not BERT", type));
  }
  const BertConfig config = read_bert_config(file);
  return fmt::format("{} {} {}", config.layers, config.heads, config.epsilon);
}

void read_pooling(const ModelFiles& files, const std::string& folder, SentenceConfig& config) {
  if (folder.starts_with('.') || folder.empty() ||
      folder.find_first_of("/?#%") != std::string::npos) {
    throw files.unsupported(fmt::format("its pooling lies in \"{}\"", folder));
  }
  files.path(folder + "/config.json");
  const Json pooling = files.json(folder + "/config.json");
  constexpr std::string_view flag_start = "pooling_mode_";
  std::vector<std::string> modes;
  for (const auto& [key, value] : pooling.items()) {
    if (key.starts_with(flag_start) && value == true)
      modes.push_back(key.substr(flag_start.size()));
  }
  for (const Json& mode : member_of(pooling, "pooling_mode")) {
    if (mode.is_string()) modes.push_back(mode);
  }
  const std::string mode = join(modes, " and ");
  if (mode == "cls" || mode == "cls_token") {
    config.pooling = Pooling::first_token;
  } else if (mode != "mean" && mode != "mean_tokens" && mode != "mean_sqrt_len_tokens") {
    // The last differs from the mean only in length.
    throw files.unsupported(fmt::format("it pools by \"{}\", not by the mean or [CLS]", mode));
  }
  config.pools_the_prompt = flag_in(pooling, "include_prompt", true);
}

void read_modules(const ModelFiles& files, SentenceConfig& config) {
  for (const Json& module : files.json("modules.json")) {
    const std::string type = text_in(module, "type");
    const std::string folder = text_in(module, "path");
    const std::string name =
        type.starts_with("sentence_transformers.") ? type.substr(type.rfind('.') + 1) : "";
    if (name == "Pooling") {
      read_pooling(files, folder, config);
    } else if (name != "Normalize" && name != "Transformer") {
      throw files.unsupported(fmt::format("it has the module \"{}\"", type));
    }
  }
}

}  // namespace

SentenceConfig read_sentence_config(const ModelFiles& files) {
  SentenceConfig config{.encoder_settings = read_encoder_settings(files)};
  read_modules(files, config);

  const Json sentence = files.json("sentence_bert_config.json");
  config.lower_case = flag_in(sentence, "do_lower_case", false);
  const Json tokeniser = files.json("tokenizer_config.json");
  // A tokeniser with no limit states 1e30.
  for (const Json& limit :
       {member_of(tokeniser, "model_max_length"), member_of(sentence, "max_seq_length")}) {
    if (limit.is_number_unsigned()) config.max_tokens = limit.get<std::size_t>();
  }

  const Json usage = files.json("config_sentence_transformers.json");
  if (const std::string name = text_in(usage, "default_prompt_name"); !name.empty()) {
    config.prompt = text_in(member_of(usage, "prompts"), name.c_str());
  }
  return config;
}

}  // namespace assay
