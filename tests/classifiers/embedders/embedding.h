#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <mutex>
#include <numeric>

#include "classifiers/embedders/embedder.h"
#include "classifiers/tokenisers/read_vocabulary.h"
#include "classifiers/tokenisers/tokeniser.h"
#include "support/io/environment.h"
#include "tests/kit/scratch.h"

namespace assay {

inline double cosine(std::span<const float> a, std::span<const float> b) {
  const auto dot = [](auto x, auto y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  return a.size() == b.size() ? dot(a, b) / std::sqrt(dot(a, a) * dot(b, b)) : 0;
}

inline Vectors embed(Embedder& embedder, const std::vector<std::string>& texts) {
  return embedder.embed(std::vector<std::string_view>(texts.begin(), texts.end()));
}

// From tokenizers and sentence-transformers, by scripts/embedder-reference.py.
inline Json embedder_reference() {
  return Json::parse(read_bytes(source_path("tests/classifiers/embedders/reference.json")));
}

inline Tokeniser tokeniser_in(const Path& folder) {
  return Tokeniser(read_vocabulary(
      {"model", folder, [&](const std::string& file) { return exists(folder / file); }}));
}

inline double least_cosine(Embedder& embedder, const Json& cases) {
  std::vector<std::string> texts;
  for (const Json& known : cases) texts.push_back(known.at("text"));
  const Vectors vectors = embed(embedder, texts);
  double least = texts.empty() ? 0 : 1;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    least = std::min(least, cosine(vectors[at], cases[at].at("vector").get<std::vector<float>>()));
  }
  return least;
}

// Has a cache of its own, and a tiny sentence model in the folder "tiny".
class Embedding : public testing::Test {
 protected:
  Embedding() {
    for (const char* part :
         {"tests/classifiers/encoder/tiny", "tests/classifiers/embedders/tiny"}) {
      std::filesystem::copy(source_path(part), tiny, std::filesystem::copy_options::recursive);
    }
    context.cache_folder = scratch.path() / "cache";
    context.notify = [this](const std::string& notice) {
      const std::scoped_lock lock(mutex);
      notices += notice + "\n";
    };
  }

  ~Embedding() override {
    for (const auto& [name, value] : earlier_) ::setenv(name.c_str(), value.c_str(), 1);
  }

  void set_variable(const std::string& name, const std::string& value) {
    earlier_.emplace(name, environment(name).value_or(""));
    ::setenv(name.c_str(), value.c_str(), 1);
  }

  std::unique_ptr<Embedder> make(const std::string& text) const {
    Spec spec = parse_spec(text);
    spec.folder = scratch.path();
    built_in_classifiers().check(spec);
    return make_embedder(spec, context);
  }

  std::string refusal(const std::string& spec) const {
    return error_of([&] { embed(*make(spec), {"a", "b"}); });
  }

  Scratch scratch;
  Path tiny = scratch.path() / "tiny";
  Context context;
  std::mutex mutex;
  std::string notices;

 private:
  std::map<std::string, std::string> earlier_;
};

}  // namespace assay
