#include "classifiers/encoder/encoder.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <cmath>
#include <cstring>

#include "classifiers/encoder/safetensors.h"
#include "support/json/json.h"
#include "support/random.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

// Made by scripts/encoder-reference.py.
Path tiny() { return source_path("tests/classifiers/encoder/tiny"); }
Json reference() { return Json::parse(read_bytes(tiny() / "reference.json")); }

std::vector<TokenSequence> reference_sequences() {
  std::vector<TokenSequence> sequences;
  for (const Json& one : reference()) sequences.push_back({one.at("tokens").get<TokenIds>()});
  return sequences;
}

std::vector<float> encode_with(const Path& folder) {
  return Encoder(folder).encode(reference_sequences(), Pooling::mean, 1).values;
}

template <typename Value>
std::string bytes_of(Value value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// The tiny model, taken apart to be changed.
struct TinyModel {
  TinyModel() {
    const std::string bytes = read_bytes(tiny() / "model.safetensors");
    std::uint64_t size = 0;
    std::memcpy(&size, bytes.data(), sizeof size);
    header = Json::parse(bytes.substr(8, size));
    data = bytes.substr(8 + size);
  }

  std::string weights() const { return bytes_of(header.dump().size()) + header.dump() + data; }

  const Path& save(const std::string& bytes) const {
    scratch.write("config.json", config.dump());
    scratch.write("model.safetensors", bytes);
    return scratch.path();
  }

  std::string error(const std::string& bytes) const {
    return error_of([&] { encode_with(save(bytes)); });
  }
  std::string error() const { return error(weights()); }

  void narrow(const std::string& type, std::uint32_t (*convert)(std::uint32_t)) {
    std::string narrowed;
    for (std::size_t at = 0; at < data.size(); at += 4) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, &data[at], 4);
      narrowed += bytes_of(static_cast<std::uint16_t>(convert(bits)));
    }
    data = narrowed;
    for (Json& entry : header) {
      entry["dtype"] = type;
      for (Json& offset : entry["data_offsets"]) offset = offset.get<std::size_t>() / 2;
    }
  }

  Json config = Json::parse(read_bytes(tiny() / "config.json"));
  Json header;
  std::string data;
  Scratch scratch;
};

TEST(Encoder, AgreesWithTransformersOnEveryInstructionSet) {
  const Json expected = reference();
  for (const Kernels* kernels : usable_kernels()) {
    for (const auto& [pooling, key] :
         {std::pair{Pooling::mean, "mean"}, {Pooling::first_token, "first_token"}}) {
      const Vectors found = Encoder(tiny(), *kernels).encode(reference_sequences(), pooling, 2);
      ASSERT_EQ(found.size(), expected.size());
      for (std::size_t row = 0; row < found.size(); ++row) {
        EXPECT_THAT(std::vector(found[row].begin(), found[row].end()),
                    Pointwise(FloatNear(5e-4), expected[row].at(key).get<std::vector<float>>()))
            << kernels->name << ", " << key << ", sequence " << row;
      }
    }
  }
}

TEST(Encoder, InEightBitsStaysNearTransformersWithTheSameBitsOnEveryInstructionSet) {
  const Json expected = reference();
  const auto encode = [](const Kernels& kernels) {
    return Encoder(tiny(), kernels).encode(reference_sequences(), Pooling::mean, 2);
  };
  const Vectors found = encode(fastest_kernels(Precision::eight_bits));
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t row = 0; row < found.size(); ++row) {
    EXPECT_THAT(std::vector(found[row].begin(), found[row].end()),
                Pointwise(FloatNear(0.1), expected[row].at("mean").get<std::vector<float>>()));
  }
  for (const Kernels* kernels : usable_kernels(Precision::eight_bits)) {
    EXPECT_EQ(encode(*kernels).values, found.values) << kernels->name;
  }
}

class EitherPrecision : public testing::TestWithParam<Precision> {};

INSTANTIATE_TEST_SUITE_P(Encoder, EitherPrecision,
                         testing::Values(Precision::sixteen_bits, Precision::eight_bits));

