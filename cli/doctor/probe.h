#pragma once

#include <string>

#include "classifiers/remote/endpoint.h"
#include "cli/doctor/checkup.h"

namespace assay::cli {

enum class ServiceApi { ollama, anthropic, openai, github, own };

// A service, as the environment or one classifier sets it up.
struct ServiceProbe {
  ServiceApi api = ServiceApi::own;
  Endpoint endpoint;
  bool is_set_up = false;  // Whether it has a key or an address. If not, it is not contacted.
  std::string how_to_set_up;
  bool key_withheld = false;
};

struct ProbeOptions {
  bool offline = false;
  double timeout_seconds = 3;
};

// With an empty SPEC, the environment alone decides. Settings that cannot be used are an Error.
// An address that only the SPEC names is asked without a key: the file may be a stranger's.
ServiceProbe probe_for(ServiceApi api, const Spec& spec);

// Asks what costs nothing. No key, and no password of the address, is in the result.
Observation observe_service(const ServiceProbe& probe, const ProbeOptions& options);

}  // namespace assay::cli
