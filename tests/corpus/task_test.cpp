#include "corpus/task.h"

#include <gmock/gmock.h>

#include "tests/kit/scratch.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;

TEST(Task, CiFailuresAbstainsToUnknownUnderAHalf) {
  const Task task = load_task("ci-failures");
  EXPECT_EQ(task.labels.size(), 9);
  EXPECT_EQ(task.abstain, "unknown");
  EXPECT_EQ(task.min_confidence, 0.5);
}

TEST(Task, IsBuiltInOnlyWhenEveryLabelBelongsToIt) {
  EXPECT_EQ(task_for_labels(Names{"Flaky", "real"}).name, "flaky-or-real");
  EXPECT_THAT(task_for_labels(Names{"real", "fake"}).label_names(), ElementsAre("fake", "real"));
}

TEST(Task, TakesLabelsAsAListOrATable) {
  const Scratch scratch;
  for (const char* labels : {"labels = ['b', 1]", "[labels]\nb = 'bee'\n1 = 'one'",
                             "[[labels]]\nname = 'b'\n[[labels]]\nname = '1'"}) {
    EXPECT_THAT(load_task(scratch.write("t.toml", labels)).label_names(), ElementsAre("b", "1"));
  }
}

TEST(Task, NamesTheLineOfEachMistake) {
  const Scratch scratch;
  const auto error = [&](const std::string& line) {
    return error_of([&] { load_task(scratch.write("t.toml", "labels = ['a']\n" + line)); });
  };
  EXPECT_THAT(error("abstian = 'a'"),
              HasSubstr("t.toml:2: unknown key \"abstian\"\ndid you mean \"abstain\"?"));
  EXPECT_THAT(error("abstain = 'z'"), HasSubstr("t.toml:2: \"abstain\" must be one of"));
  EXPECT_THAT(error("min_confidence = 50"), HasSubstr("t.toml:2: \"min_confidence\" must be"));
  EXPECT_THAT(error("name = "), HasSubstr("t.toml:2: not valid TOML"));
}

TEST(Task, RefusesTomlNestedPastTheLimit) {
  const Scratch scratch;
  std::string dotted = "a";
  for (int part = 0; part < 100'000; ++part) dotted += ".a";
  for (const std::string& text : {"a = " + std::string(201, '[') + std::string(201, ']'),
                                  "a = " + std::string(100'000, '['), dotted + " = 1"}) {
    EXPECT_THAT(error_of([&] { load_task(scratch.write("t.toml", text)); }),
                HasSubstr("t.toml:1: TOML is nested more than 200 deep"));
  }
}

}  // namespace
}  // namespace assay
