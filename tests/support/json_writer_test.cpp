#include "support/json/json_writer.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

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

}  // namespace
}  // namespace assay
