#include "tests/kit/real_models.h"

#include <fmt/core.h>

#include <set>

#include "classifiers/embedders/model_source.h"
#include "support/hash.h"
#include "tests/classifiers/embedders/embedding.h"

namespace assay {
namespace {

constexpr const char* sst2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english";

class RealModel : public Embedding {
 protected:
  void SetUp() override {
    if (!hub_can_be_reached()) GTEST_SKIP() << "the Hugging Face hub cannot be reached";
    context.cache_folder = shared_model_cache();
    context.use_cache = false;
  }

  static Json known_answers() {
    const auto larger = environment("ASSAY_EMBEDDER_REFERENCE");
    return larger ? Json::parse(read_bytes(*larger)) : embedder_reference();
  }

  // Downloads no weights.
  Path folder_with_tokeniser(const std::string& name) const {
    Path folder;
    open_model(parse_spec("knn:" + name), context, [&](const ModelFiles& files, auto&, auto&) {
      read_vocabulary(files);
      folder = files.folder;
    });
    return folder;
  }
};

std::string digest_of(const Tokeniser& tokeniser, const std::vector<std::string>& texts) {
  Sha256 digest;
  for (const std::string& text : texts) {
    std::string line;
    for (const std::int32_t id : tokeniser.encode(text)) line += std::to_string(id) + " ";
    digest.add(line + "\n");
  }
  return digest.finish();
}

TEST_F(RealModel, EmbeddingsAreThoseOfSentenceTransformers) {
  const Json known = known_answers();
  std::size_t models = 0;
  for (const auto& [name, cases] : known.items()) {
    if (name.find('/') == name.npos || name == sst2) continue;
    ++models;
    const double least = least_cosine(*make("knn:" + name), cases);
    const double coarse = least_cosine(*make("knn:" + name + ",precision=8"), cases);
    fmt::print("{}: least cosine {:.7f}, in 8 bits {:.4f}, over {} texts\n", name, least, coarse,
               cases.size());
    EXPECT_GE(least, 0.9999) << name;
    EXPECT_GE(coarse, 0.98) << name;
  }
  EXPECT_EQ(models, 7);
}

TEST_F(RealModel, AFineTunedModelGivesTheProbabilitiesOfTransformers) {
  const Json cases = known_answers().at(sst2);
  context.task.labels = {{"NEGATIVE"}, {"POSITIVE"}};
  std::vector<Query> queries;
  for (const Json& one : cases)
    queries.push_back({"", one.at("text").get_ref<const std::string&>()});
  double widest = -1;
  built_in_classifiers()
      .make(parse_spec("hf:distilbert-base-uncased-finetuned-sst-2-english"), context)
      ->classify(queries, [&](std::size_t at, const Verdict& verdict) {
        for (const auto& [label, chance] : verdict.probabilities) {
          widest =
              std::max(widest, std::abs(chance - cases[at]["probabilities"].value(label, 9.0)));
        }
      });
  fmt::print("widest gap {:.5f} over {} texts\n", widest, cases.size());
  EXPECT_THAT(widest, testing::DoubleNear(0, 0.005));
}

TEST_F(RealModel, TokenIdsAreTheReferencesForEveryCharacter) {
  std::u32string text;
  for (char32_t c = 0; c < 0xE0200; ++c) {
    const bool is_left_out = (c >= 0xD800 && c < 0xE000) || (c >= 0x32400 && c < 0xE0000);
    if (!is_left_out && c != 0xA7CB && c != 0xA7DC) text += {U'a', c, U'a', U' '};
  }
  const std::vector<std::string> texts{Path(text).string()};
  const Json known = embedder_reference().at("token_digests");
  const Path minilm = folder_with_tokeniser("all-MiniLM-L6-v2");
  EXPECT_EQ(digest_of(tokeniser_in(minilm), texts), known.at("uncased").get<std::string>());
  scratch.write("cased/tokenizer.json", read_bytes(minilm / "tokenizer.json"));
  scratch.write("cased/tokenizer_config.json", R"({"do_lower_case": false})");
  EXPECT_EQ(digest_of(tokeniser_in(scratch.path() / "cased"), texts),
            known.at("cased").get<std::string>());
}

TEST_F(RealModel, TokenIdsAreTheReferencesOnPublicData) {
  const Json known = embedder_reference().at("token_digests");
  for (const auto& [name, extension] :
       {std::pair{"banking77", ".csv"}, {"sib200", ".tsv"}, {"veloren", ".log"}}) {
    const std::optional<Path> folder = shared_data(name);
    if (!folder) GTEST_SKIP() << "../shared/data/" << name << " is absent";
    std::vector<std::string> texts;
    for (const Path& file :
         std::set<Path>(std::filesystem::recursive_directory_iterator(*folder), {})) {
      if (file.extension() == extension && texts.size() < 30) texts.push_back(read_bytes(file));
    }
    for (const auto& [model, digest] : known.at(name).items()) {
      EXPECT_EQ(digest_of(tokeniser_in(folder_with_tokeniser(model)), texts),
                digest.get<std::string>())
          << model << " on " << name;
    }
  }
}

TEST_F(RealModel, TheDefaultKeepsTheIdentityThatStoredModelsName) {
  EXPECT_EQ(make("knn")->identity(), "bert:16512533a645077a551852eaf0c2e136");
}

}  // namespace
}  // namespace assay
