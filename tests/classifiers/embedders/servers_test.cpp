#include <nlohmann/json.hpp>

#include <atomic>
#include <future>

#include "support/hash.h"
#include "support/io/file_digests.h"
#include "support/json/json.h"
#include "support/net/download.h"
#include "tests/classifiers/embedders/embedding.h"
#include "tests/kit/loopback_server.h"

namespace assay {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* from_hub = "knn:some/tiny";

// Serves the tiny model as the hub does: small files itself, and the weights from another server.
class Hub : public Embedding {
 protected:
  Hub() {
    set_variable("HF_ENDPOINT", hub.url() + "/");
    set_variable("HF_HUB_OFFLINE", "");
    set_variable("HF_TOKEN", "hf_secret");
  }

  ServerResponse serve_file(const ServerRequest& request) {
    ++requests;
    EXPECT_EQ(request.header("authorization"), "Bearer hf_secret");
    const std::string start = "/some/tiny/resolve/main/";
    if (!request.path.starts_with(start)) return {.status = 401};
    const Path file = tiny / request.path.substr(start.size());
    if (!exists(file)) return {.status = 404};
    const std::string bytes = read_bytes(file);
    if (file.extension() == ".safetensors") {
      return {.status = 302,
              .headers = {{"Location", storage.url() + "/blob"},
                          {"X-Linked-Etag", '"' + sha256(bytes) + '"'}}};
    }
    return {.body = bytes + padding, .headers = {{"ETag", "W/\"" + git_blob_id(bytes) + '"'}}};
  }

  ServerResponse serve_weights(const ServerRequest& request) {
    EXPECT_EQ(request.header("authorization"), "");
    ServerResponse response{.body = read_bytes(tiny / "model.safetensors"),
                            .headers = {{"ETag", sha256("the storage's own hash")}}};
    spoil(++weight_requests, response);
    return response;
  }

