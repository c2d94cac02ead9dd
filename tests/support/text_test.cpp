#include "support/text/text.h"

#include <gtest/gtest.h>

#include "support/hash.h"

namespace assay {
namespace {

TEST(Text, FoldsCaseBeyondAscii) {
  EXPECT_EQ(fold_case("STRASSE"), fold_case("Straße"));
  EXPECT_EQ(fold_case("E\xCC\x81"), "é");
}

TEST(Text, SqueezesEveryKindOfSpace) {
  EXPECT_EQ(squeeze_space(" a \t\r\n b\xC2\xA0 c "), "a b c");
  EXPECT_EQ(squeeze_space(" \n"), "");
}

TEST(Text, NeverCutsACharacterInTwo) { EXPECT_EQ(utf8_prefix("a日本", 5), "a日"); }

TEST(Text, ReadsOnlyWholeFiniteNumbers) {
  EXPECT_EQ(parse_number(" +1e-2 "), 0.01);
  for (const char* text : {"", "1x", "nan", "inf", "1e999"}) EXPECT_FALSE(parse_number(text));
}

TEST(Text, SuggestsANearWordOrListsAll) {
  const std::vector<std::string> known{"folds", "repeats"};
  EXPECT_EQ(suggest("repaets", known), "did you mean \"repeats\"?");
  EXPECT_EQ(suggest("colour", known), "choose from: folds, repeats");
}

TEST(Hash, EqualsThePublishedSha256Vector) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_NE(Sha256().add_field("ab").add_field("c").finish(),
            Sha256().add_field("a").add_field("bc").finish());
}

TEST(Hash, MixesAsSplitMix64Does) { EXPECT_EQ(mix(0), 0xE220A8397B1DCDAF); }

}  // namespace
}  // namespace assay
