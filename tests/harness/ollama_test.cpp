// A real Ollama server and a real model: `scripts/ollama run scripts/test -R Ollama`.
// A small model's labels are poor, so these tests hold the exchange to account, not the score.
#include <gmock/gmock.h>

#include <cmath>

#include "support/io/environment.h"
#include "tests/kit/program.h"

namespace assay {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::EndsWith;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;
using testing::StartsWith;

class RealOllama : public testing::Test {
 protected:
  void SetUp() override {
    const std::optional<std::string> address = environment("ASSAY_TEST_OLLAMA");
    if (!address)
      GTEST_SKIP() << "ASSAY_TEST_OLLAMA is unset: use `scripts/ollama run scripts/test`";
    model = environment("ASSAY_TEST_OLLAMA_MODEL").value_or("smollm2-135m-instruct");
    assay.environment.push_back("OLLAMA_HOST=" + *address);
    assay.environment.push_back("OPENAI_BASE_URL=http://" + *address + "/v1");
    assay.write("task.toml",
                "[labels.billing]\ndescription = 'A payment or an invoice.'\n"
                "[labels.delivery]\ndescription = 'A parcel that is late or lost.'\n");
    assay.write_rows("cases.jsonl", {{{"text", "My card was charged twice."}, {"label", "billing"}},
                                     {{"text", "The parcel never came."}, {"label", "delivery"}}});
  }

  Arguments eval(const std::string& kind, const std::string& settings = "") const {
    return {"eval", "cases.jsonl", "--task", "task.toml", "-c", kind + ":" + model + settings};
  }

  // An error row would mean that the server did not hold the reply to the schema.
  void expect_verdicts(const Json& run) const {
    EXPECT_EQ(run["run"]["findings"]["rejected"], "");
    for (const Json& row : assay.predictions_of(run)) {
      ASSERT_FALSE(row.contains("error")) << row;
      EXPECT_THAT(row["predicted"].get<std::string>(), AnyOf("billing", "delivery"));
      EXPECT_TRUE(row.contains("confidence")) << row;
    }
    EXPECT_GT(run["usage"]["input_tokens"], 100);
    EXPECT_GT(run["usage"]["output_tokens"], 15);
  }

  void expect_token_probabilities(const std::string& kind) const {
    const Json run = assay.only_run(eval(kind, ",confidence=logprobs"));
    expect_verdicts(run);
    const Rows rows = assay.predictions_of(run);
    ASSERT_EQ(rows.size(), 2);
    for (const Json& row : rows) {
      const double confidence = row.at("confidence");
      EXPECT_THAT(confidence, AllOf(Gt(0), Lt(1)));
      // A model states a round number; a token's probability is not one.
      EXPECT_GT(std::abs(confidence * 100 - std::round(confidence * 100)), 1e-6);
    }
    EXPECT_NE(rows[0].at("confidence"), rows[1].at("confidence"));
  }

  Program assay;
  std::string model;
};

TEST_F(RealOllama, GivesVerdictsByItsOwnRouteAndIsAskedOnlyOnce) {
  const Json run = assay.only_run(eval("ollama"));
  EXPECT_EQ(run["n"], 2);
  expect_verdicts(run);
  EXPECT_EQ(run["run"]["identity"]["model_digest"].get<std::string>().size(), 64);

  const Json again = assay.only_run(eval("ollama"));
  EXPECT_EQ(again["usage"]["requests"], 0);
  EXPECT_EQ(again["usage"]["cached_replies"], run["usage"]["requests"]);
  EXPECT_EQ(again["confusion"], run["confusion"]);
}

TEST_F(RealOllama, GivesTokenProbabilitiesByItsOwnRoute) { expect_token_probabilities("ollama"); }

TEST_F(RealOllama, GivesVerdictsAndTokenProbabilitiesByTheOpenAiRoute) {
  expect_token_probabilities("openai");
}

TEST_F(RealOllama, ATextTooLongForTheWindowIsShortenedAndCounted) {
  // Letters in no order make more tokens than assay expects, so the server has to refuse it first.
  std::string text = "The parcel never came.";
  for (int word = 0; word < 2000; ++word) text += " qzxjvkqjzxqj";
  assay.write_rows("cases.jsonl", {{{"text", text + " Where is it?"}, {"label", "delivery"}}});
  // So small a model may well give no label, and then the run is no score. Its row is kept.
  assay.run(eval("ollama", ",context=512,max_tokens=8,reply=label,repair=false"));
  Json row;
  for (const Path& file : std::filesystem::recursive_directory_iterator(assay.path() / "results")) {
    if (file.filename() == "predictions.jsonl") row = assay.read_rows(file).at(0);
  }
  EXPECT_EQ(row["shortened"], true);
  EXPECT_THAT(row["usage"]["input_tokens"].get<int>(), AllOf(Gt(200), Lt(512)));
  EXPECT_THAT(row["text"].get<std::string>(),
              AllOf(StartsWith("The parcel never came."), HasSubstr("characters left out"),
                    EndsWith("Where is it?")));
}

TEST_F(RealOllama, AnUnknownModelStopsTheRunWithTheMend) {
  model = "never-imported";
  const Finished native = assay.run(eval("ollama"));
  EXPECT_EQ(native.status, 2);
  EXPECT_THAT(native.err, HasSubstr("ollama pull never-imported"));
  const Finished compatible = assay.run(eval("openai"));
  EXPECT_EQ(compatible.status, 2);
  EXPECT_THAT(compatible.err, HasSubstr("has no model \"never-imported\""));
}

// What scripts/ollama prints, then its exit status, where PATH has neither ollama nor micromamba.
std::string script_says(const std::string& arguments) {
  const Scratch folder;
  const std::string command =
      "mkdir bin; for tool in bash flock mkdir realpath rm sed; do ln -s \"$(command -v $tool)\" "
      "bin; "
      "done;"
      "PATH=$PWD/bin ASSAY_CACHE_DIR=cache \"$0\" " +
      arguments + " 2>&1; echo status $?";
  Subprocess shell({.arguments = {"/bin/sh", "-c", command, source_path("scripts/ollama")},
                    .folder = folder.path()});
  shell.end_input();
  std::string said;
  while (const auto bytes = shell.exchange(std::chrono::milliseconds(100))) said += *bytes;
  return said;
}

TEST(OllamaScript, SaysWhatIsMissingOrWrong) {
  const auto fails_with = [](const char* words) {
    return AllOf(HasSubstr(words), EndsWith("status 2\n"));
  };
  EXPECT_THAT(script_says("run true"), fails_with("neither ollama nor micromamba is on PATH"));
  EXPECT_THAT(script_says("--model ../up start"), fails_with("--model takes OWNER/NAME"));
  EXPECT_THAT(script_says("--port 70000 start"), fails_with("--port takes a number"));
  EXPECT_THAT(script_says("serve"), fails_with("run COMMAND"));
  EXPECT_EQ(script_says("stop"), "No server is running.\nstatus 0\n");
}

}  // namespace
}  // namespace assay
