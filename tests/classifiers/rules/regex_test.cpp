#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "classifiers/registry.h"
#include "classifiers/rules/rule_set.h"
#include "corpus/formats/read_corpus.h"
#include "corpus/logs/excerpt.h"
#include "support/random.h"
#include "support/text/text.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Verdict ask(Classifier& classifier, std::string_view text) {
  const Query query{"id", text};
  Verdict answer;
  classifier.classify({&query, 1},
                      [&](std::size_t, Verdict verdict) { answer = std::move(verdict); });
  return answer;
}

std::unique_ptr<Classifier> make(const std::string& spec, const Context& context) {
  return built_in_classifiers().make(parse_spec(spec), context);
}

std::string rule(const std::string& label, const std::string& rest) {
  return "[[rule]]\nlabel = '" + label + "'\n" + rest + "\n";
}

class OwnRules : public testing::Test {
 protected:
  std::unique_ptr<Classifier> load(const std::string& rules) {
    return make("regex:" + scratch.write("rules.toml", rules).string(), context);
  }
  std::string refusal(const std::string& rules) {
    return error_of([&] { load(rules); });
  }

  Scratch scratch;
  Context context{.task = {.name = "tickets", .labels = {{"Billing"}, {"bug"}}}};
};

TEST_F(OwnRules, CiteTheMatchingLineAndSpellTheLabelAsTheTaskDoes) {
  const auto rules = load(rule("billing", "pattern = 'refund'\nexplanation = 'money back'"));
  const Verdict verdict = ask(*rules, "Hello,\r\n  I want a REFUND.\r\nThanks");
  EXPECT_EQ(verdict.label, "Billing");
  EXPECT_THAT(verdict.citations, ElementsAre("I want a REFUND."));
  EXPECT_EQ(verdict.explanation, "money back");
}

TEST_F(OwnRules, AbstainWhenNoneMatch) {
  const Verdict verdict = ask(*load(rule("bug", "pattern = 'crash'")), "hello");
  EXPECT_FALSE(verdict.label || verdict.confidence || verdict.error);
}

TEST_F(OwnRules, AreLessSureWhenTheyDisagree) {
  const auto rules =
      load(rule("bug", "pattern = 'crash'\nweight = 2") + rule("billing", "pattern = 'refund'"));
  EXPECT_DOUBLE_EQ(*ask(*rules, "crash").confidence, 0.8);
  EXPECT_DOUBLE_EQ(*ask(*rules, "crash\ncrash\ncrash").confidence, 0.8);
  const Verdict both = ask(*rules, "crash, so refund");
  EXPECT_EQ(both.label, "bug");
  EXPECT_DOUBLE_EQ(*both.confidence, 8.0 / 11);
  EXPECT_THAT(both.explanation, HasSubstr("but for Billing"));
}

TEST_F(OwnRules, MatchAnyScriptInAnyLetterCaseAndPatternsWithNoWordInThem) {
  const auto rules = load(rule("bug", R"(pattern = ['Ошибка', 'défaut', '^\d+$', '(?-i)NaN'])"));
  for (const char* text : {"ОШИБКА!", "un DÉFAUT", "a\n404", "NaN"}) {
    EXPECT_EQ(ask(*rules, text).label, "bug") << text;
  }
  EXPECT_FALSE(ask(*rules, "banana 404").label);
}

TEST_F(OwnRules, HeedTheirConditions) {
  const auto rules =
      load(rule("bug", "pattern = 'crash'\nunless = 'car'\nwith = 'app'\nwithout = 'solved'"));
  EXPECT_THAT(ask(*rules, "my app\na crash").citations, ElementsAre("a crash", "my app"));
  for (const char* text : {"a crash", "my app\ncar crash", "app crash\nsolved"}) {
    EXPECT_FALSE(ask(*rules, text).label) << text;
  }
}

TEST_F(OwnRules, OverrideOthersOnTheSameLineOnly) {
  const auto rules = load(rule("bug", "pattern = 'failed'\nweight = 5") +
                          rule("billing", "pattern = 'payment'\noverrides = 'bug'"));
  EXPECT_EQ(ask(*rules, "payment failed").label, "Billing");
  EXPECT_EQ(ask(*rules, "payment\nfailed").label, "bug");
}

TEST_F(OwnRules, AreDiscountedAsFarAsTheDiscountReaches) {
  const auto rules = load(rule("bug", "pattern = 'crash'") + rule("billing", "pattern = 'refund'") +
                          "[[discount]]\npattern = 'never mind'\nbefore = 1\nlabels = 'bug'");
  EXPECT_FALSE(ask(*rules, "crash\nnever mind").label);
  EXPECT_EQ(ask(*rules, "crash\n\nnever mind").label, "bug");
  EXPECT_EQ(ask(*rules, "refund\nnever mind").label, "Billing");
}

