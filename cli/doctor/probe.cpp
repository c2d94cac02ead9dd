#include "cli/doctor/probe.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <future>

#include "support/io/environment.h"
#include "support/net/github_client.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

Endpoint github_endpoint() {
  const GitHubOptions options = github_options(ignore_notice);
  const bool second_variable = !environment("GITHUB_TOKEN") && environment("GH_TOKEN");
  Endpoint endpoint{.url = GitHubClient(options).api_url(),
                    .headers = {{"accept", "application/vnd.github+json"}},
                    .key_variable = second_variable ? "GH_TOKEN" : "GITHUB_TOKEN",
                    .has_key = !options.token.empty(),
                    .secrets = {options.token},
                    .when_down = "check the network and GITHUB_API_URL",
                    .at_home = true};
  if (endpoint.has_key) endpoint.headers["authorization"] = "Bearer " + options.token;
  return endpoint;
}

std::string without_secrets(std::string text, const Endpoint& endpoint) {
  for (const std::string& secret : endpoint.secrets) {
    for (std::size_t at = 0; !secret.empty() && (at = text.find(secret, at)) != text.npos;
         at += 3) {
      text.replace(at, secret.size(), "***");
    }
  }
  return text;
}

// A user, a password and a query can each be a key, of no known form.
std::string address_to_show(const Endpoint& endpoint) {
  std::string url = endpoint.url;
  const std::size_t host = url.find("://") + 3;
  const std::size_t query = url.find_first_of("?#", url.find('/', host));
  if (query != url.npos) url.erase(query);
  if (const std::size_t at = url.rfind('@'); at != url.npos) url.erase(host, at + 1 - host);
  return redact_secrets(without_secrets(url.substr(0, url.find_first_of("?#")), endpoint));
}

const char* free_route(ServiceApi api) {
  switch (api) {
    case ServiceApi::ollama:
      return "/api/tags";
    case ServiceApi::anthropic:
      return "/v1/models?limit=1000";
    case ServiceApi::openai:
      return "/models";
    case ServiceApi::github:
      return "/rate_limit";
    case ServiceApi::own:
      break;
  }
  return "";
}

HttpResponse ask_freely(const ServiceProbe& probe, const std::string& route, double seconds) {
  return HttpClient().send({.url = probe.endpoint.address_of(route),
                            .headers = probe.endpoint.headers,
                            .headers_only = probe.api == ServiceApi::own,
                            .timeout_seconds = seconds,
                            .connect_seconds = seconds});
}

// What the reply tells, or nothing if it is not of this protocol.
std::optional<std::string> read_listing(const ServiceProbe& probe, const Json& reply,
                                        ServiceFacts& facts) {
  if (probe.api == ServiceApi::github) {
    const Json& core = member_of(member_of(reply, "resources"), "core");
    if (!core.is_object()) return std::nullopt;
    return fmt::format("{} left this hour", counted(count_in(core, "remaining"), "request"));
  }
  const bool ollama = probe.api == ServiceApi::ollama;
  const Json& list = member_of(reply, ollama ? "models" : "data");
  if (!list.is_array()) return std::nullopt;
  std::vector<std::string> names;
  for (const Json& model : list) {
    names.push_back(without_secrets(text_in(model, ollama ? "name" : "id"), probe.endpoint));
  }
  if (member_of(reply, "has_more") != true) facts.models = names;
  return counted(names.size(), "model") + (names.empty() ? "" : ": " + join_some(names, 6));
}