  const Path stored = context.cache_folder / "models/some/tiny";
  std::atomic<int> requests = 0;
  std::atomic<int> weight_requests = 0;
  std::string padding;
  std::function<void(int request, ServerResponse&)> spoil = [](int, ServerResponse&) {};
  LoopbackServer storage{[this](const auto& request) { return serve_weights(request); }};
  LoopbackServer hub{[this](const auto& request) { return serve_file(request); }};
};

TEST_F(Hub, AModelIsDownloadedOnceAndThenNeedsNoNetwork) {
  EXPECT_EQ(make(from_hub)->identity(), make("knn:tiny")->identity());
  requests = 0;
  EXPECT_EQ(refusal(from_hub), "no error");
  EXPECT_EQ(requests, 0);
}

TEST_F(Hub, ADownloadOutlastsACutABusyServerAndOneWrongCopy) {
  spoil = [](int request, ServerResponse& response) {
    if (request == 1) response.fault = ServerResponse::Fault::cut_off;
    if (request == 2) response.status = 503;
    if (request == 3) response.body.back() ^= 1;
  };
  EXPECT_EQ(refusal(from_hub), "no error");
  EXPECT_EQ(weight_requests, 4);
  EXPECT_EQ(read_bytes(stored / "model.safetensors"), scratch.read("tiny/model.safetensors"));
}

TEST_F(Hub, WhatArrivesCorruptIsNeverKept) {
  padding = " ";
  EXPECT_THAT(refusal(from_hub), AllOf(HasSubstr("config.json"), HasSubstr("checksum")));
  padding.clear();
  spoil = [](int, ServerResponse& response) { response.body.back() ^= 1; };
  EXPECT_THAT(refusal(from_hub), AllOf(HasSubstr("model.safetensors"), HasSubstr("checksum")));
  for (const auto& file : std::filesystem::directory_iterator(stored)) {
    EXPECT_TRUE(file.is_directory() || file.path().extension() == ".json") << file;
  }
}

TEST_F(Hub, AFileDamagedInTheCacheIsNotLoadedButFetchedAgain) {
  const std::string identity = make(from_hub)->identity();
  std::string weights = read_bytes(stored / "model.safetensors");
  weights.back() ^= 1;
  scratch.write(stored / "model.safetensors", weights);
  scratch.write(stored / ".draft-1-0", "left by a kill");
  set_variable("HF_HUB_OFFLINE", "1");
  EXPECT_THROW(make(from_hub), Unavailable);
  set_variable("HF_HUB_OFFLINE", "0");
  EXPECT_EQ(make(from_hub)->identity(), identity);
  EXPECT_THAT(notices, HasSubstr("is damaged"));
  EXPECT_FALSE(exists(stored / ".draft-1-0"));
}

TEST_F(Hub, TwoAtOnceShareOneDownload) {
  spoil = [](int, ServerResponse& response) { response.delay = std::chrono::milliseconds(200); };
  auto other = std::async(std::launch::async, [&] { return refusal(from_hub); });
  EXPECT_EQ(refusal(from_hub), "no error");
  EXPECT_EQ(other.get(), "no error");
  EXPECT_EQ(weight_requests, 1);
}

TEST_F(Hub, AnotherArchitectureIsRefusedBeforeItsWeightsCome) {
  scratch.write("tiny/config.json", R"({"model_type": "deberta"})");
  EXPECT_THAT(refusal(from_hub), AllOf(HasSubstr("deberta"), HasSubstr("knn:openai:")));
  EXPECT_EQ(requests, 1);
}

TEST_F(Hub, WithoutTheModelTheErrorSaysHowToSupplyAFolder) {
  EXPECT_THAT(refusal("knn:some/other"),
              AllOf(HasSubstr("no such model"), Not(HasSubstr("hf_secret"))));
  const ClosedPort closed;
  set_variable("HF_ENDPOINT", closed.url());
  EXPECT_THROW(make("knn"), Unavailable);
  EXPECT_THAT(refusal("knn"), HasSubstr("-c knn:FOLDER"));
}

TEST_F(Hub, ADryRunDownloadsNothing) {
  context.dry_run = true;
  make(from_hub);
  EXPECT_EQ(requests, 0);
}

TEST_F(Hub, ReadsAStoredModelOfFormat1) {
  make_folders(stored);
  std::filesystem::copy(tiny, stored, std::filesystem::copy_options::recursive);
  std::filesystem::copy(source_path("tests/formats/hub-model-1"), stored);
  EXPECT_EQ(refusal(from_hub), "no error");
  EXPECT_EQ(requests, 0);
}

TEST_F(Hub, ADownloadReportsProgressAndKeepsToItsChecksumAndLimit) {
  std::size_t total = 0;
  Downloader downloader({.progress = [&](auto, auto, std::size_t kib) { total = kib; }});
  Download download{
      .url = storage.url(), .file = scratch.write("kept", "old"), .sha256 = sha256("")};
  EXPECT_THAT(error_of([&] { downloader.fetch(download); }), HasSubstr("checksum"));
  EXPECT_EQ(total, file_size(tiny / "model.safetensors") / 1024);
  download.max_bytes = 1024;
  EXPECT_THAT(error_of([&] { downloader.fetch(download); }), HasSubstr("larger than"));
  EXPECT_EQ(scratch.read("kept"), "old");
  EXPECT_EQ(git_blob_id("hello\n"), "ce013625030ba8dba906f756967f9e9ca394464a");  // git hash-object
}

TEST_F(Embedding, ARememberedDigestEndsWhenItsFileIsReplaced) {
  FileDigests digests(scratch.path() / "digests.sqlite", ignore_notice);
  const Path file = scratch.path() / "large";
  for (const char fill : {'a', 'b'}) {
    const std::string bytes(2 * mebibyte, fill);
    write_atomically(file, bytes);
    last_write_time(file, std::filesystem::file_time_type{});
    EXPECT_EQ(digests.of(file), sha256(bytes));
    EXPECT_EQ(digests.of(file), sha256(bytes));
  }
}

// Embeds a text as its counts of "a", "b" and "r", and reads only `most_bytes` of it.
class Served : public Embedding {
 protected:
  Served() { set_variable("OPENAI_API_KEY", ""); }