TEST_F(OwnRules, AreDiscountedAwayFromWhatTheyBelongTo) {
  const auto rules = load(rule("bug", "pattern = 'crash'") +
                          "[[discount]]\naway_from = 'FAIL'\nreach = 2\nfence = 'PASS'");
  for (const char* text : {"crash\n.\nFAIL\n.\n.", "FAIL\n.\ncrash\n.\n.\n.", "crash\n."})
    EXPECT_EQ(ask(*rules, text).label, "bug") << text;
  for (const char* text : {"crash\n.\n.\nFAIL", "crash\nPASS\nFAIL", "FAIL\nPASS\ncrash\n.\n.\n."})
    EXPECT_FALSE(ask(*rules, text).label) << text;
}

TEST_F(OwnRules, TakeTheirConfidenceFromTheirCalibration) {
  const auto rules = load(
      "calibration = [{score = 1, confidence = 0.6}, {score = 3, confidence = 0.8}]\n" +
      rule("bug", "pattern = 'crash'\nweight = 2") + rule("bug", "pattern = 'dump'\nweight = 9"));
  EXPECT_DOUBLE_EQ(*ask(*rules, "crash").confidence, 0.7);
  EXPECT_DOUBLE_EQ(*ask(*rules, "dump").confidence, 0.8);
  EXPECT_THAT(refusal("calibration = [{score = 1, confidence = 1.5}]"),
              HasSubstr("rules.toml:1: "));
}

TEST_F(OwnRules, CanIncludeBuiltInOnesForSomeOfTheirLabels) {
  const auto rules = load("include = 'ci-failures'\n[relabel]\ngenuine_bug = 'bug'");
  EXPECT_EQ(ask(*rules, "AssertionError: 1 != 2").label, "bug");
  EXPECT_FALSE(ask(*rules, "Unable to locate package a").label);
  EXPECT_THAT(refusal("include = 'ci-failures'\n[relabel]\ngenuine_bug = 'bugs'"),
              HasSubstr("rules.toml:3: \"bugs\" is not a label"));
}

TEST_F(OwnRules, ChangeIdentityWithAFileThatTheyInclude) {
  scratch.write("more.toml", rule("bug", "pattern = 'crash'"));
  const Identity before = load("include = 'more.toml'")->identity();
  scratch.write("more.toml", rule("bug", "pattern = 'hang'"));
  EXPECT_NE(load("include = 'more.toml'")->identity(), before);
}

TEST_F(OwnRules, CanExtendTheBuiltInOnes) {
  context.task = load_task("ci-failures");
  const auto rules = load("include = 'ci-failures'\n" + rule("infra_flake", "pattern = 'farm'"));
  EXPECT_EQ(ask(*rules, "the farm is busy").label, "infra_flake");
  EXPECT_EQ(ask(*rules, "ENOSPC").label, "resource_exhaustion");
}

TEST_F(OwnRules, AreRefusedWithTheFileAndLine) {
  const std::map<std::string, std::string> faults{
      {rule("bug", "pattern = ['a',\n'(?=b)']"), "rules.toml:4: not a valid pattern"},
      {rule("bugs", "pattern = 'a'"), "rules.toml:2: \"bugs\" is not a label"},
      {rule("bug", "pattern = 'a'\nwieght = 2"), "rules.toml:4: unknown key \"wieght\""},
      {rule("bug", "pattern = 'a'\nweight = 0"), "rules.toml:4: \"weight\" must be above 0"},
      {"[[discount]]\npattern = 'a'\nbefore = 101",
       "rules.toml:3: \"before\" must be between 0 and 100\n"},
      {rule("bug", "pattern = ''"), "rules.toml:3: an empty pattern"},
      {rule("bug", ""), "rules.toml:1: \"pattern\" is missing"},
      {"include = 'rules.toml'", "rules.toml:1: \"rules.toml\" is included twice"},
      {"include = 'none.toml'", "rules.toml:1: there is no file"},
      {"", "rules.toml: there are no rules"}};
  for (const auto& [rules, message] : faults) EXPECT_THAT(refusal(rules), HasSubstr(message));
  EXPECT_THAT(error_of([&] { make("regex", context); }),
              AllOf(HasSubstr("has no rules"), HasSubstr("regex:rules.toml")));
}

// The manual's account of rules whose patterns are plain words, with every line tried in turn.
struct PlainRules {
  const RuleFile& file;
  std::vector<std::string_view> lines;

  static bool has(std::string_view line, const Patterns& words) {
    return std::ranges::any_of(
        words, [&](const Pattern& word) { return line.find(word.text) != std::string_view::npos; });
  }

  bool holds(const Rule& rule, std::string_view line) const {
    const auto anywhere = [&](const Patterns& words) {
      return std::ranges::any_of(lines, [&](std::string_view any) { return has(any, words); });
    };
    return has(line, rule.patterns) && !has(line, rule.unless) && !anywhere(rule.without) &&
           (rule.with.empty() || anywhere(rule.with));
  }

  double weight(const Rule& rule, std::size_t at) const {
    const auto overrides = [&](const Rule& other) {
      return std::ranges::count(other.overrides, rule.label) > 0 && holds(other, lines[at]);
    };
    if (!holds(rule, lines[at]) || std::ranges::any_of(file.rules, overrides)) return 0;
    double factor = 1;
    for (const Discount& discount : file.discounts) {
      for (std::size_t below = at; below < lines.size() && below <= at + discount.before; ++below) {
        if (has(lines[below], discount.patterns) && !has(lines[below], discount.unless)) {
          factor = std::min(factor, discount.factor);
        }
      }
    }
    return rule.weight * factor;
  }
};

