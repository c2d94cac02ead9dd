#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <string>

#include "tests/kit/program.h"

namespace assay {
namespace {

class Hybrid : public testing::Test {
 protected:
  void SetUp() override {
    assay.write("task.toml", "labels = ['billing', 'bug', 'login']\nrules = 'rules.toml'");
    assay.write("rules.toml",
                "[[rule]]\nlabel = 'billing'\npattern = 'refund'\nexplanation = 'money back'\n"
                "[[rule]]\nlabel = 'bug'\npattern = 'crash'\nexplanation = 'it fell over'\n");
    std::string cases = "text,label\n";
    for (const std::string word : {"one", "two", "three", "four", "five", "six"}) {
      cases += "invoice charge " + word + ",billing\n" + word + " window freezes,bug\n";
      cases += "password " + word + " locked,login\n";
    }
    assay.write("train.csv", cases);
  }

  Json verdict_on(const std::string& text, const std::string& spec = "hybrid:lexical") {
    assay.write("text.txt", text);
    return assay.json({"classify", "text.txt", "--task=task.toml", "--train=train.csv", "-c",
                       spec})["verdicts"][0];
  }

  Program assay;
};

TEST_F(Hybrid, TheCasesSettleATieOfRules) {
  EXPECT_EQ(verdict_on("refund\ncrash\nwindow freezes", "regex")["label"], "billing");
  const Json verdict = verdict_on("refund\ncrash\nwindow freezes");
  EXPECT_EQ(verdict["label"], "bug");
  EXPECT_EQ(verdict["explanation"], "it fell over");
  EXPECT_EQ(verdict["citations"], Json::array({"crash"}));
}

TEST_F(Hybrid, IsSurerWhereTheyAgree) {
  const double of_the_rule = 0.75;
  EXPECT_GT(verdict_on("refund the invoice charge")["confidence"], of_the_rule);
  EXPECT_LT(verdict_on("refund, my password is locked")["confidence"], of_the_rule);
}

TEST_F(Hybrid, IsKnnWhereNoRuleHolds) {
  const Json verdict = verdict_on("my password is locked");
  EXPECT_EQ(verdict["label"], "login");
  EXPECT_EQ(verdict, verdict_on("my password is locked", "knn:lexical"));
}

TEST_F(Hybrid, IsTheDefaultWhereThereAreRulesAndCases) {
  assay.write("text.txt", "refund");
  EXPECT_EQ(assay.json({"classify", "text.txt", "--task=task.toml"})["classifier"], "regex");
  EXPECT_EQ(
      assay.json({"classify", "text.txt", "--task=task.toml", "--train=train.csv"})["classifier"],
      "hybrid:lexical");
}

}  // namespace
}  // namespace assay
