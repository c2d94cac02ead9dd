#include <gmock/gmock.h>

#include "support/hash.h"
#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::HasSubstr;

// Of `tickets`, those from `first` up to `end`, each with a feature.
Rows some_tickets(int first, int end) {
  Rows rows = tickets(end);
  for (int at = 0; at < end; ++at) rows[at]["features"] = {{"size", at % 3 + at % 2}};
  return {rows.begin() + first, rows.end()};
}

struct Train : testing::Test {
  Program assay;
  std::string past = assay.write_rows("past.jsonl", some_tickets(0, 30));
  std::string future = assay.write_rows("future.jsonl", some_tickets(30, 45));

  Json train(const std::string& spec = "knn:lexical") {
    return assay.json({"train", past, "-c", spec, "-o", "m"});
  }
  std::string refusal(const Arguments& arguments) {
    const Finished finished = assay.run(arguments);
    EXPECT_EQ(finished.status, 2) << finished.out;
    return finished.err;
  }
};

TEST_F(Train, ACascadeCannotHideTheCasesThatItsModelWasTrainedOn) {
  train();
  assay.write("assay.toml",
              "[cascades.both]\nthresholds = [0.5]\n"
              "stages = [{spec = 'knn,model=m'}, {spec = 'majority'}]\n");
  EXPECT_THAT(assay.run({"eval", past, "-c", "both"}).err,
              HasSubstr("the score would mean nothing"));
}

TEST_F(Train, AStoredModelGivesTheVerdictsOfTrainingInPlace) {
  for (const char* spec :
       {"knn:lexical", "knn:lexical,logs=true,vector=true", "knn,use=features"}) {
    train(spec);
    const Rows stored = assay.predictions_of(assay.only_run({"eval", future, "-c", "knn,model=m"}));
    EXPECT_EQ(stored.size(), 15);
    EXPECT_EQ(stored,
              assay.predictions_of(assay.only_run({"eval", future, "-c", spec, "--train", past})));
  }
}

TEST_F(Train, AModelKeepsItsPrecisionAndRefusesTheOther) {
  const Scratch tiny;
  for (const char* part : {"tests/classifiers/encoder/tiny", "tests/classifiers/embedders/tiny"}) {
    std::filesystem::copy(source_path(part), tiny.path(), std::filesystem::copy_options::recursive);
  }
  const std::string unrounded = "knn:" + tiny.path().string();
  const std::string coarse = unrounded + ",precision=8";
  train(coarse);
  EXPECT_EQ(assay.predictions_of(assay.only_run({"eval", future, "-c", "knn,model=m"})),
            assay.predictions_of(assay.only_run({"eval", future, "-c", coarse, "--train", past})));
  EXPECT_THAT(refusal({"eval", future, "-c", "knn,model=m,precision=16"}),
              HasSubstr("another embedder: bert-8bit:"));
  train(unrounded);
  EXPECT_THAT(refusal({"eval", future, "-c", "knn,model=m,precision=8"}),
              HasSubstr("not bert-8bit:"));
  EXPECT_THAT(refusal({"eval", future, "-c", "knn:lexical,precision=8"}),
              HasSubstr("needs a dense embedder"));
}

TEST_F(Train, LeavesOutTheTestSplit) {
  Rows rows = tickets(30);
  for (int at = 0; at < 30; ++at) rows[at]["split"] = at < 21 ? "train" : "test";
  assay.write_rows(past, rows);
  const Json model = train();
  EXPECT_EQ(model.at("cases"), 21);
  EXPECT_EQ(model.at("left_out"), 9);
  EXPECT_EQ(assay.run({"eval", past, "-c", "knn,model=m"}).err.find("leak"), std::string::npos);
}

TEST_F(Train, ClassifyTakesTheTaskFromTheModel) {
  assay.write(
      "task.toml",
      "[labels.billing]\nmitigation = 'Ask accounts.'\n[labels.delivery]\n[labels.refund]\n");
  assay.write("c.csv",
              "text,label\nwrong invoice,billing\nlate parcel,delivery\nmoney back,refund\n");
  assay.json({"train", "c.csv", "-c", "knn:lexical", "--task", "task.toml", "-o", "m"});
  std::filesystem::remove(assay.path() / "task.toml");
  assay.write("new.txt", "my invoice is wrong");
  const Json verdict =
      assay.json({"classify", "new.txt", "-c", "knn,model=m"}).at("verdicts").at(0);
  EXPECT_EQ(verdict.at("label"), "billing");
  EXPECT_EQ(verdict.at("mitigation"), "Ask accounts.");
  EXPECT_THAT(refusal({"classify", "new.txt", "-c", "knn,model=m", "--task", "ci-failures"}),
              HasSubstr("leave out --task"));
}

