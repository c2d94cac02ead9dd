#include <csignal>
#include <set>

#include "tests/harness/llm_fixture.h"

namespace assay {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

// The stand-in's 1,000 tokens in and 100 out, at Sonnet's $2 and $10 a million.
constexpr double dollars_a_reply = 0.003;

using LlmCache = LlmFixture;
using LlmCost = LlmFixture;

TEST_F(LlmCache, ASecondRunPaysNothingAndSaysWhatItWouldHaveCost) {
  const Json first = eval(claude);
  EXPECT_NEAR(first["usage"]["cost_usd"], 6 * dollars_a_reply, 1e-12);
  const Json second = eval(claude);
  expect_whole(second, 6);
  EXPECT_NE(second["path"], first["path"]);
  EXPECT_EQ(second["usage"]["cached_replies"], 6);
  EXPECT_EQ(second["usage"]["cost_usd"], 0);
  EXPECT_EQ(second["usage"]["full_cost_usd"], first["usage"]["cost_usd"]);
  EXPECT_THAT(assay.run(command(claude)).out, HasSubstr("from the cache"));
  EXPECT_EQ(server.requests(), 6);
  EXPECT_EQ(eval(claude, {"--no-cache"})["usage"]["requests"], 6);
}

TEST_F(LlmCache, WhatCanChangeAReplyIsAskedAfreshAndNothingElseIs) {
  const auto new_replies = [&](const std::string& spec, const Arguments& more = {}) {
    const int before = server.replies();
    eval(spec, more);
    return server.replies() - before;
  };
  const std::string spec = ollama + ",prompt=p.txt";
  assay.write("p.txt", "One {{text}}");
  EXPECT_EQ(new_replies(spec), 6);
  EXPECT_EQ(new_replies(spec + ",name=other,rpm=100000", {"--min-confidence", "0.95"}), 0);
  EXPECT_EQ(new_replies(spec, {"--repeats", "3"}), 12);
  std::set<Json> seeds;
  for (const Asked& asked : server.asked_about(0)) seeds.insert(asked.body["options"].at("seed"));
  EXPECT_EQ(seeds.size(), 3);
  EXPECT_EQ(new_replies(spec + ",temperature=0.3"), 6);
  EXPECT_EQ(new_replies(spec + ",url=" + server.url() + "/other"), 6);
  assay.write("p.txt", "Two {{text}}");
  EXPECT_EQ(new_replies(spec), 6);
  server.digest = "0123456789ab";
  EXPECT_EQ(new_replies(spec), 6);
  EXPECT_EQ(eval(spec)["run"]["identity"]["model_digest"], "0123456789ab");
}

TEST_F(LlmCache, EqualTextsArePaidForOnceButClaudesRepeatsAreNot) {
  Rows cases = tickets(12);
  for (int at = 3; at < 12; ++at) cases[at]["text"] = cases[at % 3]["text"];
  use(cases);
  server.delay = 20ms;
  EXPECT_EQ(eval(claude, {"--repeats", "2"})["n"], 24);
  EXPECT_EQ(server.replies(), 3 * 2);
}

TEST_F(LlmCache, TwoProcessesFillItAtOnce) {
  use(tickets(90));
  server.delay = 5ms;
  const auto other = assay.start(command(openai));
  expect_whole(eval(claude), 90);
  while (other->exchange(100ms)) continue;
  EXPECT_EQ(other->finish(60s), 0);
  for (const std::string& spec : {openai, claude}) {
    EXPECT_EQ(eval(spec)["usage"]["cached_replies"], 90);
  }
}

TEST_F(LlmCache, ADamagedOneIsSetAsideWithAWarning) {
  eval(claude);
  const std::string sound = assay.read("cache/replies.sqlite");
  constexpr std::size_t page = 1024;
  const auto damage_after = [&](std::size_t pages) {
    assay.write("cache/replies.sqlite",
                sound.substr(0, pages * page) + std::string(sound.size() - pages * page, 'x'));
    const Json run = eval(claude);
    expect_whole(run, 6);
    EXPECT_EQ(occurrences(notices(), "set aside"), 1);
    return run;
  };
  for (const std::size_t sound_pages : {0, 1}) {
    damage_after(sound_pages);
    EXPECT_EQ(eval(claude)["usage"]["cached_replies"], 6);
  }
  // Replies read before the damage shows go aside with the file; those paid for since are kept.
  const Json run = damage_after(4);
  EXPECT_GT(run["usage"]["requests"], 0);
  EXPECT_EQ(eval(claude)["usage"]["cached_replies"], run["usage"]["requests"]);
}

TEST_F(LlmCache, AnAlteredReplyIsNeverServed) {
  eval(claude);
  std::string bytes = assay.read("cache/replies.sqlite");
  for (std::size_t at = 0; (at = bytes.find("On 3.", at)) != bytes.npos;) bytes[at + 3] = '9';
  assay.write("cache/replies.sqlite", bytes);
  expect_whole(eval(claude), 6);
  EXPECT_EQ(server.replies(), 7);
}

TEST_F(LlmCache, AfterCtrlCAndAKillTheSameCommandFinishesTheRunInItsFolder) {
  use(tickets(30));
  std::atomic<int> seen = 0;
  server.trouble = [&](const Asked&) {
    const int count = ++seen;
    return count == 10 || count == 20 ? Trouble({.delay = 5min}) : Trouble();
  };
  assay.wrapper = {"sh", "-c", R"(echo $$ >pid; exec env --default-signal "$@")", "sh"};
  for (const auto& stop : {std::pair(SIGINT, 10), std::pair(SIGKILL, 20)}) {
    const auto running = assay.start(command(claude, {"--jobs", "1"}));
    ASSERT_TRUE(eventually([&] { return seen == stop.second; }));
    ::kill(std::stoi(assay.read("pid")), stop.first);
    EXPECT_EQ(running->finish(60s), 128 + stop.first);
  }
  const Path folder = std::filesystem::directory_iterator(assay.path() / "results")->path();
  EXPECT_THAT(assay.run({"score", folder}).err, HasSubstr("unfinished"));
  const Json run = eval(claude);
  expect_whole(run, 30);
  EXPECT_EQ(assay.path() / run["path"].get<std::string>(), folder);
  EXPECT_EQ(server.replies(), 30);
  EXPECT_NEAR(run["usage"]["cost_usd"], 30 * dollars_a_reply, 1e-12);
}

TEST_F(LlmCache, AfterAFullDiskTheSameCommandFinishesTheRun) {
  use(tickets(200));
  // No file may pass 40 KiB, which stops the cache first and then the predictions.
  assay.wrapper = {"sh", "-c", R"(trap '' XFSZ; ulimit -f 80; exec "$@")", "sh"};
  EXPECT_THAT(refusal(claude, {"--jobs", "1"}), HasSubstr("predictions.jsonl"));
  EXPECT_THAT(notices(), Not(HasSubstr("damaged")));
  EXPECT_EQ(occurrences(notices(), "cannot use the cache"), 1);
  assay.wrapper.clear();
  expect_whole(eval(claude), 200);
  EXPECT_THAT(notices(), HasSubstr("resuming"));
  EXPECT_LE(server.replies(), 201 + 32)
      << "the reply that had nowhere to go, and a sample of the stored";
}

TEST_F(LlmCost, ComesFromTheTableOrTheUsersPricesAndIsElseUnknown) {
  server.delay = 20ms;
  const Json usage = eval(openai)["usage"];
  EXPECT_EQ(usage["input_tokens"], 6000);
  EXPECT_EQ(usage["output_tokens"], 600);
  EXPECT_GE(usage["latency_median_seconds"], 0.02);
  EXPECT_GE(usage["latency_p95_seconds"], usage["latency_median_seconds"]);
  EXPECT_TRUE(usage.at("cost_usd").is_null());
  EXPECT_THAT(refusal(openai, {"--max-cost", "1"}), HasSubstr("needs a price"));
  assay.write("prices.toml", "[models.claude-sonnet-5-5]\ninput = 1\noutput = 30\n");
  EXPECT_EQ(eval(claude, {"--prices", "prices.toml"})["usage"]["cost_usd"], 0.024);
  EXPECT_EQ(eval(openai + ",price_in=3,price_out=20")["usage"]["full_cost_usd"], 0.03);
  EXPECT_EQ(eval("claude:claude-haiku-4-5-20251001")["usage"]["cost_usd"], 0.009);
}

TEST_F(LlmCost, ClaudeWritesALongSharedPromptToItsCacheOnce) {
  assay.write("p.txt", std::string(3000, 'x') + "\n{{text}}");
  const Json usage = eval(claude + ",prompt=p.txt")["usage"];
  // 2,000 tokens at $2 a million, once at 1.25 times and five times at a tenth.
  EXPECT_NEAR(usage["cost_usd"], 6 * dollars_a_reply + 0.004 * (1.25 + 5 * 0.1), 1e-12);
  EXPECT_EQ(usage["input_tokens"], 6 * 3000);
}

TEST_F(LlmCost, MaxCostStopsInTimeAndTheRunGoesOnLater) {
  use(tickets(40));
  server.delay = 10ms;
  EXPECT_THAT(refusal(claude, {"--max-cost", "0.05", "--jobs", "32"}), HasSubstr("--max-cost"));
  EXPECT_LE(server.replies() * dollars_a_reply, 0.05);
  EXPECT_GE(server.replies() * dollars_a_reply, 0.04);
  expect_whole(eval(claude, {"--max-cost", "1"}), 40);
  EXPECT_THAT(notices(), HasSubstr("resuming"));
  EXPECT_EQ(server.replies(), 40);
  expect_whole(eval(claude, {"--max-cost", "0.0001"}), 40);
}

TEST_F(LlmCost, MaxCostHoldsWhenTheFirstReplyIsSlowAndLong) {
  use(tickets(40));
  server.output_tokens = 4000;
  server.delay = 3300ms;
  EXPECT_THAT(refusal(claude, {"--max-cost", "0.05"}), HasSubstr("--max-cost"));
  EXPECT_EQ(server.replies(), 1) << "each costs $0.042";
}

class LlmBatch : public LlmFixture {
 protected:
  // Leaves a batch at the server.
  void kill_while_waiting(const std::string& spec) {
    server.batches_end = false;
    {
      const auto running = assay.start(command(spec));
      ASSERT_TRUE(eventually([&] { return server.polls() > 0; }));
    }
    server.batches_end = true;
  }

