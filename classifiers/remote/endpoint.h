#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "classifiers/spec.h"
#include "support/net/http_client.h"

namespace assay {

// Where a service is, and how to be let in.
struct Endpoint {
  std::string url;  // With no slash at its end.
  HttpHeaders headers;
  HttpHeaders routing;  // The user's headers, unexpanded: a gateway may pick the model by them.
  std::string key_variable;
  bool has_key = false;
  std::vector<std::string>
      secrets;            // Never to be shown or stored, even if the server repeats them.
  std::string when_down;  // The mend for a server that does not answer.
  bool at_home = false;   // Whether `url` is the service's own, or that of its variable.

  // The path goes before a query, which Azure's addresses have.
  std::string address_of(std::string_view path) const {
    return std::string(url).insert(std::min(url.find('?'), url.size()), path);
  }
};

// Each obeys the SPEC's `url`, `key_env` and `headers`, and otherwise the service's own variables.
// The service's usual key is sent only at home.
Endpoint ollama_endpoint(const Spec& spec);
Endpoint anthropic_endpoint(const Spec& spec);
Endpoint openai_endpoint(const Spec& spec);

// For a service of the user's own, at the SPEC's target.
Endpoint own_endpoint(const Spec& spec);

// The address that a value of OLLAMA_HOST stands for.
std::string ollama_url(std::string_view host);

// The SPEC keys that these and `Service` read.
std::vector<std::string> service_settings();

}  // namespace assay
