#include "classifiers/encoder/sentence_config.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "classifiers/encoder/config.h"
#include "support/text/text.h"

namespace assay {
namespace {

Json module_config(const ModelFiles& files, const std::string& folder) {
  if (folder.starts_with('.') || folder.empty() ||
      folder.find_first_of("/?#%") != std::string::npos) {
    throw files.unsupported(fmt::format("one of its modules lies in \"{}\"", folder));
  }
  files.path(folder + "/config.json");
  return files.json(folder + "/config.json");
}

// Returns whether the vector's length is the module's own too.
bool read_pooling(const ModelFiles& files, const Json& pooling, SentenceConfig& config) {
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
  } else if (mode == "max" || mode == "max_tokens") {
    config.pooling = Pooling::max;
  } else if (mode != "mean" && mode != "mean_tokens" && mode != "mean_sqrt_len_tokens") {
    throw files.unsupported(
        fmt::format("it pools by \"{}\", not by the mean, the maximum or the first token", mode));
  }
  config.pools_the_prompt = flag_in(pooling, "include_prompt", true);
  return mode != "mean_sqrt_len_tokens";
}

DenseModule read_dense(const ModelFiles& files, const std::string& folder, std::size_t inputs) {
  const Json dense = module_config(files, folder);
  const std::int64_t outputs = count_in(dense, "out_features");
  if (std::cmp_not_equal(count_in(dense, "in_features"), inputs) || outputs < 1) {
    throw Error(Place{(files.folder / folder / "config.json").string()},
                fmt::format("in_features must be {}, and out_features a whole number", inputs),
                {"restore the file that came with the model"});
  }
  const std::string function = text_in(dense, "activation_function");
  const Activation activation = function.ends_with(".Identity") ? Activation::none
                                : function.ends_with(".ReLU")   ? Activation::relu
                                                                : Activation::tanh;
  if (activation == Activation::tanh && !function.empty() && !function.ends_with(".Tanh")) {
    throw files.unsupported(fmt::format("its Dense module ends in {}", function));
  }
  if (flag_in(dense, "use_residual", false)) {
    throw files.unsupported("its Dense module has a residual connection");
  }
  return {folder + "/model.safetensors",
          {inputs, static_cast<std::size_t>(outputs), activation, flag_in(dense, "bias", true)}};
}

void read_modules(const ModelFiles& files, std::size_t width, SentenceConfig& config) {
  // assay scales a vector only at the end, which suits any module but Dense.
  bool is_unscaled = false;
  for (const Json& module : files.json("modules.json")) {
    const std::string type = text_in(module, "type");
    const std::string folder = text_in(module, "path");
    const std::string name =
        type.starts_with("sentence_transformers.") ? type.substr(type.rfind('.') + 1) : "";
    if (name == "Pooling") {
      is_unscaled = read_pooling(files, module_config(files, folder), config);
    } else if (name == "Dense" && is_unscaled) {
      width = config.dense.emplace_back(read_dense(files, folder, width)).shape.outputs;
    } else if (name == "Normalize" || name == "Transformer") {
      is_unscaled = false;
    } else {
      throw files.unsupported(fmt::format("it has the module \"{}\"{}", type,
                                          name == "Dense" ? " in an unusual place" : ""));
    }
  }
}

}  // namespace

SentenceConfig read_sentence_config(const ModelFiles& files) {
  SentenceConfig config;
  read_modules(files, read_encoder_config(files.path("config.json")).width, config);

  const Json sentence = files.json("sentence_bert_config.json");
  config.lower_case = flag_in(sentence, "do_lower_case", false);
  if (const Json& limit = member_of(sentence, "max_seq_length"); limit.is_number_unsigned()) {
    config.max_tokens = limit.get<std::size_t>();
  }

  const Json usage = files.json("config_sentence_transformers.json");
  if (const std::string name = text_in(usage, "default_prompt_name"); !name.empty()) {
    config.prompt = text_in(member_of(usage, "prompts"), name.c_str());
  }
  return config;
}

}  // namespace assay
