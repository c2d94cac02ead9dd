#include <gmock/gmock.h>

#include "tests/kit/loopback_server.h"
#include "tests/kit/model_server.h"
#include "tests/kit/program.h"

namespace assay::flaky {
namespace {

using testing::HasSubstr;

struct CiClassify : testing::Test {
  Program assay;

  // A flaky job for each text. An empty one is a log that has expired.
  void write_scan_of(const std::vector<std::string>& texts) {
    Json scan{{"repository", "acme/shop"}, {"stats", Json::object()}};
    for (std::size_t at = 0; at < texts.size(); ++at) {
      const std::string& text = texts[at];
      scan["flaky"].push_back(
          {{"job", "test"},
           {"failed_job_id", at + 1},
           {"passed_job_id", at + 100},
           {"log", text.empty() ? "expired" : "kept"},
           {"excerpt",
            text.empty() ? "" : text + "\n##[error]Process completed with exit code 1.\n"}});
    }
    assay.write("scan.json", scan.dump());
  }

  Json diagnosis_of(const std::string& text, Arguments more = {"-c", "regex"}) {
    write_scan_of({text});
    more.insert(more.begin(), {"ci", "classify", "scan.json"});
    return assay.json(more)["flaky"][0]["diagnosis"];
  }
};

// The lines are composed and model-labelled: they guard the rules, and measure nothing.
TEST_F(CiClassify, TheRulesKnowEveryCategory) {
  const std::vector<std::pair<std::string, std::string>> samples{
      {"flaky_test", "[ERROR] CartTest.totals:41 expected: <3> but was: <2>"},
      {"flaky_test", "ConditionTimeoutException: Condition was not fulfilled within 10 seconds."},
      {"dependency_resolution",
       "[ERROR] Could not transfer artifact a:b:jar:1 from/to central: Read timed out"},
      {"dependency_resolution", "> Could not resolve all files for configuration ':classpath'."},
      {"dependency_resolution",
       "[ERROR] Could not find artifact a:b:jar:2.0-SNAPSHOT in snapshots"},
      {"external_environment", "##[error]The runner has received a shutdown signal."},
      {"external_environment", "##[error]Resource not accessible by integration"},
      {"api_rate_limit", "##[error]API rate limit exceeded for installation ID 7."},
      {"api_rate_limit",
       "Could not transfer artifact a:b:pom:1: status code: 429, Too Many Requests"},
      {"concurrency",
       "Timeout waiting to lock journal cache. It is currently in use by another Gradle instance."},
      {"concurrency", "java.net.BindException: Address already in use"},
      {"compilation", "[ERROR] /src/Cart.java:[12,8] cannot find symbol"},
      {"execution_crash", "# A fatal error has been detected by the Java Runtime Environment:"},
      {"execution_crash", "[ERROR] The forked VM terminated without properly saying goodbye."},
      {"file_system", "java.io.IOException: Unable to delete directory '/w/build/classes'"},
      {"static_analysis", "Execution failed for task ':app:spotbugsMain'."},
      {"resource_limit", "java.lang.OutOfMemoryError: Java heap space"},
      {"resource_limit", "error: could not compile `shop` (signal: 9, SIGKILL: kill)"},
      {"unknown", "make: *** [all] Error 2"}};
  std::vector<std::string> texts;
  for (const auto& sample : samples) texts.push_back(sample.second);
  write_scan_of(texts);
  const Json flaky = assay.json({"ci", "classify", "scan.json", "-c", "regex"})["flaky"];
  for (std::size_t at = 0; at < samples.size(); ++at) {
    const auto& [label, text] = samples[at];
    const Json& diagnosis = flaky[at]["diagnosis"];
    EXPECT_EQ(diagnosis["label"], label) << text;
    EXPECT_EQ(diagnosis["rerun_helps"], label == "unknown" ? Json() : Json(true)) << text;
    EXPECT_EQ(diagnosis["citations"], label == "unknown" ? Json::array() : Json::array({text}));
  }
}

TEST_F(CiClassify, ARerunDoesNotMendWhatIsMissingExpiredOrCorrupt) {
  for (const auto& [text, advice] : std::vector<std::pair<std::string, std::string>>{
           {"##[error]Unable to download artifact(s): Artifact not found for name: dist",
            "uploads it"},
           {"error: The provided token has expired.", "Renew"},
           {"##[error]Label error. Requires at least 1 of: bug, feature.", "lacks a label"},
           {"[ERROR] error reading h2.jar; zip END header not found", "gh cache delete"}}) {
    const Json diagnosis = diagnosis_of(text);
    EXPECT_EQ(diagnosis["label"], "external_environment") << text;
    EXPECT_EQ(diagnosis["rerun_helps"], false) << text;
    EXPECT_THAT(diagnosis["mitigation"].get<std::string>(), HasSubstr(advice));
  }
}

TEST_F(CiClassify, AVerdictUnderTheFloorIsUnknownAndInventedQuotesAreDropped) {
  const Json diagnosis = diagnosis_of(
      "socket hang up",
      {"-c", R"(exec:while read -r l; do echo '{"label": "network", "confidence": 0.3,)"
             R"( "citations": ["socket hang up", "nothing that the log says"]}'; done)"});
  EXPECT_EQ(diagnosis["label"], "unknown");
  EXPECT_EQ(diagnosis["raw_label"], "network");
  EXPECT_EQ(diagnosis["citations"], Json::array({"socket hang up"}));
  EXPECT_EQ(diagnosis["dropped_citations"], Json::array({"nothing that the log says"}));
}

TEST_F(CiClassify, StoresItsDiagnosesUnlessTheClassifierGaveNone) {
  write_scan_of({"socket hang up", ""});
  EXPECT_THAT(assay.run({"ci", "classify", "scan.json", "-c", "regex"}).out,
              HasSubstr("its log has expired"));
  const std::string stored = assay.read("scan.json");
  EXPECT_EQ(Json::parse(stored)["flaky"][0]["diagnosis"]["label"], "network");
  EXPECT_EQ(assay
                .run({"ci", "classify", "scan.json", "-c",
                      R"(exec:while read -r l; do echo '{"error": "no"}'; done)"})
                .status,
            2);
  EXPECT_EQ(assay.read("scan.json"), stored);
}

TEST_F(CiClassify, ByDefaultALocalOllamaIsAskedAndNeverAConfiguredRemoteModel) {
  ModelServer models;
  models.model = [](const Asked&) {
    return Said{R"({"label": "compilation", "confidence": 0.9})"};
  };
  assay.environment = models.environment();
  assay.write("assay.toml", "[classifiers.far]\nspec = 'claude:claude-haiku-5-5'\n");
  write_scan_of({"socket hang up"});
  const Finished finished = assay.run({"ci", "classify", "scan.json"});
  EXPECT_THAT(finished.out, HasSubstr("classified by ollama:"));
  EXPECT_THAT(finished.out, HasSubstr("compilation 1"));
}

TEST_F(CiClassify, WithOnlyCloudAndEmbeddingModelsTheRulesAreUsedAndItSaysSo) {
  const LoopbackServer ollama([](const ServerRequest&) {
    return ServerResponse{
        .body = R"({"models": [{"name": "big:120b-cloud"}, {"name": "nomic-embed-text"}]})"};
  });
  assay.environment.push_back("OLLAMA_HOST=" + ollama.url());
  write_scan_of({"socket hang up"});
  EXPECT_THAT(assay.run({"ci", "classify", "scan.json"}).out,
              HasSubstr("classified by regex: the built-in rules"));
}

TEST_F(CiClassify, WhatIsNotAScanIsRefusedByItsPlace) {
  assay.write("scan.json", R"({"stats": {}, "flaky": [{"tries": [{"started": "soon"}]}]})");
  EXPECT_THAT(assay.run({"ci", "classify", "scan.json"}).err,
              HasSubstr("scan.json: .flaky[0].tries[0].started must be a time"));
  assay.write("scan.json", R"({"runs": []})");
  EXPECT_THAT(assay.run({"ci", "classify", "scan.json"}).err, HasSubstr("this is not a scan"));
}

}  // namespace
}  // namespace assay::flaky
