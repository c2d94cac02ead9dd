#include "corpus/label_sets.h"
#include "tests/classifiers/embedders/embedding.h"

namespace assay {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The folder "model" has a tiny classifier, which is a sentence model too. It and the reference are
// made by scripts/family-reference.py.
class Family : public Embedding {
 protected:
  void take(const std::string& kind) {
    std::filesystem::remove_all(folder);
    std::filesystem::copy(source_path("tests/classifiers/family") / kind, folder,
                          std::filesystem::copy_options::recursive);
    context.task.labels = {{"entailment"}, {"neutral"}, {"contradiction"}};
  }

  std::vector<Verdict> verdicts_on(const std::vector<Query>& queries) const {
    Spec spec = parse_spec("hf:model");
    spec.folder = scratch.path();
    const auto classifier = built_in_classifiers().make(spec, context);
    classifier->foresee(queries);
    std::vector<Verdict> verdicts(queries.size());
    classifier->classify(queries, [&](std::size_t at, const Verdict& got) { verdicts[at] = got; });
    return verdicts;
  }

  static void expect_chances(const std::vector<Verdict>& verdicts, const Json& expected) {
    ASSERT_EQ(verdicts.size(), expected.size());
    for (std::size_t at = 0; at < verdicts.size(); ++at) {
      for (std::size_t label = 0; label < 3; ++label) {
        EXPECT_NEAR(verdicts[at].probabilities.at(label).second, expected[at][label], 3e-4) << at;
      }
    }
  }

  // What is said once the value at `pointer` in a JSON file is changed.
  std::string refusal_with(const std::string& file, const char* pointer, const Json& value) const {
    const std::string sound = scratch.read("model/" + file);
    Json changed = Json::parse(sound);
    changed[Json::json_pointer(pointer)] = value;
    scratch.write("model/" + file, dump_json(changed));
    std::string said = refusal("knn:model") + error_of([&] { verdicts_on({{"", "a"}}); });
    scratch.write("model/" + file, sound);
    return said;
  }