  static Json errored(const std::string& type) {
    const Json error = Json::parse(service_error(Protocol::claude, 0, type, "it failed").body);
    return {{"type", "errored"}, {"error", error}};
  }

  const std::string batched = claude + ",batch=true";
};

TEST_F(LlmBatch, CostsHalfAndItsResultsFindTheirCasesInAnyOrder) {
  const Json run = eval(batched);
  expect_whole(run, 6);
  EXPECT_NEAR(run["usage"]["cost_usd"], 6 * dollars_a_reply / 2, 1e-12);
  EXPECT_EQ(eval(claude)["usage"]["cached_replies"], 6);
  expect_whole(eval(batched, {"--no-cache"}), 6);
  EXPECT_THAT(server.batch_sizes(), ElementsAre(6, 6));
  EXPECT_EQ(server.replies(), 12);
}

TEST_F(LlmBatch, IsWaitedForAgainAfterAKill) {
  kill_while_waiting(batched);
  const Json run = eval(batched);
  expect_whole(run, 6);
  EXPECT_THAT(server.batch_sizes(), ElementsAre(6));
  EXPECT_NEAR(run["usage"]["cost_usd"], 6 * dollars_a_reply / 2, 1e-12);
}

TEST_F(LlmBatch, OnlyExpiredAndFailedEntriesGoAgain) {
  server.batch_trouble = [](const Asked& asked) -> std::optional<Json> {
    if (asked.attempt > 1 || asked.ticket > 2) return std::nullopt;
    if (asked.ticket == 0) return errored("overloaded_error");
    return Json{{"type", asked.ticket == 1 ? "expired" : "canceled"}};
  };
  expect_whole(eval(batched), 6);
  EXPECT_THAT(server.batch_sizes(), ElementsAre(6, 3));
  EXPECT_THAT(server.replies_by_ticket(), Each(Pair(testing::_, 1)));
}

TEST_F(LlmBatch, InvalidEntriesAreErrorsEvenWhenTheyAreListedFirst) {
  use(tickets(12));
  server.batch_trouble = [](const Asked& asked) {
    return asked.ticket % 2 == 0 ? std::optional(errored("invalid_request_error")) : std::nullopt;
  };
  const Json run = eval(batched);
  EXPECT_EQ(run["errors_by_kind"], Json({{"rejected", 6}}));
  EXPECT_EQ(run["run"]["findings"]["rejected"], "");
  EXPECT_THAT(server.batch_sizes(), ElementsAre(12));
}

TEST_F(LlmBatch, StepsDownAndRepairsLikeAnyRun) {
  server.model = [](const Asked& asked) {
    return Said{asked.ticket == 2 && !asked.is_repair() ? "Hello" : verdict_on(asked.ticket)};
  };
  const Json run = eval(batched + ",temperature=0.5");
  expect_whole(run, 6);
  EXPECT_EQ(run["run"]["findings"]["rejected"], "temperature");
  EXPECT_EQ(server.replies(), 7);
}

TEST_F(LlmBatch, KeepsWithinMaxCostWhenTheModelThinksAtLength) {
  use(tickets(60));
  server.output_tokens = 4000;
  EXPECT_THAT(refusal(batched, {"--max-cost", "0.2"}), HasSubstr("--max-cost"));
  EXPECT_LE(server.replies() * (1000 * 2 + 4000 * 10) / 2e6, 0.2);
  EXPECT_GT(server.replies(), 0);
  expect_whole(eval(batched), 60);
  EXPECT_EQ(server.replies(), 60);
}

// The samples hold replies of the stand-in. It acts as the proxy of an address that exists
// nowhere, since the address is part of a reply's key and its own port varies.
class LlmFormats : public LlmBatch {
 protected:
  LlmFormats() {
    assay.environment.push_back("http_proxy=" + server.url());
    assay.write("system.txt", "Sort the mail.");
    assay.write("user.txt", "{{text}}");
  }

  void install(const std::string& sample) const {
    std::filesystem::remove_all(assay.path() / "cache");
    std::filesystem::copy(source_path("tests/formats/" + sample), assay.path() / "cache",
                          std::filesystem::copy_options::recursive);
  }

  const std::string spec =
      claude +
      ",url=http://stand-in.invalid,key_env=ANTHROPIC_API_KEY,system=system.txt,prompt=user.txt";
};

TEST_F(LlmFormats, AReplyCacheOfTheSecondFormatStillAnswers) {
  install("reply-cache-2-ownerless");
  const Json run = eval(spec, {"--trust-cache"});
  expect_whole(run, 6);
  EXPECT_NEAR(run["usage"]["full_cost_usd"], 6 * dollars_a_reply, 1e-12);
  EXPECT_EQ(server.requests(), 0);
}

TEST_F(LlmFormats, ABatchNoteOfTheFirstFormatIsStillCollected) {
  kill_while_waiting(spec + ",batch=true");
  install("batch-note-1");
  expect_whole(eval(spec + ",batch=true"), 6);
  EXPECT_THAT(server.batch_sizes(), ElementsAre(6));
}

}  // namespace
}  // namespace assay