TEST_P(EitherPrecision, GivesTheSameBitsWhateverTheCompanyAndTheThreads) {
  const Encoder encoder(tiny(), fastest_kernels(GetParam()));
  Random random(1);
  std::vector<TokenSequence> sequences(60);
  std::vector<float> alone;
  std::vector<float> firsts;
  for (TokenSequence& sequence : sequences) {
    sequence.ids.resize(1 + random.below(encoder.config().max_tokens()));
    for (std::int32_t& token : sequence.ids) token = random.below(encoder.config().vocabulary_size);
    std::ranges::copy(encoder.encode({&sequence, 1}, Pooling::mean, 1).values,
                      std::back_inserter(alone));
    std::ranges::copy(encoder.encode({&sequence, 1}, Pooling::first_token, 1).values,
                      std::back_inserter(firsts));
  }
  EXPECT_EQ(encoder.encode(sequences, Pooling::first_token, 2).values, firsts);
  for (const std::size_t threads : {0, 1, 3, 100}) {
    std::size_t reported = 0;
    const Progress progress = [&](auto, std::size_t done, auto) { reported = done; };
    EXPECT_EQ(encoder.encode(sequences, Pooling::mean, threads, progress).values, alone);
    EXPECT_EQ(reported, sequences.size());
  }
  EXPECT_EQ(encoder.encode({}, Pooling::mean, 0).size(), 0);
}

TEST(Encoder, RefusesSequencesThatTheModelCannotTake) {
  const Encoder encoder(tiny());
  const auto error = [&](const TokenIds& tokens) {
    return error_of([&] { encoder.encode(std::vector{TokenSequence{tokens}}, Pooling::mean, 1); });
  };
  EXPECT_THAT(error({}), HasSubstr("takes 1 to 100 tokens at a time, not 0"));
  EXPECT_THAT(error(TokenIds(101)), HasSubstr("not 101"));
  EXPECT_THAT(error({1, 50}), HasSubstr("token 50 is not among the model's 50"));
  EXPECT_THAT(error({-1}), HasSubstr("token -1"));
}

TEST(Encoder, ReadsHalfPrecisionWeights) {
  TinyModel brain;
  brain.narrow("BF16", [](std::uint32_t bits) { return bits >> 16; });
  EXPECT_EQ(encode_with(brain.save(brain.weights())), encode_with(tiny()));

  TinyModel half;
  half.narrow("F16", [](std::uint32_t bits) {
    const std::uint32_t size = bits & 0x7FFFFFFF;
    return (bits >> 31 << 15) | (size == 0 ? 0 : (size >> 13) - ((127 - 15) << 10));
  });
  EXPECT_EQ(encode_with(half.save(half.weights())), encode_with(tiny()));

  const auto ends = bytes_of(std::array<std::uint16_t, 3>{0x0001, 0x7BFF, 0xFC00});
  std::vector<float> values(3);
  Tensor(Tensor::Type::float16, ends).read_row(0, values);
  EXPECT_THAT(values, ElementsAre(0x1p-24F, 65504.0F, -INFINITY));
}

TEST(Encoder, ReadsAModelSavedWithAHeadAndOlderNames) {
  TinyModel files;
  Json renamed{{"__metadata__", {{"format", "pt"}}},
               {"position_ids", {{"dtype", "I64"}, {"shape", {0}}, {"data_offsets", {0, 0}}}}};
  for (const auto& [name, entry] : files.header.items()) {
    const std::string older =
        name.substr(0, name.rfind('.')) + (name.ends_with("bias") ? ".beta" : ".gamma");
    renamed["bert." + (name.find("LayerNorm") == std::string::npos ? name : older)] = entry;
  }
  files.header = renamed;
  EXPECT_EQ(encode_with(files.save(files.weights())), encode_with(tiny()));
}

