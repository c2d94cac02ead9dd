#include "corpus/splits.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "support/random.h"

namespace assay {
namespace {

Cases pointers_to(const std::vector<Case>& cases) {
  Cases pointers;
  for (const Case& item : cases) pointers.push_back(&item);
  return pointers;
}

TEST(Folds, KeepGroupsAndCopiesTogetherInAnyOrderOfRows) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    std::vector<Case> cases(1 + random.below(60));
    for (std::size_t at = 0; at < cases.size(); ++at) {
      cases[at] = {.id = std::to_string(at),
                   .text = std::to_string(random.below(200)),
                   .label = std::to_string(random.below(4)),
                   .group = random.below(2) == 0 ? "" : std::to_string(random.below(15))};
    }
    Cases order = pointers_to(cases);
    const auto original_of = [&](const Case* item) {
      return &*std::ranges::find(cases, item->text, &Case::text);
    };
    const std::vector<Cases> folds = stratified_folds(order, 5, seed, original_of);
    std::map<std::string, const Cases*> fold_of;
    std::size_t placed = 0;
    for (const Cases& fold : folds) {
      EXPECT_FALSE(fold.empty());
      placed += fold.size();
      for (const Case* item : fold) {
        EXPECT_EQ(fold_of.emplace("text " + item->text, &fold).first->second, &fold);
        if (item->group.empty()) continue;
        EXPECT_EQ(fold_of.emplace("group " + item->group, &fold).first->second, &fold);
      }
    }
    EXPECT_EQ(placed, cases.size());
    random.shuffle(order);
    EXPECT_EQ(stratified_folds(order, 5, seed, original_of), folds);
  }
}

std::vector<Case> lopsided() {
  std::vector<Case> cases;
  cases.reserve(105);
  for (int at = 0; at < 105; ++at) {
    cases.push_back(
        {.id = std::to_string(at), .text = std::to_string(at), .label = at < 5 ? "rare" : "usual"});
  }
  return cases;
}

TEST(Folds, GiveEachItsShareOfARareLabel) {
  const std::vector<Case> cases = lopsided();
  for (const Cases& fold : stratified_folds(pointers_to(cases), 5, 0)) {
    EXPECT_EQ(fold.size(), 21);
    EXPECT_EQ(std::ranges::count(fold, "rare", &Case::label), 1);
  }
}

TEST(Sample, KeepsARareLabel) {
  const std::vector<Case> cases = lopsided();
  EXPECT_EQ(std::ranges::count(stratified_sample(pointers_to(cases), 4, 0), "rare", &Case::label),
            1);
  EXPECT_EQ(std::ranges::count(stratified_sample(pointers_to(cases), 63, 0), "rare", &Case::label),
            3);
}

}  // namespace
}  // namespace assay