  ServerResponse serve(const ServerRequest& request) {
    const std::scoped_lock lock(mutex);
    if (request.path == "/api/show") return {.body = "{}"};
    if (request.path == "/api/tags") {
      return {.body = R"({"models": [{"name": "m:latest", "digest": ")" + digest + "\"}]}"};
    }
    if (fixed_reply) return *fixed_reply;
    const Json asked = Json::parse(request.body);
    batches.push_back(asked.at("input").size());
    Json vectors = Json::array();
    Json numbered = Json::array();
    for (std::string text : asked.at("input")) {
      if (text.size() > most_bytes && !asked.value("truncate", true)) {
        return {.status = 400,
                .body = R"({"error": "the input length exceeds the context length"})"};
      }
      text.resize(std::min(text.size(), most_bytes));
      const auto count = [&](char letter) { return std::ranges::count(text, letter); };
      vectors.push_back({count('a'), count('b'), count('r'), 1e-3});
      numbered.insert(numbered.begin(),
                      Json{{"index", numbered.size()}, {"embedding", vectors.back()}});
    }
    const bool is_ollama = request.path == "/api/embed";
    return {.body =
                dump_json({{is_ollama ? "embeddings" : "data", is_ollama ? vectors : numbered}})};
  }

  std::string spec(const std::string& api) const { return "knn:" + api + ":m,url=" + server.url(); }

  std::string digest = "one";
  std::size_t most_bytes = 600;
  std::optional<ServerResponse> fixed_reply;
  std::vector<std::size_t> batches;
  LoopbackServer server{[this](const auto& request) { return serve(request); }};
};

TEST_F(Served, TextsGoInBatchesAndComeBackInOrderAtUnitLength) {
  for (const char* api : {"ollama", "openai"}) {
    batches.clear();
    const Vectors vectors = embed(*make(spec(api) + ",batch=2"), {"aaabbbb", "bb", "aa"});
    EXPECT_THAT(batches, testing::UnorderedElementsAre(2, 1));
    EXPECT_NEAR(vectors[0][0], 0.6, 1e-5);
    EXPECT_NEAR(vectors[1][1], 1, 1e-5);
    EXPECT_NEAR(vectors[2][0], 1, 1e-5);
  }
}

TEST_F(Served, TheEndOfALongTextCountsWhetherTheServerRefusesItOrCutsIt) {
  for (const char* api : {"ollama", "openai"}) {
    const Vectors vectors =
        embed(*make(spec(api)), {"a", std::string(1000, 'a') + std::string(1000, 'b')});
    EXPECT_NEAR(vectors[1][1], std::sqrt(0.5), 0.03) << api;
  }
  EXPECT_THAT(notices, HasSubstr("windows of 500 bytes"));
}

TEST_F(Served, NewWeightsUnderAnOldNameAreAnotherEmbedder) {
  const std::string identity = make(spec("ollama"))->identity();
  EXPECT_EQ(make(spec("ollama"))->identity(), identity);
  digest = "two";
  EXPECT_NE(make(spec("ollama"))->identity(), identity);
}

TEST_F(Served, AWrongReplyIsAnError) {
  const auto with = [&](int status, const char* body) {
    fixed_reply = {.status = status, .body = body};
    return refusal(spec("ollama"));
  };
  EXPECT_THAT(with(200, R"({"embeddings": [[1]]})"), HasSubstr("1 vector for 2 texts"));
  EXPECT_THAT(with(200, R"({"embeddings": [[1], [1, 2]]})"), HasSubstr("1 numbers and of 2"));
  EXPECT_THAT(with(200, R"({"embeddings": [[1], [null]]})"), HasSubstr("not a list of numbers"));
  EXPECT_THAT(with(200, R"({"embeddings": [[1], [0]]})"), HasSubstr("zero"));
  EXPECT_THAT(with(400, R"({"error": "no embeddings"})"), HasSubstr("is an embedding model"));
  EXPECT_THAT(refusal("knn:openai:"), HasSubstr("name the model"));
}

}  // namespace
}  // namespace assay
