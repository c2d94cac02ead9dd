#include <nlohmann/json.hpp>

#include "classifiers/embedders/cached.h"
#include "classifiers/embedders/windows.h"
#include "support/random.h"
#include "tests/classifiers/embedders/embedding.h"

namespace assay {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_F(Embedding, TokenIdsAreTheReferencesFromEitherFileCasedOrNot) {
  const Json cases = embedder_reference().at("tiny").at("tokens");
  for (const char* file : {"tokenizer.json", "vocab.txt"}) {
    for (const bool lower : {true, false}) {
      scratch.write("tiny/tokenizer_config.json", dump_json({{"do_lower_case", lower}}));
      const Tokeniser tokeniser = tokeniser_in(tiny);
      for (const Json& known : cases) {
        EXPECT_EQ(tokeniser.encode(known.at("text").get<std::string>()),
                  known.at(lower ? "uncased" : "cased").get<TokenIds>())
            << file << known.at("text");
      }
      EXPECT_EQ(tokeniser.encode("a\xFF\xC3 b\xE4\xB8"), tokeniser.encode("a b"));
    }
    remove(tiny / file);
  }
}

TEST_F(Embedding, PoolsAsTheModelsFilesSay) {
  const Json known = embedder_reference().at("tiny");
  EXPECT_GT(least_cosine(*make("knn:tiny"), known.at("mean_tokens")), 0.999999);
  scratch.write("tiny/1_Pooling/config.json", R"({"pooling_mode_cls_token": true})");
  EXPECT_GT(least_cosine(*make("knn:tiny"), known.at("cls_token")), 0.999999);
}

TEST_F(Embedding, ALongTextIsTheMeanOfItsWindowsEachWithThePrefix) {
  const Vectors whole = embed(*make("knn:tiny,window=7,prefix=query:"), {"a b c d e f"});
  const Vectors parts = embed(*make("knn:tiny"), {"query: a b c", "query: d e f"});
  std::vector<float> sum;
  std::ranges::transform(parts[0], parts[1], std::back_inserter(sum), std::plus{});
  EXPECT_GT(cosine(whole[0], sum), 0.999999);
  EXPECT_NEAR(std::inner_product(whole[0].begin(), whole[0].end(), whole[0].begin(), 0.0), 1, 1e-6);
}

TEST(Windows, CoverEverythingAndNoneIsTooLong) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::size_t size = 1 + random.below(300);
    const std::size_t most = 1 + random.below(40);
    std::size_t start = 0;
    for (const std::size_t end :
         window_ends(size, most, [&](auto) { return random.below(4) == 0; })) {
      ASSERT_GT(end, start);
      ASSERT_LE(end - start, most);
      start = end;
    }
    ASSERT_EQ(start, size);
  }
}

TEST_F(Embedding, IdentityFollowsWhatChangesAVectorAndNotThePlace) {
  const std::string identity = make("knn:tiny")->identity();
  std::filesystem::copy(tiny, scratch.path() / "moved", std::filesystem::copy_options::recursive);
  remove(scratch.path() / "moved/tokenizer.json");
  EXPECT_EQ(make("knn:moved")->identity(), identity);
  EXPECT_NE(make("knn:tiny,prefix=a")->identity(), identity);
  EXPECT_NE(make("knn:tiny,window=20")->identity(), identity);
  rename(scratch.path() / "moved", scratch.path() / "e5-tiny");
  EXPECT_EQ(make("knn:e5-tiny/")->identity(), make("knn:tiny,prefix=query:")->identity());
  EXPECT_EQ(make("knn:e5-tiny,prefix=")->identity(), identity);
  std::string weights = scratch.read("tiny/model.safetensors");
  weights[weights.size() - 4] ^= 1;
  scratch.write("tiny/model.safetensors", weights);
  EXPECT_NE(make("knn:tiny")->identity(), identity);
}

TEST_F(Embedding, TheCacheKeepsThePrecisionsApart) {
  EXPECT_EQ(make("knn:tiny,precision=16")->identity(), make("knn:tiny")->identity());
  const Vectors exact = embed(*make("knn:tiny"), {"a b c"});
  const Vectors coarse = embed(*make("knn:tiny,precision=8"), {"a b c"});
  EXPECT_NE(coarse.values, exact.values);
  EXPECT_GT(cosine(coarse[0], exact[0]), 0.999);
  EXPECT_EQ(embed(*make("knn:tiny"), {"a b c"}).values, exact.values);
}

