#include "classifiers/remote/endpoint.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/io/environment.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::string_view header_prefix = "headers.";

bool is_variable_name(std::string_view name) {
  return name.size() <= 64 && std::ranges::all_of(name, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '_';
         });
}

std::string secret_from(const std::string& variable, const Spec& spec) {
  const std::optional<std::string> value = environment(variable);
  if (!value)
    throw spec.error(fmt::format("{} is not set", variable), {"export it, then try again"});
  return std::string(trim(*value));
}

// Replaces each ${NAME} by that variable, which is then a secret.
std::string expanded(std::string value, const Spec& spec, Endpoint& endpoint) {
  for (std::size_t at = value.find("${"); at != value.npos; at = value.find("${", at)) {
    const std::size_t end = value.find('}', at);
    if (end == value.npos) throw spec.error("a header has \"${\" with no \"}\"");
    const std::string secret = secret_from(value.substr(at + 2, end - at - 2), spec);
    value.replace(at, end - at + 1, secret);
    at += secret.size();
    endpoint.secrets.push_back(secret);
  }
  return value;
}

void add_own_headers(const Spec& spec, Endpoint& endpoint) {
  for (const auto& [key, value] : spec.settings) {
    if (key == "headers") throw spec.error("write a header as headers.NAME=VALUE");
    if (!key.starts_with(header_prefix)) continue;
    const std::string name = ascii_lower(key.substr(header_prefix.size()));
    const bool carries_key = name.ends_with("authorization") || name.ends_with("api-key");
    if (carries_key && value.find("${") == value.npos) {
      throw spec.error(
          fmt::format("the header {} holds a key; keys come from the environment only", name),
          {"write ${VARIABLE} in its place, or use key_env=VARIABLE"});
    }
    endpoint.routing[name] = value;
    endpoint.headers[name] = expanded(value, spec, endpoint);
  }
}

struct Defaults {
  std::string url;
  std::string key_variable;
  std::string key_header = "authorization";
  std::string when_down;
  std::vector<std::string> homes;  // The service's own address, and that of its variable.
};

std::string without_version(std::string url) {
  while (url.ends_with('/')) url.pop_back();
  if (url.ends_with("/v1")) url.resize(url.size() - 3);
  return url;
}

Endpoint endpoint_for(const Spec& spec, const Defaults& defaults) {
  const bool at_home =
      std::ranges::count(defaults.homes, without_version(defaults.url), without_version) > 0;
  Endpoint endpoint{
      .url = defaults.url,
      .headers = {{"content-type", "application/json"}},
      .key_variable = spec.text("key_env").value_or(at_home ? defaults.key_variable : ""),
      .when_down = defaults.when_down,
      .at_home = at_home};
  if (!endpoint.url.starts_with("http://") && !endpoint.url.starts_with("https://")) {
    throw spec.error("the server's address must start with http:// or https://");
  }
  if (!is_variable_name(endpoint.key_variable)) {
    throw Error(spec.place, "key_env takes the name of an environment variable, not a key");
  }
  const bool named = spec.text("key_env").has_value();
  if (!endpoint.key_variable.empty() && (named || environment(endpoint.key_variable))) {
    const std::string key = secret_from(endpoint.key_variable, spec);
    endpoint.headers[defaults.key_header] =
        defaults.key_header == "authorization" ? "Bearer " + key : key;
    // Azure takes a key in this header, and only Entra's tokens in the other.
    if (endpoint.url.find("api-version=") != std::string::npos && !key.starts_with("eyJ"))
      endpoint.headers["api-key"] = key;
    endpoint.secrets.push_back(key);
    endpoint.has_key = true;
  }
  add_own_headers(spec, endpoint);
  for (const auto& [name, value] : endpoint.headers) {
    if ((name + value).find_first_of("\r\n") != std::string::npos) {
      throw spec.error(fmt::format("the header {} holds a line break", name));
    }
  }
  return endpoint;
}

std::string address_in(const char* variable, const char* usual) {
  return std::string(trim(environment(variable).value_or(usual)));
}

std::string base_url(const Spec& spec, const std::string& otherwise) {
  std::string url(trim(spec.text("url").value_or(otherwise)));
  const std::size_t query = std::min(url.find('?'), url.size());
  std::string_view base = std::string_view(url).substr(0, query);
  while (base.ends_with('/')) base.remove_suffix(1);
  // Azure's portal shows the address of the route itself.
  if (constexpr std::string_view route = "/chat/completions"; base.ends_with(route))
    base.remove_suffix(route.size());
  return url.erase(base.size(), query - base.size());
}

}  // namespace

std::string ollama_url(std::string_view host) {
  std::string scheme = "http";
  std::string port = "11434";
  if (const std::size_t mark = host.find("://"); mark != host.npos) {
    scheme = host.substr(0, mark);
    port = scheme == "https" ? "443" : "80";
    host.remove_prefix(mark + 3);
  }
  const std::string_view path = host.substr(std::min(host.find('/'), host.size()));
  host.remove_suffix(path.size());
  const std::string_view user = host.substr(0, host.rfind('@') + 1);
  host.remove_prefix(user.size());
  std::string name(host);
  if (!host.starts_with('[') && std::ranges::count(host, ':') > 1) {
    name = "[" + name + "]";
  } else if (const std::size_t colon = host.rfind(':');
             colon != host.npos && !host.ends_with(']')) {
    name = host.substr(0, colon);
    if (colon + 1 < host.size()) port = host.substr(colon + 1);
  }
  // Those are addresses to listen on, which the same variable gives the server.
  if (name.empty() || name == "0.0.0.0") name = "127.0.0.1";
  if (name == "[::]") name = "[::1]";
  return fmt::format("{}://{}{}:{}{}", scheme, user, name, port, path);
}

Endpoint ollama_endpoint(const Spec& spec) {
  const std::string home = address_in("OLLAMA_HOST", "");
  return endpoint_for(spec, {.url = ollama_url(base_url(spec, home)),
                             .when_down = "start it with `ollama serve`, or set OLLAMA_HOST",
                             .homes = {ollama_url(home)}});
}

Endpoint anthropic_endpoint(const Spec& spec) {
  constexpr const char* usual = "https://api.anthropic.com";
  const std::string home = address_in("ANTHROPIC_BASE_URL", usual);
  Endpoint endpoint =
      endpoint_for(spec, {.url = without_version(base_url(spec, home)),
                          .key_variable = "ANTHROPIC_API_KEY",
                          .key_header = "x-api-key",
                          .when_down = "check the network, and ANTHROPIC_BASE_URL or url=",
                          .homes = {usual, home}});
  endpoint.headers.emplace("anthropic-version", "2023-06-01");
  return endpoint;
}

Endpoint openai_endpoint(const Spec& spec) {
  constexpr const char* usual = "https://api.openai.com/v1";
  const std::string home = address_in("OPENAI_BASE_URL", usual);
  return endpoint_for(spec,
                      {.url = base_url(spec, home),
                       .key_variable = "OPENAI_API_KEY",
                       .when_down = "check that the server is up, and OPENAI_BASE_URL or url=",
                       .homes = {usual, home}});
}

Endpoint own_endpoint(const Spec& spec) {
  // `-c http://host/path` splits into the kind and "//host/path".
  const std::string url = spec.target.starts_with("//") ? "http:" + spec.target : spec.target;
  return endpoint_for(spec,
                      {.url = url, .when_down = "check that the service is up, and its address"});
}

std::vector<std::string> service_settings() {
  return {"url", "key_env", "headers", "timeout", "retries", "rpm", "jobs"};
}

}  // namespace assay