TEST(Encoder, SendsAnotherArchitectureToTransformersOrAServer) {
  const Json others{{"model_type", "deberta-v2"},
                    {"hidden_act", "relu"},
                    {"position_embedding_type", "alibi"},
                    {"is_decoder", true}};
  for (const auto& [key, value] : others.items()) {
    TinyModel files;
    files.config[key] = value;
    EXPECT_THAT(files.error(""),
                AllOf(HasSubstr("config.json: " + key + " is " + value.dump()),
                      HasSubstr("knn:ollama:"), HasSubstr("transformers_model.py")));
  }
}

TEST(Encoder, RefusesAConfigThatIsWrongOrAnotherModels) {
  const auto error = [](const char* key, const Json& value) {
    TinyModel files;
    files.config[key] = value;
    return files.error();
  };
  for (const Json& width : Json{0, -21, 2.5, "21", nullptr, 1ULL << 40}) {
    EXPECT_THAT(error("hidden_size", width), HasSubstr("hidden_size must be a whole number"));
  }
  EXPECT_THAT(error("num_attention_heads", 2), HasSubstr("must be a multiple"));
  EXPECT_THAT(error("layer_norm_eps", "small"), HasSubstr("layer_norm_eps must be a number"));
  EXPECT_THAT(error("intermediate_size", 65536), HasSubstr("[37, 21], but the model needs [65536"));
  EXPECT_THAT(error("num_hidden_layers", 3), HasSubstr("there is no tensor encoder.layer.2."));
}

TEST(Encoder, RefusesDamagedWeights) {
  TinyModel files;
  const std::string whole = files.weights();
  for (const std::size_t kept : {0UL, 7UL, 8UL, 100UL, whole.size() / 2, whole.size() - 1}) {
    EXPECT_THAT(files.error(whole.substr(0, kept)),
                HasSubstr("model.safetensors: the weights are damaged: it ends before"));
  }
  for (const std::uint64_t size : {1UL << 40, UINT64_MAX, UINT64_MAX - 7}) {
    EXPECT_THAT(files.error(bytes_of(size) + whole.substr(8)), HasSubstr("claims a header of"));
  }
  for (const std::string& header : {std::string("[]"), std::string(100'000, '[')}) {
    EXPECT_THAT(files.error(bytes_of(header.size()) + header), HasSubstr("not a JSON object"));
  }
  EXPECT_THAT(files.error("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("lfs pull"));
}

TEST_P(EitherPrecision, RefusesANaNInAnyTensor) {
  const TinyModel files;
  for (const Json& entry : files.header) {
    TinyModel spoilt;
    spoilt.data.replace(entry["data_offsets"][0].get<std::size_t>(), 4, bytes_of(NAN));
    const std::vector<TokenSequence> first_token{TokenSequence{{0}}};
    const Encoder encoder(spoilt.save(spoilt.weights()), fastest_kernels(GetParam()));
    EXPECT_THAT(error_of([&] { encoder.encode(first_token, Pooling::mean, 1); }),
                HasSubstr("not finite"));
  }
}

TEST(Encoder, RefusesAHeaderThatMisplacesATensor) {
  const auto error = [](const char* key, const Json& value) {
    TinyModel files;
    files.header["embeddings.word_embeddings.weight"][key] = value;
    return files.error();
  };
  EXPECT_THAT(error("data_offsets", {0, UINT64_MAX}), HasSubstr("it ends before"));
  EXPECT_THAT(error("data_offsets", {8, 4}), HasSubstr("no proper shape and place"));
  EXPECT_THAT(error("data_offsets", {-4, 4}), HasSubstr("no proper shape and place"));
  EXPECT_THAT(error("data_offsets", {0, 8}), HasSubstr("does not match its shape"));
  EXPECT_THAT(error("data_offsets", {0, 20'000}), HasSubstr("overlap"));
  EXPECT_THAT(error("shape", {1UL << 63, 1UL << 63}), HasSubstr("but the model needs [50, 21]"));
  EXPECT_THAT(error("dtype", "I8"), HasSubstr("F32, F16 or BF16"));
}

}  // namespace
}  // namespace assay
