#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/error.h"

namespace assay::cli {

// Only `broken` fails a checkup: what is `absent` or `limited` is optional.
enum class Health { ok, absent, unchecked, limited, broken };

struct ServiceFacts {
  std::string url;  // Without credentials.
  std::string key_variable;
  bool key_set = false;
  std::optional<bool> answers;    // Nothing if it was not contacted.
  std::optional<bool> takes_key;  // Nothing if that is not known.
  std::string version;
  std::optional<std::vector<std::string>> models;  // Nothing unless it gave its whole list.
};

struct Observation {
  std::string area;
  std::string name;
  Health health = Health::ok;
  std::string detail;
  std::vector<std::string> mends;
  std::optional<ServiceFacts> service;
  std::string path;
  std::optional<std::size_t> bytes;

  void fail(const Error& error) {
    health = Health::broken;
    detail = error.what();
    mends = error.hints();
    if (mends.empty()) mends = {"correct it, then run `assay doctor` again"};
  }
};

struct Checkup {
  std::vector<Observation> observations;

  std::size_t broken() const {
    return std::ranges::count(observations, Health::broken, &Observation::health);
  }
};

}  // namespace assay::cli
