#include "support/hash.h"
#include "tests/harness/llm_fixture.h"

namespace assay {
namespace {

using testing::HasSubstr;

class OldCache : public LlmFixture {
 protected:
  OldCache() { use(tickets(60)); }

  void age(const std::string& store = "replies") const {
    ASSERT_TRUE(output_of({"python3", "-c",
                           "import sqlite3, sys\nwith sqlite3.connect(sys.argv[1]) as db: "
                           "db.execute('UPDATE entries SET time = time - 7200')",
                           assay.path() / "cache" / (store + ".sqlite")}));
  }
};

TEST_F(OldCache, ServesOnceASampleAgreesAndEverySummarySaysSo) {
  const Json first = eval(claude);
  eval(claude);
  EXPECT_EQ(server.replies(), 60);
  age();
  const Json second = eval(claude);
  EXPECT_EQ(server.replies(), 60 + 12);
  EXPECT_NEAR(second["usage"]["cost_usd"], 12 * 0.003, 1e-12);
  for (const Arguments& arguments : {Arguments{"score", second["path"], "--brief"},
                                     {"gate", second["path"], "--baseline", first["path"]}}) {
    EXPECT_THAT(assay.run(arguments).out,
                testing::ContainsRegex("60 of 72 replies came from the cache, the oldest 2 h"));
  }
}

TEST_F(OldCache, CannotHideAChangedModel) {
  eval(claude);
  age();
  server.model = [](const Asked& asked) { return Said{verdict_on(asked.ticket, "billing")}; };
  EXPECT_EQ(eval(claude, {"--trust-cache"})["accuracy"]["value"], 1);
  EXPECT_NEAR(eval(claude)["accuracy"]["value"], 1.0 / 3, 1e-12);
  EXPECT_THAT(notices(), HasSubstr("no longer answers as its cached replies do"));
}

TEST_F(OldCache, AllowsForAModelsOwnNoise) {
  server.model = [](const Asked& asked) {
    const bool slips = stable_hash(std::to_string(100 * asked.ticket + asked.attempt)) % 4 == 0;
    return Said{verdict_on(asked.ticket, label_of_ticket(asked.ticket + (slips ? 1 : 0)))};
  };
  eval(claude);
  age();
  EXPECT_EQ(eval(claude)["usage"]["cached_replies"], 60);
}

TEST_F(OldCache, ThatCannotBeCheckedStopsTheRunAndNamesTheFlag) {
  eval(claude + ",retries=0");
  age();
  server.trouble = [](const Asked& asked) -> Trouble {
    return service_error(asked.protocol, 500, "api_error", "down");
  };
  EXPECT_THAT(refusal(claude + ",retries=0"), HasSubstr("--trust-cache"));
  expect_whole(eval(claude + ",retries=0", {"--trust-cache"}), 60);
}

TEST_F(OldCache, OfAModelWithADigestNeedsNoCheck) {
  eval(ollama);
  age();
  eval(ollama);
  EXPECT_EQ(server.replies(), 60);
}

TEST_F(OldCache, HoldsNoEmptyReply) {
  const auto usual = server.model;
  server.model = [&](const Asked& asked) { return asked.ticket == 4 ? Said{""} : usual(asked); };
  EXPECT_EQ(eval(openai)["errors"], 1);
  server.model = usual;
  EXPECT_EQ(eval(openai)["errors"], 0);
}

class TrueCost : public OldCache {
 protected:
  void report_usage(const Json& usage) {
    server.trouble = [usage](const Asked& asked) -> Trouble {
      const Json choice{{"message", {{"content", verdict_on(asked.ticket)}}},
                        {"finish_reason", "stop"}};
      return ServerResponse{.body =
                                Json{{"choices", Json::array({choice})}, {"usage", usage}}.dump()};
    };
  }

  // Each text takes 1,000 tokens.
  std::atomic<int> embedded = 0;
  std::atomic<int> version = 0;
  LoopbackServer embedder{[this](const ServerRequest& request) {
    const Json texts = Json::parse(request.body)["input"];
    Json data = Json::array();
    for (const std::string text : texts) {
      std::vector<double> vector(8);
      vector[(stable_hash(text) + version) % 8] = 1;
      data.push_back({{"index", data.size()}, {"embedding", vector}});
      ++embedded;
    }
    return ServerResponse{
        .body = Json{{"data", data}, {"usage", {{"prompt_tokens", 1000 * texts.size()}}}}.dump()};
  }};
  const std::string knn = "knn:openai:e,price_in=10,batch=5,url=" + embedder.url();
};

TEST_F(TrueCost, CountsThinkingThatIsLeftOutOfTheCompletion) {
  report_usage({{"prompt_tokens", 100}, {"completion_tokens", 10}, {"total_tokens", 1110}});
  EXPECT_NEAR(eval(openai + ",price_in=1,price_out=10")["usage"]["cost_usd"],
              60 * (100 + 10 * 1010) / 1e6, 1e-12);
}

TEST_F(TrueCost, TakesEachModelsOwnPriceForCacheReads) {
  report_usage({{"prompt_tokens", 1000},
                {"completion_tokens", 10},
                {"prompt_tokens_details", {{"cached_tokens", 1000}}}});
  EXPECT_NEAR(eval("openai:gpt-4o")["usage"]["cost_usd"], 60 * (1250 + 100) / 1e6, 1e-12);
  EXPECT_NEAR(eval(openai + ",price_in=1,price_out=0")["usage"]["cost_usd"], 60 * 1000 / 1e6,
              1e-12);
}

TEST_F(TrueCost, IsUnknownWithoutUsageAndStillCapped) {
  report_usage(nullptr);
  const std::string priced = openai + ",price_in=100,price_out=100";
  EXPECT_THAT(refusal(priced, {"--max-cost", "0.5"}), HasSubstr("--max-cost"));
  EXPECT_LT(server.asked().size(), 30);
  EXPECT_TRUE(eval(priced)["usage"]["cost_usd"].is_null());
}

TEST_F(TrueCost, CountsEmbeddingsWhichObeyTheCap) {
  EXPECT_THAT(refusal(knn, {"--max-cost", "0.0001"}), HasSubstr("--max-cost"));
  EXPECT_EQ(embedded, 0);
  const Json usage = eval(knn)["usage"];
  EXPECT_GE(embedded, 60);
  EXPECT_NEAR(usage["cost_usd"], embedded * 0.01, 1e-9);
  const Json again = eval(knn)["usage"];
  EXPECT_EQ(again["cost_usd"], 0);
  EXPECT_NEAR(again["full_cost_usd"], usage["cost_usd"], 1e-6);
  age("embeddings");
  version = 1;
  EXPECT_EQ(eval(knn)["usage"]["cached_replies"], 0);
}

TEST_F(TrueCost, CountsABatchThatIsCollectedByALaterCommand) {
  server.batches_end = false;
  {
    const auto running = assay.start(command(claude + ",batch=true"));
    ASSERT_TRUE(eventually([&] { return server.polls() > 0; }));
  }
  server.batches_end = true;
  use(tickets(30));
  const double first_half = eval(claude + ",batch=true")["usage"]["cost_usd"];
  use(tickets(60));
  EXPECT_NEAR(first_half + eval(claude + ",batch=true")["usage"]["cost_usd"].get<double>(),
              60 * 0.0015, 1e-12);
}

}  // namespace
}  // namespace assay