TEST_F(Embedding, RefusesWhatItCannotRunAndSaysWhy) {
  const auto with = [&](const std::string& file, const std::string& content) {
    const std::string sound = scratch.read("tiny/" + file);
    scratch.write("tiny/" + file, content);
    std::string said = refusal("knn:tiny");
    scratch.write("tiny/" + file, sound);
    return said;
  };
  EXPECT_THAT(with("modules.json", R"([{"type": "sentence_transformers.models.LSTM"}])"),
              AllOf(HasSubstr("LSTM"), HasSubstr("knn:ollama:")));
  EXPECT_THAT(with("1_Pooling/config.json", R"({"pooling_mode_lasttoken": true})"),
              HasSubstr("lasttoken"));
  EXPECT_THAT(with("tokenizer.json", R"({"model": {"type": "WordLevel", "vocab": []}})"),
              HasSubstr("WordLevel, not WordPiece"));
  EXPECT_THAT(with("tokenizer.json", R"({"model": {"ty)"), HasSubstr("damaged"));
  EXPECT_THAT(refusal("knn:tiny,window=101"), HasSubstr("100 tokens"));
  EXPECT_THAT(refusal("knn:tiny,window=3,prefix=a"), HasSubstr("no room"));
  EXPECT_THAT(refusal("knn:tiny,url=x"), HasSubstr("is for knn:ollama"));
  EXPECT_THAT(refusal("knn:tiny,precision=4"), HasSubstr("precision=4 is not known"));
  EXPECT_THAT(refusal("knn:ollama:m,precision=8"), HasSubstr("run inside assay"));
  EXPECT_THAT(refusal("knn:./tinny"), HasSubstr("there is no folder"));
  EXPECT_THAT(refusal("knn:tiny/config.json"), HasSubstr("is a file"));
  remove(tiny / "model.safetensors");
  EXPECT_THAT(refusal("knn:tiny"), HasSubstr("has no model.safetensors"));
}

// Gives (length, 1), and keeps what it was asked.
class Recorder final : public Embedder {
 public:
  Recorder(std::string name, std::vector<std::string>& asked)
      : name_(std::move(name)), asked_(asked) {}
  std::string identity() const override { return name_; }
  Vectors embed(std::span<const std::string_view> texts) override {
    Vectors vectors{.dimensions = 2};
    for (const std::string_view text : texts) {
      asked_.emplace_back(text);
      vectors.values.insert(vectors.values.end(), {static_cast<float>(text.size()), 1});
    }
    return vectors;
  }

 private:
  std::string name_;
  std::vector<std::string>& asked_;
};

TEST_F(Embedding, NothingIsEmbeddedTwice) {
  std::vector<std::string> asked;
  const auto cached = [&](const char* name) {
    asked.clear();
    return with_cache(std::make_unique<Recorder>(name, asked), 3, context, "recorder");
  };
  EXPECT_THAT(embed(*cached("one"), {"a", "bb", "a", ""}).values,
              testing::ElementsAre(1, 1, 2, 1, 1, 1, 0, 1));
  EXPECT_THAT(asked, testing::ElementsAre("a", "bb", ""));
  EXPECT_THAT(embed(*cached("one"), {"ccc", "bb"}).values, testing::ElementsAre(3, 1, 2, 1));
  EXPECT_THAT(asked, testing::ElementsAre("ccc"));
  embed(*cached("other"), {"a"});
  EXPECT_THAT(asked, testing::ElementsAre("a"));

  context.use_cache = false;
  const auto in_memory = cached("one");
  embed(*in_memory, {"a"});
  embed(*in_memory, {"bb", "a"});
  EXPECT_THAT(asked, testing::ElementsAre("a", "bb"));
}

TEST_F(Embedding, ReadsACacheOfFormat1) {
  std::filesystem::copy(source_path("tests/formats/embedding-cache-2"), context.cache_folder);
  std::vector<std::string> asked;
  const auto cached =
      with_cache(std::make_unique<Recorder>("sample", asked), 3, context, "recorder");
  EXPECT_THAT(embed(*cached, {"stored"}).values, testing::ElementsAre(0.6F, 0.8F));
}

}  // namespace
}  // namespace assay
