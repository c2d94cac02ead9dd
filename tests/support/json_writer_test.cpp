#include "support/json/json_writer.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <array>

#include "support/random.h"

namespace assay {
namespace {

TEST(PrettyJson, WritesEveryStringAsTheLibraryDoes) {
  const std::array<std::string, 4> wide{"é", "日", "😀", "\xFF"};
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Random random(seed, 0);
    std::string text;
    for (std::size_t left = random.below(12); left > 0; --left) {
      const std::size_t choice = random.below(128 + wide.size());
      text += choice < 128 ? std::string(1, static_cast<char>(choice)) : wide[choice - 128];
    }
    ASSERT_EQ(pretty_json(text), dump_json(text) + "\n");
  }
}

TEST(PrettyJson, IsTheSameInPiecesAndWithItemsWrittenBefore) {
  const Json item{{"text", std::string(100'000, '"')}, {"list", {1, 2}}};
  const Json whole{{"items", Json::array_t(5, item)}};
  std::string joined;
  std::size_t pieces = 0;
  write_pretty_json({{"items", Json::array_t(5, prewritten_json(item, 2))}},
                    [&](std::string_view piece) {
                      joined += piece;
                      ++pieces;
                    });
  EXPECT_GT(pieces, 1);
  EXPECT_TRUE(joined == pretty_json(whole));
  EXPECT_TRUE(Json::parse(joined) == whole);
}

}  // namespace
}  // namespace assay
