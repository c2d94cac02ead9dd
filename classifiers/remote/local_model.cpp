#include "classifiers/remote/local_model.h"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "classifiers/remote/endpoint.h"
#include "support/io/environment.h"
#include "support/json/json.h"

namespace assay {
namespace {

constexpr double patience_seconds = 2;

bool is_on_this_machine(const std::string& url) {
  return RE2::FullMatch(url, R"(https?://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/[^@]*)?)");
}

bool chats_here(const Json& model) {
  const std::string name = text_in(model, "name");
  const std::string kind = name + " " + text_in(member_of(model, "details"), "family");
  const bool embeds = kind.find("embed") != std::string::npos || kind.ends_with("bert");
  const bool is_remote = !text_in(model, "remote_host").empty() || name.ends_with("cloud");
  return !name.empty() && !embeds && !is_remote;
}

}  // namespace

std::optional<std::string> local_ollama_model() {
  const std::string url = ollama_url(environment("OLLAMA_HOST").value_or(""));
  if (!is_on_this_machine(url)) return std::nullopt;
  const HttpResponse answer = HttpClient().send({.url = url + "/api/tags",
                                                 .timeout_seconds = patience_seconds,
                                                 .connect_seconds = patience_seconds});
  const Json listing = answer.ok() ? object_in(answer.body) : Json();
  for (const Json& model : member_of(listing, "models")) {
    if (chats_here(model)) return text_in(model, "name");
  }
  return std::nullopt;
}

}  // namespace assay
