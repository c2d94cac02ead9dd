#include <gmock/gmock.h>

#include "tests/kit/program.h"
#include "tests/kit/real_models.h"

namespace assay {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The folder "m" has a tiny classifier with three outputs.
class FineTunedModel : public testing::Test {
 protected:
  FineTunedModel() {
    std::filesystem::copy(source_path("tests/classifiers/family/bert"), assay.path() / "m",
                          std::filesystem::copy_options::recursive);
  }

  Finished eval(const Arguments& outputs, const Arguments& gold, const Arguments& flags = {}) {
    Json config = Json::parse(assay.read("m/config.json"));
    for (std::size_t at = 0; at < 3; ++at) config["id2label"][std::to_string(at)] = outputs[at];
    assay.write("m/config.json", dump_json(config));
    Rows rows;
    for (const std::string& label : gold) {
      rows.push_back({{"id", label}, {"text", known["texts"][0]}, {"label", label}});
    }
    Arguments arguments{"eval", assay.write_rows("c.jsonl", rows), "-c", "hf:m", "--json"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return assay.run(arguments);
  }

  double chance_of(const Finished& finished, const char* label) const {
    const Json run = Json::parse(finished.out).at("runs").at(0);
    return assay.predictions_of(run).at(0).at("probabilities").at(label);
  }

  double output(std::size_t at) const { return known["bert"]["texts"][0][at]; }

  Program assay;
  Json known = Json::parse(read_bytes(source_path("tests/classifiers/family/reference.json")));
  Arguments bare{"LABEL_0", "LABEL_1", "LABEL_2"};
};

TEST_F(FineTunedModel, LabelsMeetByNameInAnyOrderAndLetterCase) {
  EXPECT_NEAR(chance_of(eval({"GOOD", "BAD", "SO_SO"}, {"bad", "good", "so so"}), "good"),
              output(0), 3e-4);
}

TEST_F(FineTunedModel, LabelsAreNeverMatchedByPositionInSilence) {
  for (const auto& [outputs, gold] : std::vector<std::pair<Arguments, Arguments>>{
           {bare, {"bad", "good", "so so"}},
           {bare, {"1", "2", "3"}},
           {bare, {"0", "1"}},
           {{"bad", "fair", "good"}, {"0", "1", "2"}},
           {{"bad", "fair", "good"}, {"bad", "good", "neutral"}}}) {
    const Finished refused = eval(outputs, gold);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, AllOf(HasSubstr("cannot tell which"), HasSubstr("--label-map")));
  }
  EXPECT_THAT(eval(bare, {"0", "1", "2"}).err, HasSubstr("LABEL_2 as 2"));
}

TEST_F(FineTunedModel, OutputsThatAreMappedToOneLabelAddUp) {
  const Finished mapped =
      eval(bare, {"bad", "good"},
           {"--label-map=LABEL_0=good", "--label-map=LABEL_1=bad", "--label-map=LABEL_2=good"});
  EXPECT_NEAR(chance_of(mapped, "good"), output(0) + output(2), 3e-4);
  EXPECT_THAT(mapped.err, Not(HasSubstr("only numbers")));
}

TEST_F(FineTunedModel, ClassifiesByItsOwnLabelsAndCountsWhatItCuts) {
  assay.write("new.txt", known["texts"][0].get<std::string>());
  const Json verdict = assay.json({"classify", "new.txt", "-c", "hf:m"})["verdicts"][0];
  EXPECT_THAT(known["labels"], testing::Contains(verdict["label"]));
  EXPECT_NEAR(verdict["confidence"], std::max({output(0), output(1), output(2)}), 3e-4);
  assay.write_rows("c.jsonl", {{{"text", known["texts"][0]}, {"label", "neutral"}},
                               {{"text", known["texts"][3]}, {"label", "entailment"}},
                               {{"text", "new"}, {"label", "contradiction"}}});
  const Finished scored = assay.run({"eval", "c.jsonl", "-c", "hf:m", "-c", "majority"});
  EXPECT_THAT(scored.out, HasSubstr("Shortened to fit: hf:m 1 text"));
  EXPECT_THAT(scored.err, HasSubstr("no test split"));
  EXPECT_THAT(assay.run({"classify", "c.jsonl", "-c", "hf:m"}).err, HasSubstr("to fit: 1 text"));
}

TEST_F(FineTunedModel, DoctorFindsACheckpointWithoutItsTokeniser) {
  assay.write("assay.toml", "[classifiers.mine]\nspec = 'hf:m'\n");
  EXPECT_EQ(assay.run({"doctor", "--offline"}).status, 0);
  remove(assay.path() / "m/tokenizer.json");
  EXPECT_THAT(assay.run({"doctor", "--offline"}).out, HasSubstr("has no tokenizer.json"));
}

TEST(ZeroShot, GoesByNamesAndDescriptionsAndRefusesLabelsThatSayNothing) {
  const Program assay;
  assay.write("c.csv", "text,label\nmy card is lost,LOST_CARD\nthe parcel is late,lateParcel\n");
  EXPECT_EQ(assay.only_run({"eval", "c.csv", "-c", "zero-shot:lexical"})["accuracy"]["value"], 1);
  assay.write("n.csv", "text,label\nmy card is lost,0\nthe parcel is late,1\n");
  const Finished refused = assay.run({"eval", "n.csv", "-c", "zero-shot:lexical"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("no words: 0, 1"));
  assay.write("t.toml",
              "[labels.0]\ndescription = 'a late parcel'\n"
              "[labels.1]\ndescription = 'a lost card'\n");
  EXPECT_EQ(assay.only_run({"eval", "n.csv", "-c", "zero-shot:lexical", "--task",
                            "t.toml"})["accuracy"]["value"],
            0);
}

// Training has six labels. Half of the test split has words that belong to none.
void write_scoped_corpus(const Program& assay) {
  const Arguments words{"invoice", "parcel",  "password", "warranty",
                        "voucher", "battery", "weather",  "football"};
  Rows rows;
  for (std::size_t at = 0; at < 144; ++at) {
    const bool is_test = at >= 120;
    const std::size_t topic = is_test && at % 2 == 0 ? 6 + at / 2 % 2 : at / 2 % 6;
    rows.push_back({{"text", "about " + words[topic] + " " + std::to_string(at * 7919)},
                    {"label", topic < 6 ? "t" + std::to_string(topic) : "none"},
                    {"split", is_test ? "test" : "train"}});
  }
  assay.write_rows("c.jsonl", rows);
}

TEST(OutOfScope, ALabelThatTrainingLacksIsNamedAndThenGetsAFloorFromTraining) {
  const Program assay;
  write_scoped_corpus(assay);
  for (const std::string spec : {"knn:lexical", "linear:lexical"}) {
    Arguments eval{"eval", "c.jsonl", "-c", spec, "--keep-leaks"};
    const Json plain = assay.only_run(eval);
    EXPECT_EQ(plain["accuracy"]["value"], 0.5);
    EXPECT_THAT(dump_json(plain["run"]["warnings"]),
                AllOf(HasSubstr("12 of 24 scored cases"), HasSubstr("--abstain none")));
    eval.emplace_back("--abstain=none");
    EXPECT_EQ(assay.only_run(eval)["accuracy"]["value"], 1) << spec;
    EXPECT_THAT(assay.run(eval).out, HasSubstr("a floor chosen in training"));
    eval.emplace_back("--min-confidence=0");
    EXPECT_EQ(assay.only_run(eval)["accuracy"]["value"], 0.5);
    EXPECT_THAT(assay.run(eval).err, HasSubstr("has no floor, and never answers none"));
  }
  EXPECT_THAT(assay.run({"eval", "c.jsonl", "--abstain", "nome"}).err, HasSubstr("no label"));
}

TEST(OutOfScope, AModelFileKeepsItsFloor) {
  const Program assay;
  write_scoped_corpus(assay);
  assay.json(
      {"train", "c.jsonl", "-c", "knn:lexical", "--abstain=none", "--keep-leaks", "-o", "m"});
  EXPECT_EQ(assay.only_run({"eval", "c.jsonl", "-c", "knn,model=m"})["accuracy"]["value"], 1);
  assay.write("new.txt", "about the weather");
  EXPECT_EQ(assay.json({"classify", "new.txt", "-c", "knn,model=m"})["verdicts"][0]["label"],
            "none");
}

TEST(FewCases, KnnBeatsLinearAndZeroShotNeedsNone) {
  const std::optional<Path> corpus = shared_data("hint3/sofmattress");
  if (!corpus) GTEST_SKIP() << "../shared/data/hint3 is absent";
  if (!hub_can_be_reached()) GTEST_SKIP() << "huggingface.co cannot be reached";
  Program assay;
  assay.environment.insert(assay.environment.end(),
                           {"HF_HUB_OFFLINE=", "ASSAY_CACHE_DIR=" + shared_model_cache().string()});
  assay.json({"corpus", "export", *corpus / "train.csv", "-o", "all.jsonl"});
  Rows rows = assay.read_rows("all.jsonl");
  std::map<std::string, int> seen;
  for (Json& row : rows) row["split"] = ++seen[row["label"]] <= 2 ? "train" : "test";
  const Json runs = assay.json({"eval", assay.write_rows("c.jsonl", rows), "-c", "knn", "-c",
                                "linear", "-c", "zero-shot", "--no-cache"})["runs"];
  EXPECT_GT(runs[0]["accuracy"]["value"], runs[1]["accuracy"]["value"].get<double>() + 0.03);
  EXPECT_GT(runs[2]["accuracy"]["value"], 0.6);
}

}  // namespace
}  // namespace assay