  Path folder = scratch.path() / "model";
  Json known = Json::parse(read_bytes(source_path("tests/classifiers/family/reference.json")));
  std::vector<std::string> texts = known.at("texts");
};

class EachArchitecture : public Family, public testing::WithParamInterface<std::string> {
 protected:
  EachArchitecture() { take(GetParam()); }
  Json own = known.at(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Family, EachArchitecture,
                         testing::Values("bert", "distilbert", "roberta", "xlm-roberta", "mpnet"));

TEST_P(EachArchitecture, HasTheReferencesTokensAndVectorsThroughMaxPoolingAndDense) {
  const Tokeniser tokeniser = tokeniser_in(folder);
  const Vectors vectors = embed(*make("knn:model"), texts);
  for (std::size_t at = 0; at < own.at("ids").size(); ++at) {
    EXPECT_EQ(tokeniser.encode(texts[at]), own["ids"][at].get<TokenIds>()) << texts[at];
    EXPECT_GT(cosine(vectors[at], own["vectors"][at].get<std::vector<float>>()), 0.999999);
  }
}

TEST_P(EachArchitecture, GivesTheProbabilitiesOfTransformersAndSaysWhatWasCut) {
  std::vector<Query> queries;
  for (const std::string& text : texts) queries.push_back({.text = text});
  const std::vector<Verdict> singles = verdicts_on(queries);
  expect_chances(singles, own.at("texts"));
  EXPECT_FALSE(singles.front().shortened);
  EXPECT_TRUE(singles.back().shortened);

  std::vector<NamedTexts> pairs;
  for (const Json& pair : known.at("pairs")) pairs.push_back({{"a", pair[0]}, {"b", pair[1]}});
  queries.clear();
  for (const NamedTexts& pair : pairs) queries.push_back({.texts = &pair});
  expect_chances(verdicts_on(queries), own.at("pairs"));
  pairs.front().emplace_back("c", "third");
  EXPECT_THAT(error_of([&] { verdicts_on(queries); }), HasSubstr("one text or a pair"));
}

TEST_P(EachArchitecture, AnyFileThatIsCutShortIsRefusedByName) {
  for (const std::string file : {"config.json", "tokenizer.json", "model.safetensors",
                                 "2_Dense/config.json", "2_Dense/model.safetensors"}) {
    const std::string whole = scratch.read("model/" + file);
    scratch.write("model/" + file, whole.substr(0, whole.size() - 9));
    EXPECT_THAT(refusal("knn:model"), HasSubstr("model/" + file));
    scratch.write("model/" + file, whole);
  }
}

TEST_F(Family, RefusesADamagedOrUnknownBytePairTokeniser) {
  take("roberta");
  const auto with = [&](const char* pointer, const Json& value) {
    return refusal_with("tokenizer.json", pointer, value);
  };
  EXPECT_THAT(with("/model/merges/3", "no such"), HasSubstr("merges need the piece"));
  EXPECT_THAT(with("/model/merges/3", "one"), HasSubstr("merge 3 is no pair"));
  EXPECT_THAT(with("/model/vocab/zz", 5000), HasSubstr("pieces and only"));
  EXPECT_THAT(with("/pre_tokenizer/type", "Split"), HasSubstr("not RoBERTa's byte-level one"));
  EXPECT_THAT(with("/normalizer", {{"type", "NFC"}}), HasSubstr("has the step NFC"));
}

TEST_F(Family, ReadsBytePairsFromTheFilesBeforeTokenizerJson) {
  take("roberta");
  const Json model = Json::parse(scratch.read("model/tokenizer.json")).at("model");
  std::string merges = "#version: 0.2\r\n";
  for (const Json& pair : model.at("merges")) {
    merges += pair[0].get<std::string>() + " " + pair[1].get<std::string>() + "\r\n";
  }
  scratch.write("old/merges.txt", merges);
  scratch.write("old/vocab.json", dump_json(model.at("vocab")));
  EXPECT_EQ(tokeniser_in(scratch.path() / "old").encode(texts[2]),
            known["roberta"]["ids"][2].get<TokenIds>());
}

TEST_F(Family, ReadsAddedWordsFromTheFileBeforeTokenizerJson) {
  scratch.write("old/vocab.txt", "[UNK]\n[CLS]\n[SEP]\na\n");
  scratch.write("old/added_tokens.json", R"({"covid19": 4})");
  EXPECT_EQ(tokeniser_in(scratch.path() / "old").encode("a COVID19a"), (TokenIds{3, 4, 3}));
}

TEST_F(Family, APairHasOneTokenTypeWhereTheTokeniserGivesNone) {
  take("bert");
  scratch.write("model/tokenizer_config.json", R"({"model_input_names": ["input_ids"]})");
  const NamedTexts pair{{"a", "the card"}, {"b", "came late"}};
  const std::vector<Verdict> verdicts =
      verdicts_on({{.texts = &pair}, {.text = "the card [SEP] came late"}});
  EXPECT_EQ(verdicts[0].probabilities, verdicts[1].probabilities);
}

TEST_F(Family, APrefixLeavesItsSpaceToTheFirstWord) {
  take("roberta");
  Spec spec = parse_spec("knn:model");
  spec.folder = scratch.path();
  spec.settings["prefix"] = "the ";
  EXPECT_EQ(embed(*make_embedder(spec, context), {"card"}).values,
            embed(*make("knn:model"), {"the card"}).values);
}

TEST_F(Family, RefusesADamagedOrUnknownUnigramTokeniser) {
  take("xlm-roberta");
  const auto with = [&](const char* pointer, const Json& value) {
    return refusal_with("tokenizer.json", pointer, value);
  };
  const char* map = "/normalizer/normalizers/0/precompiled_charsmap";
  const std::string whole =
      Json::parse(scratch.read("model/tokenizer.json")).at(Json::json_pointer(map));
  for (const std::size_t kept : {0UL, 100UL, whole.size() - 12}) {
    EXPECT_THAT(with(map, whole.substr(0, kept)), HasSubstr("precompiled_charsmap is cut short"));
  }
  EXPECT_THAT(with("/model/unk_id", 900), HasSubstr("unk_id is none of its pieces"));
  EXPECT_THAT(with("/model/vocab/7/1", "high"), HasSubstr("the tokeniser is damaged"));
  EXPECT_THAT(with("/model/byte_fallback", true), HasSubstr("not of XLM-RoBERTa's kind"));
}

TEST_F(Family, EachOutputOfAMultiLabelHeadStandsAlone) {
  take("bert");
  const Probabilities shares = verdicts_on({{"", texts[0]}}).front().probabilities;
  Json config = Json::parse(scratch.read("model/config.json"));
  config["problem_type"] = "multi_label_classification";
  scratch.write("model/config.json", dump_json(config));
  EXPECT_THAT(error_of([&] { verdicts_on({{"", "a"}}); }), HasSubstr("--kind multi"));

  context.task.scheme.kind = TaskKind::multi;
  const Verdict verdict = verdicts_on({{"", texts[0]}}).front();
  const std::map<std::string, double> chances(verdict.probabilities.begin(),
                                              verdict.probabilities.end());
  const auto odds = [&](const std::string& label) {
    return chances.at(label) / (1 - chances.at(label));
  };
  std::vector<std::string> given;
  for (const auto& [label, share] : shares) {
    EXPECT_NEAR(odds(label) / odds(shares[0].first) * shares[0].second, share, 1e-6);
    if (chances.at(label) >= 0.5) given.push_back(label);
  }
  EXPECT_EQ(verdict.label, label_set(given));
}

TEST_F(Family, RefusesHeadsAndModulesThatItWouldGetWrong) {
  take("bert");
  const auto with = [&](const char* pointer, const Json& value) {
    return refusal_with("config.json", pointer, value);
  };
  EXPECT_THAT(with("/architectures/0", "BertForMaskedLM"), HasSubstr("not a fine-tuned sequence"));
  EXPECT_THAT(with("/problem_type", "regression"), HasSubstr("problem_type is regression"));
  EXPECT_THAT(with("/id2label", {{"0", "a"}, {"2", "b"}}), HasSubstr("no name for 1"));
  EXPECT_THAT(with("/id2label/3", "neutral"), HasSubstr("but the model needs [4, 6]"));
  EXPECT_THAT(refusal_with("2_Dense/config.json", "/in_features", 7), HasSubstr("must be 6"));
  EXPECT_THAT(refusal_with("2_Dense/config.json", "/activation_function", "torch.nn.GELU"),
              AllOf(HasSubstr("ends in torch.nn.GELU"), HasSubstr("knn:ollama:")));
}

}  // namespace
}  // namespace assay