// The body of a refusal is never shown: servers quote part of the key in it.
void judge_response(const ServiceProbe& probe, const HttpResponse& response, Observation& seen,
                    ServiceFacts& facts) {
  const Endpoint& endpoint = probe.endpoint;
  const auto conclude = [&](Health health, const std::string& detail, const std::string& mend) {
    seen.health = health;
    seen.detail += "; " + detail;
    if (!mend.empty()) seen.mends.push_back(mend);
  };
  const int status = response.status;
  facts.answers = response.fault == HttpResponse::Fault::none;
  if (response.fault != HttpResponse::Fault::none) {
    const std::string reason = redact_secrets(without_secrets(response.fault_message, endpoint));
    conclude(Health::absent, fmt::format("it does not answer ({})", reason), endpoint.when_down);
  } else if (probe.api == ServiceApi::own) {
    conclude(Health::ok, "it answers; no case was sent", "");
  } else if (probe.key_withheld && (status == 401 || status == 403)) {
    conclude(Health::ok, "it answers, and asks for a key", "");
  } else if (status == 401 && endpoint.has_key) {
    facts.takes_key = false;
    conclude(Health::broken, "it refuses the key (HTTP 401)",
             fmt::format("put a valid key in {}", endpoint.key_variable));
  } else if (status == 401) {
    conclude(Health::absent, "it asks for a key (HTTP 401)",
             endpoint.key_variable.empty() ? "name the variable that holds its key with key_env"
                                           : "put the key in " + endpoint.key_variable);
  } else if (status >= 300 && status < 400) {
    conclude(Health::broken, fmt::format("it redirects (HTTP {})", status),
             "give the final address");
  } else if (!response.ok()) {
    // A key may be allowed to ask models and not to list them, and a gateway may have no list.
    conclude(Health::limited,
             fmt::format("it answers HTTP {} to {}", status, free_route(probe.api)),
             status == 403   ? "check what the key may do"
             : status == 404 ? endpoint.when_down
                             : "try again later");
  } else if (const auto listing = read_listing(probe, object_in(response.body), facts)) {
    const bool sent_key = endpoint.has_key && !probe.key_withheld;
    if (sent_key) facts.takes_key = true;
    const bool bare = probe.api == ServiceApi::ollama && facts.models && facts.models->empty();
    conclude(bare ? Health::limited : Health::ok,
             fmt::format("it answers{}; {}", sent_key ? " and takes the key" : "", *listing),
             bare ? "get a model, such as with `ollama pull llama3.2:3b`" : "");
  } else {
    conclude(Health::broken, "what answers there is another service", endpoint.when_down);
  }
}

ServiceProbe as_set_up(ServiceApi api, const Spec& spec) {
  const auto set_up = [&](Endpoint endpoint, const char* address, const char* how) {
    const bool is_set_up = endpoint.has_key || spec.text("url") || environment(address);
    return ServiceProbe{api, std::move(endpoint), is_set_up, how};
  };
  switch (api) {
    case ServiceApi::ollama:
      // It needs no key, and without an address it is looked for on this machine.
      return {api, ollama_endpoint(spec), true};
    case ServiceApi::anthropic:
      return set_up(anthropic_endpoint(spec), "ANTHROPIC_BASE_URL",
                    "for claude:MODEL, set ANTHROPIC_API_KEY");
    case ServiceApi::openai:
      return set_up(openai_endpoint(spec), "OPENAI_BASE_URL",
                    "for openai:MODEL, set OPENAI_API_KEY, or OPENAI_BASE_URL for another server");
    case ServiceApi::github:
      return set_up(github_endpoint(), "GITHUB_API_URL",
                    "for `assay ci`, set GITHUB_TOKEN; `gh auth token` prints one");
    case ServiceApi::own:
      break;
  }
  return {api, own_endpoint(spec), true};
}

}  // namespace

ServiceProbe probe_for(ServiceApi api, const Spec& spec) {
  ServiceProbe probe = as_set_up(api, spec);
  Endpoint& endpoint = probe.endpoint;
  if (endpoint.at_home || endpoint.secrets.empty()) return probe;
  probe.key_withheld = true;
  std::erase_if(endpoint.headers, [&](const auto& header) {
    return without_secrets(header.second, endpoint) != header.second;
  });
  return probe;
}

Observation observe_service(const ServiceProbe& probe, const ProbeOptions& options) {
  const Endpoint& endpoint = probe.endpoint;
  ServiceFacts facts{address_to_show(endpoint), endpoint.key_variable, endpoint.has_key};
  Observation seen{.detail = facts.url};
  if (!endpoint.key_variable.empty()) {
    seen.detail +=
        fmt::format("; {} is {}set", endpoint.key_variable, endpoint.has_key ? "" : "not ");
  }
  if (probe.key_withheld) seen.detail += "; no key is sent to an address from a file";
  if (!probe.is_set_up) {
    seen.health = Health::absent;
    seen.detail += "; not contacted";
    seen.mends = {probe.how_to_set_up};
  } else if (options.offline) {
    seen.health = Health::unchecked;
    seen.detail += "; not contacted, with --offline";
  } else {
    std::future<HttpResponse> version;
    if (probe.api == ServiceApi::ollama) {
      version = std::async(std::launch::async, ask_freely, probe, "/api/version",
                           options.timeout_seconds);
    }
    const HttpResponse response = ask_freely(probe, free_route(probe.api), options.timeout_seconds);
    if (version.valid()) {
      facts.version = without_secrets(text_in(object_in(version.get().body), "version"), endpoint);
    }
    if (!facts.version.empty()) seen.detail += "; version " + facts.version;
    judge_response(probe, response, seen, facts);
  }
  seen.service = std::move(facts);
  return seen;
}

}  // namespace assay::cli
