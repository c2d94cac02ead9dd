#include "classifiers/spec.h"

#include <gmock/gmock.h>

#include "classifiers/registry.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST(Spec, SplitsAtTheFirstColon) {
  const Spec spec = parse_spec("ollama:llama3.2:3b,temperature=0.7,name=warm");
  EXPECT_EQ(spec.kind, "ollama");
  EXPECT_EQ(spec.target, "llama3.2:3b");
  EXPECT_EQ(spec.name, "warm");
  EXPECT_THAT(spec.settings, ElementsAre(Pair("temperature", "0.7")));
}

TEST(Spec, AColonInASettingStartsNoTarget) {
  const Spec spec = parse_spec("knn,model=a:b");
  EXPECT_EQ(spec.target, "");
  EXPECT_EQ(spec.text("model"), "a:b");
}

TEST(Spec, SpacesAfterTheKindDoNoHarm) {
  EXPECT_EQ(to_string(parse_spec("knn : lexical , k = 3")), "knn:lexical,k=3");
}

TEST(Spec, TakesACommandWhole) {
  EXPECT_EQ(parse_spec("exec:cut -d, -f1,name=x").target, "cut -d, -f1,name=x");
}

TEST(Spec, RefusesWhatItCannotRead) {
  const auto error = [](const char* text) {
    return error_of([&] { built_in_classifiers().make(parse_spec(text), {}); });
  };
  EXPECT_THAT(error("majorty"), HasSubstr("did you mean \"majority\"?"));
  EXPECT_THAT(error("majority,nmae=x"), HasSubstr("did you mean \"name\"?"));
  EXPECT_THAT(error("majority,oops"), HasSubstr("\"oops\" is not a setting"));
  EXPECT_THAT(error("cascade:cascade :majority"), HasSubstr("a stage is itself a cascade"));
  EXPECT_THAT(error_of([] { parse_spec("knn,k=1.5").integer("k", 1, 9); }), HasSubstr("whole"));
}

}  // namespace
}  // namespace assay
