#include "classifiers/remote/ollama_model.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/text/text.h"

namespace assay {
namespace {

Json ask_about(Service& service, Call call, const std::string& model) {
  call.is_whole = [](const std::string& body) { return object_in(body).is_object(); };
  call.is_preparation = true;
  const Answer answer = service.call(call);
  if (answer.failure) {
    throw service.spec().error(
        fmt::format("{} does not answer ({})", service.shown_url(), answer.failure->message),
        {service.endpoint().when_down});
  }
  // A proxy that passes on only the chat route also says 404, but not of the model.
  if (answer.status == 404 && answer.complaint().find("model") != std::string::npos) {
    throw service.spec().error(fmt::format("{} has no model \"{}\"", service.shown_url(), model),
                               {ollama_pull_hint(model)});
  }
  return answer.ok() ? object_in(answer.body) : Json::object();
}

}  // namespace

std::string ollama_pull_hint(const std::string& model) {
  return fmt::format("get it with `ollama pull {}`", model);
}

OllamaModel look_up_ollama_model(Service& service, const std::string& model) {
  OllamaModel found;
  const Json shown =
      ask_about(service, {.path = "/api/show", .body = dump_json({{"model", model}})}, model);
  for (const auto& [key, value] : member_of(shown, "model_info").items()) {
    const bool is_the_models_own = split(key, '.').size() == 2 && key.ends_with(".context_length");
    if (is_the_models_own && value.is_number_unsigned() && value > 0) found.context_tokens = value;
  }
  found.architecture = text_in(member_of(shown, "model_info"), "general.architecture");
  const Json listed = ask_about(service, {.path = "/api/tags"}, model);
  for (const Json& entry : member_of(listed, "models")) {
    const std::string name = ascii_lower(text_in(entry, "name"));
    if (name == ascii_lower(model) || name == ascii_lower(model) + ":latest") {
      found.digest = text_in(entry, "digest");
    }
  }
  return found;
}

}  // namespace assay
