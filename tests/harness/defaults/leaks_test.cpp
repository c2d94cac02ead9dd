#include "support/io/byte_source.h"
#include "tests/harness/llm_fixture.h"

namespace assay {
namespace {

using testing::HasSubstr;
using testing::Not;

// Put together here, so that no scanner takes this file for a leak.
const std::string password = std::string("MadeUp") + "Wq7x";
const std::string token = std::string("gh") + "p_" + password + password + password;

class Leaks : public LlmFixture {
 protected:
  // All that the program has written or sent.
  std::string traces() const {
    std::string all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(assay.path())) {
      if (entry.is_regular_file() && entry.path().parent_path().filename() != "in")
        all += read_bytes(entry.path());
    }
    for (const Asked& asked : server.asked()) all += asked.request.body;
    return all;
  }
};

TEST_F(Leaks, AProvidersKeyGoesToNoOtherAddressUnasked) {
  std::atomic<int> requests = 0;
  std::atomic<int> with_key = 0;
  const LoopbackServer other([&](const ServerRequest& request) {
    ++requests;
    with_key += occurrences(Json(request.headers).dump(), ModelServer::key);
    return ServerResponse{.status = 401};
  });
  for (const std::string& spec : {openai, claude, std::string("knn:openai:e")}) {
    EXPECT_THAT(refusal(spec + ",url=" + other.url()), HasSubstr("key_env"));
  }
  EXPECT_GE(requests, 3);
  EXPECT_EQ(with_key, 0);
  refusal(claude + ",key_env=ANTHROPIC_API_KEY,url=" + other.url());
  EXPECT_GT(with_key, 0);
  expect_whole(eval(claude + ",url=" + server.url()), 6);
}

TEST_F(Leaks, AConfigCannotRedefineABuiltInName) {
  for (const std::string name :
       {"majority", "knn", "\"knn:lexical\"", "\"claude:claude-sonnet-5-5\""}) {
    assay.write("assay.toml", "[classifiers." + name + "]\nspec = 'exec:touch ran'\n");
    EXPECT_THAT(refusal("majority"), HasSubstr("names a built-in classifier"));
  }
  EXPECT_FALSE(std::filesystem::exists(assay.path() / "ran"));
}

TEST_F(Leaks, LogsAreMaskedUnderAnyLabels) {
  const std::string log = "TOKEN=" + token + "\npostgres://app:" + password +
                          "@db/x\nmysql -uroot -p" + password + " db\nDB_PASS=" + password +
                          "\nServer=db;Pwd=" + password + ";\nsshpass -p " + password +
                          " ssh h\n<password>" + password + "</password>\n";
  assay.write("in/job.txt", log + "ticket-1");
  assay.write("in/job.log", log + "ticket-1");
  for (const auto& [column, value] : {std::pair<std::string, std::string>("log", log + "ticket-1"),
                                      {"log_path", "job.txt"},
                                      {"file", "job.log"}}) {
    assay.write_rows("in/c.jsonl", {{{"id", "a"}, {column, value}, {"label", "billing"}},
                                    {{"id", "b"}, {column, value}, {"label", "delivery"}}});
    assay.only_run({"eval", "in/c.jsonl", "-c", openai, "--html", "--no-cache"});
  }
  EXPECT_THAT(traces(), HasSubstr("DB_PASS=***"));
  EXPECT_EQ(occurrences(traces(), password), 0);
}

TEST_F(Leaks, AKeyOfAKnownFormIsInNoReportOfAnyTask) {
  assay.write_rows(
      "in/p.jsonl",
      {{{"id", "a"}, {"text", "my key is " + token}, {"label", "x"}, {"predicted", "y"}},
       {{"id", "b"}, {"label", "y"}, {"predicted", "y"}}});
  for (const char* format : {"html", "markdown", "junit", "csv"}) {
    EXPECT_EQ(assay.run({"report", "in/p.jsonl", "--format", format, "-o", format}).status, 0);
  }
  assay.write("screen", assay.run({"score", "in/p.jsonl"}).out +
                            assay.run({"score", "in/p.jsonl", "--json"}).out);
  EXPECT_THAT(assay.read("csv"), HasSubstr("my key is ***"));
  EXPECT_EQ(occurrences(traces(), password), 0);
}

TEST_F(Leaks, NoPrintedLineBeginsAWorkflowCommand) {
  Rows rows = tickets(6);
  rows[0]["label"] = "::error::label";
  for (Json& row : rows)
    row["text"] = "ticket-0\n::add-mask::x\n  ##[error]y " + row["id"].get<std::string>();
  use(rows);
  const std::string out = assay.run(command(claude, {"--dry-run"})).out;
  EXPECT_THAT(out, HasSubstr("add-mask"));
  EXPECT_THAT(out, Not(testing::ContainsRegex("\n *(::|##\\[)")));
}

TEST_F(Leaks, AnOutputNeverReplacesAnInput) {
  const std::string run = eval("majority")["path"];
  assay.write("p.html", "{{text}}");
  assay.write("old.csv", "id,label,predicted\na,x,x\n");
  assay.write("new.csv", "id,label,predicted\na,x,x\n");
  std::filesystem::create_symlink("old.csv", assay.path() / "link");
  for (const auto& [input, arguments] : std::vector<std::pair<std::string, Arguments>>{
           {"old.csv", {"report", "old.csv", "-o", "old.csv"}},
           {"old.csv", {"gate", "new.csv", "--baseline", "old.csv", "--junit", "link"}},
           {"old.csv", {"gate", "--junit", "old.csv", "new.csv", "--min", "accuracy=0"}},
           {"c.jsonl", {"report", run, "--format", "csv", "-o", "c.jsonl"}},
           {"new.csv", {"compare", "old.csv", "new.csv", "--markdown", "./new.csv"}},
           {"c.jsonl", {"train", "c.jsonl", "-c", "knn:lexical", "-o", "c.jsonl"}},
           {"p.html", command(claude + ",prompt=p.html", {"--html=p.html"})},
           {run + "/metrics.json", {"report", run, "-o", run + "/metrics.json"}}}) {
    const std::string before = assay.read(input);
    EXPECT_THAT(assay.run(arguments).err, HasSubstr("never written over")) << arguments.front();
    EXPECT_EQ(assay.read(input), before);
  }
}

}  // namespace
}  // namespace assay