TEST_F(Train, RefusesToScoreAModelOnItsOwnCasesUnlessAFewAreKept) {
  train();
  EXPECT_THAT(
      refusal({"eval", assay.write_rows("most.jsonl", some_tickets(10, 45)), "-c", "knn,model=m"}),
      HasSubstr("trained on 20 of 35 scored cases"));
  assay.write_rows("few.jsonl", some_tickets(28, 45));
  EXPECT_THAT(refusal({"eval", "few.jsonl", "-c", "knn,model=m"}), HasSubstr("trained on 2 of 17"));
  const Finished few = assay.run({"eval", "few.jsonl", "-c", "knn,model=m", "--keep-leaks"});
  EXPECT_EQ(few.status, 0);
  EXPECT_THAT(few.err, HasSubstr("leak: 2 of 17 scored cases"));
}

TEST_F(Train, RefusesADamagedOrForeignFile) {
  train();
  const std::string whole = assay.read("m");
  const auto error_for = [&](const std::string& content) {
    assay.write("bad", content);
    return refusal({"eval", future, "-c", "knn,model=bad"});
  };
  for (const std::size_t size : {0UL, 5UL, 40UL, whole.size() / 2, whole.size() - 1}) {
    EXPECT_THAT(error_for(whole.substr(0, size)), HasSubstr("bad: the model file is damaged"));
  }
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  EXPECT_THAT(error_for(flipped), HasSubstr("damaged"));
  EXPECT_THAT(error_for("text,label\n"), HasSubstr("not a model file"));
  EXPECT_THAT(error_for("assay model 12" + whole.substr(13)), HasSubstr("of format 12"));

  // The last entry's column is out of range, under a checksum that is right.
  std::string body = whole.substr(79);
  body.replace(body.size() - 8, 4, "\xFF\xFF\xFF\x7F");
  EXPECT_THAT(error_for("assay model 1\n" + sha256(body) + "\n" + body), HasSubstr("damaged"));

  // Its value is 3e38, with which similarities would overflow.
  body = whole.substr(79, whole.size() - 79 - 4) + "\xE6\xB1\x61\x7F";
  EXPECT_THAT(error_for("assay model 1\n" + sha256(body) + "\n" + body), HasSubstr("damaged"));
}

TEST_F(Train, RefusesWhatCannotWork) {
  train();
  EXPECT_THAT(refusal({"eval", future, "-c", "knn:ollama:other,model=m"}),
              HasSubstr("trained with another embedder"));
  EXPECT_THAT(refusal({"eval", future, "-c", "knn,model=m,k=3"}), HasSubstr("no effect"));
  EXPECT_THAT(refusal({"eval", "-c", "knn,model=m"}), HasSubstr("none of the model's labels"));
  EXPECT_THAT(refusal({"train", past, "-c", "majority", "-o", "m"}), HasSubstr("no model"));
  EXPECT_THAT(refusal({"train", past, "-c", "knn:lexical", "-o", past}),
              HasSubstr("this is an input"));
  EXPECT_EQ(assay.read_rows(past).size(), 30);
  EXPECT_EQ(assay.only_run({"eval", future, "-c", "knn,model=m"}).at("n"), 15);
}

TEST_F(Train, ASignNamesALabelThatNoTrainingCaseWouldAndTheModelKeepsIt) {
  assay.write(
      "task.toml",
      "[labels.billing]\n[labels.refund]\n[labels.delivery]\nsigns = ['courier vanished']\n");
  assay.write("new.txt", "the Courier has vanished");
  assay.json({"train", past, "-c", "knn:lexical", "--task", "task.toml", "-o", "m"});
  const Json verdict = assay.json({"classify", "new.txt", "-c", "knn,model=m"})["verdicts"][0];
  EXPECT_EQ(verdict["label"], "delivery");
  EXPECT_GT(verdict["confidence"], 0.5);
  EXPECT_THAT(verdict["explanation"].get<std::string>(), HasSubstr("\"courier vanished\""));
  const Json without = assay.json({"classify", "new.txt", "-c", "knn:lexical,signs=false", "--task",
                                   "task.toml", "--train", past})["verdicts"][0];
  EXPECT_LT(without["confidence"], 0.4);
}

TEST_F(Train, ReadsAModelOfFormat2) {
  const std::string spec =
      "knn,model=" + source_path("tests/formats/model-2/tickets.model").string();
  assay.write("new.txt", "the machine swallowed it");
  const Json verdict = assay.json({"classify", "new.txt", "-c", spec})["verdicts"][0];
  EXPECT_EQ(verdict["label"], "card");
  EXPECT_THAT(verdict["explanation"].get<std::string>(), HasSubstr("swallowed by the machine"));
}

TEST_F(Train, ReadsAModelOfFormat1) {
  const std::string spec =
      "knn,model=" + source_path("tests/formats/model-1/tickets.model").string();
  assay.write("new.txt", "reset my password\nmy card is lost\n");
  const Json verdicts = assay.json({"classify", "new.txt", "--lines", "-c", spec}).at("verdicts");
  EXPECT_EQ(verdicts.at(0).at("label"), "login");
  EXPECT_EQ(verdicts.at(1).at("label"), "card");
  EXPECT_GT(verdicts.at(1).at("confidence"), 0.7);
}

}  // namespace
}  // namespace assay
