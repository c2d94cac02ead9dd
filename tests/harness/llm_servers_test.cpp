#include <array>
#include <chrono>
#include <set>
#include <thread>

#include "classifiers/remote/endpoint.h"
#include "support/net/throttle.h"
#include "tests/harness/llm_fixture.h"

namespace assay {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;
using Clock = std::chrono::steady_clock;

using LlmTraffic = LlmFixture;
using LlmDoom = LlmFixture;
using LlmServers = LlmFixture;

TEST_F(LlmTraffic, JobsRequestsAreInFlightOverAsManyConnections) {
  use(tickets(40));
  std::atomic<int> arrived = 0;
  std::atomic<bool> met = true;
  server.trouble = [&](const Asked&) -> Trouble {
    const bool is_first = ++arrived == 1;  // It goes alone.
    if (!is_first && !eventually([&] { return arrived >= 1 + 5; })) met = false;
    return std::nullopt;
  };
  expect_whole(eval(openai, {"--jobs", "5"}), 40);
  EXPECT_TRUE(met);
  std::set<int> connections;
  for (const Asked& asked : server.asked()) connections.insert(asked.request.connection);
  EXPECT_EQ(connections.size(), 5);
}

TEST_F(LlmTraffic, WithAFifthOfRequestsFailingNoCaseIsLostOrDoubled) {
  use(tickets(150));
  server.trouble = fail_a_fifth;
  expect_whole(eval(claude, {"--jobs", "32", "--timeout", "1"}), 150);
  EXPECT_GT(server.requests(), 170);
  EXPECT_THAT(server.replies_by_ticket(), Each(Pair(testing::_, 1)));
}

TEST_F(LlmTraffic, OverloadAndBodiesThatAreNoReplyAreAskedAgain) {
  server.trouble = [](const Asked& asked) -> Trouble {
    if (asked.attempt % 2 == 0) return std::nullopt;
    return std::vector<ServerResponse>{
        service_error(asked.protocol, 529, "overloaded_error", "Overloaded"),
        {.status = 502, .body = "<html>Bad gateway</html>"},
        {.body = R"({"message": {"content": "bil"}})"},
        {.body = R"({"choices": [], "cont)"},
        {.body = ""},
        {.status = 400, .headers = {{"x-should-retry", "true"}}}}[asked.ticket];
  };
  for (const std::string& spec : {ollama, claude, openai}) {
    const Json run = eval(spec);
    expect_whole(run, 6);
    EXPECT_EQ(run["usage"]["repairs"], 0);
  }
}

TEST_F(LlmTraffic, NoRetryComesBeforeRetryAfter) {
  std::array<std::atomic<Clock::time_point>, 2> times;
  server.trouble = [&](const Asked& asked) -> Trouble {
    if (asked.ticket != 2) return std::nullopt;
    times.at(asked.attempt - 1) = Clock::now();
    if (asked.attempt > 1) return std::nullopt;
    ServerResponse limited = service_error(asked.protocol, 429, "rate_limit_error", "slow down");
    limited.headers["retry-after"] = "1";
    return limited;
  };
  expect_whole(eval(claude), 6);
  EXPECT_GE(times[1].load() - times[0].load(), 1s);
}

TEST_F(LlmTraffic, RpmSpacesTheRequests) {
  const Clock::time_point start = Clock::now();
  expect_whole(eval(openai + ",rpm=600"), 6);
  EXPECT_GE(Clock::now() - start, 5 * 100ms);
}

TEST(Throttle, HalvesWhatIsInFlightOnceForABurstOfRateLimits) {
  Throttle throttle(8, std::nullopt);
  std::vector<Clock::time_point> burst(8);
  for (Clock::time_point& entered : burst) entered = throttle.enter({}).value();
  for (const Clock::time_point entered : burst) throttle.leave(entered, true);
  std::atomic<int> admitted = 0;
  const std::jthread asker([&](const std::stop_token& stop) {
    while (throttle.enter(stop)) ++admitted;
  });
  ASSERT_TRUE(eventually([&] { return admitted >= 4; }));
  std::this_thread::sleep_for(30ms);
  EXPECT_EQ(admitted, 4);
}

TEST_F(LlmTraffic, ACaseThatNeverGetsThroughLeavesTheRunUnfinishedAndIsNotCached) {
  server.trouble = [](const Asked& asked) -> Trouble {
    if (asked.ticket != 3 || asked.attempt > 2) return std::nullopt;
    return service_error(asked.protocol, 500, "api_error", "internal error");
  };
  const Json first = assay.json(command(claude + ",retries=1"), 2)["runs"][0];
  EXPECT_TRUE(first["accuracy"]["value"].is_null());
  EXPECT_EQ(first["run"]["status"], "unreached");
  EXPECT_EQ(first["errors_by_kind"], Json({{"transport", 1}}));
  const Json second = eval(claude + ",retries=1");
  expect_whole(second, 6);
  EXPECT_EQ(second["path"], first["path"]);
  EXPECT_EQ(server.replies(), 6);
}

TEST_F(LlmDoom, AWrongOrMissingKeyNamesItsVariable) {
  for (const std::string key : {"a-wrong-key-12345", ""}) {
    assay.environment.push_back("ANTHROPIC_API_KEY=" + key);
    assay.environment.push_back("OPENAI_API_KEY=" + key);
    EXPECT_THAT(refusal(claude + ",jobs=1"), HasSubstr("ANTHROPIC_API_KEY"));
    EXPECT_THAT(refusal(openai + ",jobs=1"),
                AllOf(HasSubstr("OPENAI_API_KEY"), Not(HasSubstr("wrong-key"))));
  }
  EXPECT_LE(server.requests(), 4) << "one request shows it";
}

TEST_F(LlmDoom, AnUnknownModelComesWithTheMend) {
  EXPECT_THAT(refusal("ollama:missing"), HasSubstr("ollama pull missing"));
  for (const char* spec : {"claude:missing", "claude:missing,batch=true", "openai:missing"}) {
    EXPECT_THAT(refusal(spec), HasSubstr("has no model \"missing\""));
  }
  EXPECT_TRUE(std::filesystem::is_empty(assay.path() / "results"));
}

TEST_F(LlmDoom, AServerThatIsDownIsNoScore) {
  const ClosedPort closed;
  EXPECT_THAT(refusal(ollama + ",url=" + closed.url()), HasSubstr("ollama serve"));
  for (const std::string& kind : {claude + ",url=", openai + ",url=", std::string("http:")}) {
    EXPECT_THAT(refusal(kind + closed.url()), HasSubstr(closed.url() + " does not answer"));
  }
}

TEST_F(LlmDoom, AServerThatFailsOrRejectsEverythingIsNoScore) {
  use(tickets(60));
  for (const int status : {400, 500}) {
    server.trouble = [=](const Asked& asked) {
      return service_error(asked.protocol, status, "api_error", "out of order");
    };
    EXPECT_THAT(refusal(openai + ",retries=1"), HasSubstr("out of order"));
  }
}

TEST_F(LlmDoom, ASpentQuotaIsNotRetriedAndTheSameCommandGoesOn) {
  const std::vector<std::pair<std::string, ServerResponse>> spent{
      {openai, service_error(Protocol::openai, 429, "insufficient_quota", "Check your plan")},
      {claude, service_error(Protocol::claude, 402, "billing_error", "Payment is needed")},
      {"claude:a", service_error(Protocol::claude, 400, "invalid_request_error",
                                 "You have reached your specified API usage limits.")},
      {"claude:b",
       {.status = 429,
        .body = R"({"type": "error", "error": {"type": "rate_limit_error", "message": "Capped",
                    "details": {"error_code": "enforced_spend_limit_reached"}}})"}}};
  for (const auto& entry : spent) {
    std::atomic<int> seen = 0;
    server.trouble = [&](const Asked&) { return ++seen == 4 ? Trouble(entry.second) : Trouble(); };
    EXPECT_THAT(refusal(entry.first, {"--jobs", "1"}), HasSubstr("quota is spent"));
    EXPECT_EQ(seen, 4);
    expect_whole(eval(entry.first), 6);
    EXPECT_EQ(seen, 7);
  }
}

TEST_F(LlmServers, AKeyIsNeverStoredOrShownEvenWhenTheServerEchoesIt) {
  const std::string key = ModelServer::key;
  server.model = [&](const Asked& asked) {
    return Said{asked.ticket == 1 ? "your key is " + key : verdict_on(asked.ticket)};
  };
  server.trouble = [&](const Asked& asked) -> Trouble {
    if (asked.ticket != 5) return std::nullopt;
    return service_error(asked.protocol, 400, "invalid_request_error", "not with " + key);
  };
  const std::string with_password = "http://me:open-sesame@" + server.url().substr(7);
  std::string everything;
  for (const std::string& spec :
       {claude, "claude:other,batch=true,key_env=ANTHROPIC_API_KEY,url=" + with_password, openai}) {
    const Finished finished = assay.run(command(spec, {"--json"}));
    EXPECT_EQ(finished.status, 0) << finished.err;
    everything += finished.out + finished.err;
  }
  for (const auto& entry : std::filesystem::recursive_directory_iterator(assay.path())) {
    everything += entry.path().string() + (entry.is_regular_file() ? read_bytes(entry.path()) : "");
  }
  EXPECT_GT(occurrences(everything, "your key is ***"), 0);
  EXPECT_EQ(occurrences(everything, key), 0);
  EXPECT_EQ(occurrences(everything, "open-sesame"), 0);
}

TEST_F(LlmServers, AKeyWrittenIntoTheSettingsIsRefusedWithoutBeingRepeated) {
  for (const std::string setting : {"key_env=", "headers.Authorization=", "api_key="}) {
    EXPECT_THAT(refusal(openai + "," + setting + "sk-my-own-secret"), Not(HasSubstr("own-secret")));
  }
  EXPECT_EQ(server.requests(), 0);
}

TEST_F(LlmServers, AKeyDoesNotFollowARedirect) {
  const ModelServer elsewhere;
  server.trouble = [&](const Asked&) {
    return ServerResponse{.status = 307,
                          .headers = {{"location", elsewhere.url() + "/v1/messages"}}};
  };
  EXPECT_THAT(refusal(claude), HasSubstr("redirects"));
  EXPECT_EQ(elsewhere.requests(), 0);
}

TEST_F(LlmServers, AConfigHoldsTwoServersWithTheirOwnKeysHeadersAndAGrid) {
  const ModelServer second;
  assay.environment.insert(assay.environment.end(),
                           {"OPENAI_API_KEY=not-for-this-server", "TENANT=tenant-secret",
                            std::string("SECOND_KEY=") + ModelServer::key});
  assay.write("lab/a.txt", "A: {{text}}");
  assay.write("lab/b.txt", "B: {{text}}");
  assay.write("lab/assay.toml", R"(corpus = "../c.jsonl"
    [classifiers.local]
    spec = "ollama:small"
    [classifiers.hosted]
    spec = ["openai:one", "openai:two"]
    prompt = ["a.txt", "b.txt"]
    key_env = "SECOND_KEY"
    headers = { X-Team = "search", X-Tenant = "id ${TENANT}" }
    url = ")" + second.url() + "/v1\"\n");
  const Json runs = assay.json({"eval", "--config", "lab/assay.toml"})["runs"];
  ASSERT_EQ(runs.size(), 5);
  EXPECT_THAT(dump_json(runs), Not(HasSubstr("tenant-secret")));
  std::map<std::string, int> grid;
  for (const Asked& asked : second.asked()) {
    ++grid[asked.body["model"].get<std::string>() + asked.turns[0][0]];
    EXPECT_EQ(asked.request.header("x-team"), "search");
    EXPECT_EQ(asked.request.header("x-tenant"), "id tenant-secret");
  }
  EXPECT_EQ(Json(grid), Json({{"oneA", 6}, {"oneB", 6}, {"twoA", 6}, {"twoB", 6}}));
  EXPECT_EQ(server.replies(), 6);
  EXPECT_EQ(server.asked()[0].request.header("x-team"), "");
}

TEST_F(LlmServers, ADeployedClassifierGetsTheIdAndTextAndNeverTheLabel) {
  std::atomic<int> calls = 0;
  const LoopbackServer deployed([&](const ServerRequest& request) -> ServerResponse {
    if (request.path != "/v2/sort") return {.status = 404};
    if (++calls == 1) return {.status = 503};
    const Json query = Json::parse(request.body);
    const int ticket = std::stoi(query.at("id").get<std::string>().substr(1));
    EXPECT_EQ(query.at("text"), tickets(6)[ticket]["text"]);
    EXPECT_THAT(request.body, Not(HasSubstr(label_of_ticket(ticket))));
    EXPECT_EQ(request.query, (StringMap{{"teams", "a,b"}}));
    return {.status = ticket == 4 ? 422 : 200, .body = ticket == 5 ? "oops" : verdict_on(ticket)};
  });
  const Json run = eval("http:" + deployed.url() + "/v2/sort?teams=a,b");
  EXPECT_EQ(run["errors_by_kind"], Json({{"malformed", 1}, {"rejected", 1}}));
  EXPECT_EQ(run["accuracy"]["value"], 4.0 / 6);
  EXPECT_THAT(refusal("http:" + deployed.url()), HasSubstr("no classifier at that address"));
}

TEST_F(LlmServers, OllamaHostIsReadAsOllamaReadsIt) {
  const std::string port = std::to_string(server.port());
  for (const std::string& host :
       {"127.0.0.1:" + port, ":" + port, "0.0.0.0:" + port, server.url() + "/behind/proxy/"}) {
    assay.environment.push_back("OLLAMA_HOST=" + host);
    expect_whole(eval(ollama), 6);
  }
  EXPECT_EQ(server.asked().back().request.path, "/behind/proxy/api/chat");
  const StringMap urls{{"", "http://127.0.0.1:11434"},  {"box", "http://box:11434"},
                       {"[::1]", "http://[::1]:11434"}, {"[::1]:80", "http://[::1]:80"},
                       {"http://box", "http://box:80"}, {"https://box/x", "https://box:443/x"}};
  for (const auto& [host, url] : urls) EXPECT_EQ(ollama_url(host), url);
}

TEST_F(LlmServers, TheEditingLoopAsksOnlyItsSubset) {
  Rows cases = tickets(6);
  for (int at = 0; at < 6; ++at) cases[at]["region"] = at < 4 ? "north" : "south";
  use(cases);
  server.model = [](const Asked& asked) { return Said{verdict_on(asked.ticket, "billing")}; };
  const Json north = eval(openai, {"--where", "region=north"});
  const Json wrong = eval(claude, {"--wrong-in", north["path"]});
  EXPECT_EQ(server.replies_by_ticket(), (std::map<int, int>{{0, 1}, {1, 2}, {2, 2}, {3, 1}}));
  EXPECT_THAT(dump_json(north["run"]["settings"]["subset"]), HasSubstr("region=north"));
  EXPECT_THAT(dump_json(wrong["run"]["settings"]["subset"]), HasSubstr("wrong"));
}

}  // namespace
}  // namespace assay
