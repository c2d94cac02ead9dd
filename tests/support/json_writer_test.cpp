#include "support/json/json_writer.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "support/random.h"
#include "support/text/text.h"

namespace assay {
namespace {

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

TEST(PrettyJson, WritesAnyTextAsTheLibraryDoes) {
  const std::vector<std::string_view> pieces =
      split("a|\n|\"|\\|\t|\x01|\x7f|é|✓|\xff|\xe2\x9c", '|');
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (std::size_t left = random.below(8); left > 0; --left)
      text += pieces[random.below(pieces.size())];
    ASSERT_EQ(pretty_json(text), dump_json(text) + '\n') << round;
  }
}

}  // namespace
}  // namespace assay
