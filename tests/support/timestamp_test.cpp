#include "support/text/timestamp.h"

#include <gtest/gtest.h>

namespace assay {
namespace {

TEST(Timestamp, ReadsOneMomentInEverySpelling) {
  for (const char* text :
       {"2024-02-29T13:04:05Z", "2024-02-29 13:04:05", "20240229T130405Z", "29.02.2024 13:04:05",
        "2024-02-29T18:34:05+05:30", "2024-02-29 08:04:05.000 -0500", "2024/2/29 1:04:05 PM",
        "2024-02-29 13:04:05 UTC", "29-Feb-2024 13:04:05", "February 29, 2024, 1:04:05 pm"}) {
    EXPECT_EQ(parse_timestamp(text), 1709211845) << text;  // date -ud '2024-02-29 13:04:05' +%s
  }
  EXPECT_EQ(parse_timestamp("1969-12-31T23:59:59,5"), -0.5);
}

TEST(Timestamp, DoesNotGuessWhetherTheDayComesFirst) {
  EXPECT_EQ(parse_timestamp("02/01/1970"), std::nullopt);
  EXPECT_EQ(parse_timestamp("02/01/1970", DateOrder::day_first), 86400);
  EXPECT_EQ(parse_timestamp("02/01/1970", DateOrder::month_first), 31 * 86400);
}

TEST(Timestamp, RefusesWhatIsNoTime) {
  for (const char* text : {"", "2023-02-29", "2024-13-01", "2024-01-01T25:00", "2024-01-01 noon",
                           "2024-01-01T10:00 CET", "2024-01"}) {
    EXPECT_EQ(parse_timestamp(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace assay