TEST(RuleSet, FindsWhatTryingEveryRuleOnEveryLineFinds) {
  Random random(2);
  const auto word = [&] { return std::string(2 + random.below(2), "abcdef"[random.below(6)]); };
  const auto maybe = [&] { return random.below(4) == 0 ? Patterns{{word()}} : Patterns{}; };
  for (int round = 0; round < 200; ++round) {
    RuleFile file;
    for (int index = 0; index < 5; ++index) {
      file.rules.push_back({.label = std::to_string(index),
                            .weight = 1.0 + index,
                            .patterns = {{word()}, {word()}},
                            .unless = maybe(),
                            .with = maybe(),
                            .without = maybe(),
                            .overrides = {std::to_string(random.below(15))}});
    }
    for (const double factor : {0.5, 0.0}) {
      file.discounts.push_back({{{word()}}, maybe(), factor, random.below(3)});
    }
    std::string text;
    for (int count = 0; count < 14; ++count) text += word() + " \n"[random.below(2)];

    const PlainRules plain{file, split(text, '\n')};
    std::map<std::string, std::pair<double, const char*>> expected;
    for (const Rule& rule : file.rules) {
      for (std::size_t at = 0; at < plain.lines.size(); ++at) {
        const double weight = plain.weight(rule, at);
        if (weight > 0 && weight >= expected[rule.label].first) {
          expected[rule.label] = {weight, plain.lines[at].data()};
        }
      }
    }
    const RuleSet rules(file);
    std::map<std::string, std::pair<double, const char*>> found;
    for (const RuleMatch& match : rules.match(text)) {
      found[match.rule->label] = {match.weight, match.line.data()};
    }
    ASSERT_EQ(found, expected) << text;
  }
}

// Each sample is "=== LABEL: WHAT IT SHOWS" and then a log.
TEST(BuiltInRules, LabelEachKindOfFailure) {
  const Context context{.task = load_task("ci-failures")};
  const auto rules = make("regex", context);
  const std::string file = read_bytes(source_path("tests/classifiers/rules/samples.txt"));
  std::map<std::string, std::string> logs;
  std::string title;
  for (const std::string_view line : split(file, '\n')) {
    if (line.starts_with("=== ")) {
      title = line.substr(4);
    } else if (!title.empty()) {
      logs[title].append(line).push_back('\n');
    }
  }
  ASSERT_GT(logs.size(), 50);
  for (const auto& [heading, log] : logs) {
    const Verdict verdict = ask(*rules, excerpt_log(log, {}));
    const bool answers = verdict.confidence.value_or(0) >= context.task.min_confidence;
    EXPECT_EQ(answers ? *verdict.label : "unknown", heading.substr(0, heading.find(':')))
        << heading << ": " << verdict.explanation;
  }
}

TEST(BuiltInRules, AreUnsureOfABareExceptionAndAllowARerun) {
  for (const auto& [task, label] :
       {std::pair("ci-failures", "genuine_bug"), {"flaky-or-real", "real"}}) {
    const Context context{.task = load_task(task)};
    const Verdict verdict = ask(*make("regex", context), "java.lang.NullPointerException: name");
    EXPECT_EQ(verdict.label, label);
    EXPECT_LT(verdict.confidence, 0.8);
    EXPECT_THAT(context.task.find_label(label)->mitigation, HasSubstr("one rerun tells"));
  }
}

TEST(BuiltInRules, ServeFlakyOrRealToo) {
  const Context context{.task = load_task("flaky-or-real")};
  const auto rules = make("regex", context);
  EXPECT_EQ(ask(*rules, "read: connection reset by peer").label, "flaky");
  EXPECT_EQ(ask(*rules, "AssertionError: 1 != 2").label, "real");
  EXPECT_FALSE(ask(*rules, "The operation was canceled.").label);
}

TEST(BuiltInRules, NameACauseForFlakyJobsAndNotForRealOnes) {
  const auto folder = shared_data("veloren");
  if (!folder) GTEST_SKIP() << "../shared/data/veloren is absent";
  const Context context{.task = load_task("ci-failures")};
  const auto rules = make("regex", context);
  std::map<std::string, double> logs;
  std::map<std::string, double> named;
  const Corpus corpus = read_corpus(*folder / "cases.jsonl", {});
  for (const Case& item : corpus.cases) {
    const Verdict verdict = ask(*rules, excerpt_log_file(item.file, {}));
    ++logs[item.label];
    if (verdict.confidence >= 0.5 && verdict.label != "genuine_bug" && verdict.label != "unknown") {
      ++named[item.label];
    }
  }
  EXPECT_GE(named["flaky"] / logs["flaky"], 0.75);
  EXPECT_LE(named["real"] / logs["real"], 0.05);
}

}  // namespace
}  // namespace assay
