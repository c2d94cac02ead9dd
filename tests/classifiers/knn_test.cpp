#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "classifiers/knn/features.h"
#include "classifiers/knn/local_fit.h"
#include "classifiers/knn/model.h"
#include "classifiers/label_texts.h"
#include "classifiers/registry.h"
#include "support/random.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

using testing::HasSubstr;
using Cases = std::vector<Case>;

struct Answers {
  std::vector<Verdict> verdicts;
  Identity findings;
  double accuracy = 0;
  double mean_confidence = 0;
};

Answers ask(const Cases& training, const Cases& asked, const Context& context = {},
            const char* spec = "knn:lexical") {
  std::vector<Example> examples;
  for (const Case& one : training) {
    examples.push_back({{one.id, one.text, &one.features}, one.label, one.group});
  }
  std::vector<Query> queries;
  for (const Case& one : asked) queries.push_back({one.id, one.text, &one.features});
  const auto knn = built_in_classifiers().make(parse_spec(spec), context);
  knn->train(examples);
  Answers answers{std::vector<Verdict>(asked.size()), knn->findings()};
  knn->classify(queries, [&](std::size_t at, const Verdict& got) { answers.verdicts[at] = got; });
  const auto count = static_cast<double>(asked.size());
  for (std::size_t at = 0; at < asked.size(); ++at) {
    answers.accuracy += answers.verdicts[at].label == asked[at].label ? 1 / count : 0;
    answers.mean_confidence += answers.verdicts[at].confidence.value_or(0) / count;
  }
  return answers;
}

Case labelled(const std::string& text, const std::string& label) {
  return {.id = text, .text = text, .label = label};
}

std::string word(std::uint64_t number) {
  Random random(number);
  std::string letters;
  while (letters.size() < 6) letters += static_cast<char>('a' + random.below(26));
  return letters + " ";
}

// Three words of the label's own and three of anyone's. A share `noise` of the labels is redrawn.
Cases topics(std::size_t count, std::size_t labels, std::uint64_t seed, double noise = 0) {
  Random random(seed);
  Cases cases;
  for (std::size_t at = 0; at < count; ++at) {
    std::string text;
    for (int pair = 0; pair < 3; ++pair) {
      text += word(100 + at % labels * 4 + random.below(4));
      text += word(random.below(40));
    }
    const std::size_t label = random.uniform() < noise ? random.below(labels) : at % labels;
    cases.push_back(labelled(text, "topic" + std::to_string(label)));
  }
  return cases;
}

Cases tickets() {
  return {labelled("my card was declined", "card"),      labelled("the card is lost", "card"),
          labelled("new card has not come", "card"),     labelled("someone stole my card", "card"),
          labelled("card expired last week", "card"),    labelled("freeze my card now", "card"),
          labelled("I forgot my password", "login"),     labelled("password reset fails", "login"),
          labelled("wrong password again", "login"),     labelled("change the password", "login"),
          labelled("password is not accepted", "login"), labelled("password too short", "login")};
}

TEST(Knn, LearnsFromADozenCasesAndShowsItsEvidence) {
  const Verdict verdict = ask(tickets(), {labelled("reset my password", "")}).verdicts[0];
  EXPECT_EQ(verdict.label, "login");
  EXPECT_GT(verdict.confidence, 0.75);
  ASSERT_EQ(verdict.probabilities.size(), 2);
  EXPECT_NEAR(verdict.probabilities[0].second + verdict.probabilities[1].second, 1, 1e-12);
  ASSERT_EQ(verdict.neighbours.size(), 5);
  EXPECT_EQ(verdict.neighbours[0].id, "password reset fails");
  EXPECT_THAT(verdict.explanation, HasSubstr("password reset fails (login, similarity 0."));
}

TEST(Knn, IsUnsureOfATextFarFromAllTrainingCases) {
  const Cases strange{labelled("Ελληνικά", ""), labelled("", ""),
                      labelled("quantum chromodynamics predicts asymptotic freedom", "")};
  for (const Verdict& verdict : ask(topics(200, 5, 1), strange).verdicts) {
    EXPECT_LT(verdict.confidence, 0.3);
  }
}

TEST(Knn, ConfidenceMatchesAccuracyWhenLabelsAreNoisy) {
  const Answers answers = ask(topics(1200, 4, 1, 0.4), topics(1500, 4, 2, 0.4));
  EXPECT_NEAR(answers.accuracy, 0.7, 0.04);  // 0.6 + 0.4 / 4 is the best that can be done.
  EXPECT_NEAR(answers.mean_confidence, 0.7, 0.04);
}

TEST(Knn, CopiesInAGroupDoNotVouchForEachOther) {
  Cases copies;
  Random random(3);
  for (std::uint64_t group = 0; group < 150; ++group) {
    Case one = labelled(word(group) + word(group + 500), random.below(2) == 0 ? "a" : "b");
    one.group = std::to_string(group);
    copies.insert(copies.end(), 4, one);
  }
  const auto loss = [&] { return std::stod(ask(copies, {}).findings.at("held_out_log_loss")); };
  EXPECT_GT(loss(), 0.6);  // A coin's is 0.69.
  for (Case& one : copies) one.group.clear();
  EXPECT_LT(loss(), 0.1);
}

TEST(Knn, CopesWithHundredsOfLabels) {
  const Answers answers = ask(topics(1500, 300, 1), topics(300, 300, 2));
  EXPECT_GT(answers.accuracy, 0.95);
  EXPECT_EQ(answers.verdicts[0].probabilities.size(), 16);
}

TEST(Knn, VotesAndSaysSoWhenNothingCanBeHeldOut) {
  Cases one_group = topics(40, 4, 1);
  for (Case& one : one_group) one.group = "all";
  const Cases one_a_label = topics(30, 30, 1);
  for (const Cases& training : {one_group, one_a_label}) {
    std::string notice;
    const Answers answers =
        ask(training, training, {.notify = [&](const std::string& text) { notice = text; }});
    EXPECT_NEAR(answers.accuracy, 1, 1e-9);
    EXPECT_THAT(notice, HasSubstr("not calibrated"));
  }
}

TEST(Knn, CopesWithOneLabelOneCaseAndBlankTexts) {
  EXPECT_NEAR(ask(topics(12, 1, 1), topics(4, 1, 2)).accuracy, 1, 1e-9);
  EXPECT_EQ(ask({labelled("", "only")}, {labelled("text", "only")}).verdicts[0].confidence, 0);
  const Cases blanks{labelled("", "a"), labelled("", "b"), labelled("", "a"), labelled("", "b")};
  EXPECT_NEAR(ask(blanks, blanks).mean_confidence, 0.5, 0.1);
}

TEST(Knn, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Cases training = topics(400, 20, 1, 0.2);
  const Cases asked = topics(100, 20, 2);
  const Answers one = ask(training, asked, {.jobs = 1}, "knn:lexical,vector=true");
  const Answers many = ask(training, asked, {.jobs = 4}, "knn:lexical,vector=true");
  for (std::size_t at = 0; at < asked.size(); ++at) {
    EXPECT_EQ(one.verdicts[at].probabilities, many.verdicts[at].probabilities);
  }
}

TEST(Knn, MasksNumbersInLogsOnly) {
  const Cases training{labelled("port 8080 refused", "a"), labelled("disk full", "b")};
  const auto nearest = [&](Preprocessing preprocessing) {
    const Context context{.task = {.preprocessing = preprocessing}};
    return ask(training, {labelled("port 41 refused", "a")}, context).verdicts[0].neighbours[0];
  };
  EXPECT_NEAR(nearest(Preprocessing::log_excerpt).similarity, 1, 1e-6);
  EXPECT_LT(nearest(Preprocessing::none).similarity, 0.8);
}

TEST(Knn, InALogTheFailureCountsForMoreThanTheToolchain) {
  std::string go;
  std::string cargo;
  for (std::uint64_t line = 0; line < 30; ++line) {
    go += "go: downloading " + word(line) + "\n";
    cargo += "   Compiling " + word(line + 100) + "\n";
  }
  const std::string full = "write: no space left on device\n";
  const Cases training{labelled(go + "dial tcp: connection refused\n", "network"),
                       labelled(cargo + full, "disk")};
  const Cases asked{labelled(go + full, "")};
  EXPECT_EQ(ask(training, asked, {}, "knn:lexical,logs=true").verdicts[0].label, "disk");
  EXPECT_EQ(ask(training, asked, {}, "knn:lexical,logs=false").verdicts[0].label, "network");
}

TEST(Knn, QuotesTheLineOfALogThatNamesTheCause) {
  const Cases asked{labelled("Compiling\n  dial 10.0.0.1: connection refused\nexit code 1\n", "")};
  EXPECT_THAT(ask(tickets(), asked, {}, "knn:lexical,logs=true").verdicts[0].citations,
              testing::ElementsAre("dial 10.0.0.1: connection refused"));
}

// The text tells one half of the label, and a feature with a huge range the other.
Cases half_told(std::size_t count, std::uint64_t seed) {
  Cases cases = topics(count, 2, seed);
  Random random(seed + 100);
  for (Case& one : cases) {
    const bool slow = random.below(2) == 0;
    one.label += slow ? "slow" : "fast";
    one.features["seconds"] = 1e6 * (random.uniform() + (slow ? 1.5 : 0));
    if (random.below(3) > 0) one.features["noise"] = std::exp(30 * random.uniform());
  }
  return cases;
}

TEST(Knn, FeaturesJoinTheTextOrStandAlone) {
  const auto accuracy = [](const char* spec) {
    return ask(half_told(300, 1), half_told(300, 2), {}, spec).accuracy;
  };
  EXPECT_GT(accuracy("knn:lexical"), 0.95);
  EXPECT_NEAR(accuracy("knn:lexical,use=text"), 0.5, 0.1);
  EXPECT_NEAR(accuracy("knn,use=features"), 0.5, 0.1);
}

TEST(Knn, ACaseWithoutFeaturesIsJudgedByItsTextAlone) {
  const Cases training = half_told(100, 1);
  const Cases bare = topics(1, 2, 2);
  EXPECT_NEAR(ask(training, bare).mean_confidence,
              ask(training, bare, {}, "knn:lexical,use=text").mean_confidence, 1e-9);
  EXPECT_EQ(ask(training, bare, {}, "knn,use=features").verdicts[0].error->kind, "no_features");
}

TEST(Knn, ThatAFeatureIsMissingCanTellTheLabel) {
  Cases cases = topics(80, 2, 1);
  for (std::size_t at = 0; at < cases.size(); at += 2) cases[at].features["retried"] = 1;
  EXPECT_NEAR(ask(cases, cases, {}, "knn,use=features").accuracy, 1, 1e-9);
}

TEST(Knn, StandardisedFeaturesHaveMean0AndVariance1WhateverTheirSize) {
  const std::vector<Features> all{
      {{"x", -1e308}}, {{"x", 0}}, {{"x", 3}}, {{"x", 4}}, {{"x", 1e308}}};
  std::vector<Query> queries;
  for (const Features& features : all) queries.push_back({.features = &features});
  double sum = 0;
  double squares = 0;
  for (const float value : standardise(learn_scales(queries), queries).values) {
    sum += value;
    squares += value * value;
  }
  EXPECT_NEAR(sum, 0, 1e-5);
  EXPECT_NEAR(squares, 5, 1e-5);
}

TEST(Knn, BalancedWeightsGiveARareLabelAnEqualChance) {
  Cases training = topics(600, 1, 1);
  for (std::size_t at = 0; at < training.size(); at += 10) training[at].label = "rare";
  const auto chance_of_rare = [&](const char* spec) {
    double mean = 0;
    for (const Verdict& verdict : ask(training, topics(100, 1, 2), {}, spec).verdicts) {
      mean += verdict.probabilities[1].second / 100;
    }
    return mean;
  };
  EXPECT_NEAR(chance_of_rare("knn:lexical"), 0.1, 0.04);
  EXPECT_NEAR(chance_of_rare("knn:lexical,class_weights=balanced"), 0.5, 0.08);
}

// Unit vectors around an axis a label, all leaning by `lean` towards the last axis.
Points clusters(const Numbers& axes, float lean, std::uint64_t seed) {
  Random random(seed);
  Vectors vectors{.dimensions = 40, .values = std::vector<float>(40 * axes.size())};
  for (std::size_t row = 0; row < axes.size(); ++row) {
    for (float& value : vectors[row]) value = static_cast<float>(random.uniform() - 0.5) / 3;
    vectors[row][axes[row]] += 1;
    vectors[row].back() += lean;
    const float length = std::sqrt(RowView(std::as_const(vectors)[row]).squared_norm());
    for (float& value : vectors[row]) value /= length;
  }
  return {.dense = vectors};
}

TEST(DenseKnn, IsSureNearTheTrainingCasesAndUnsureFarFromThemHoweverNarrowTheirCone) {
  const Cases cases = topics(400, 20, 1);
  std::vector<Example> examples;
  for (const Case& one : cases) examples.push_back({{one.id, one.text}, one.label});
  const TrainingSet training = number_examples(examples);
  for (const float lean : {0.0F, 2.5F}) {
    const KnnModel model = train_knn(training, {clusters(training.labels, lean, 1)}, {});
    const std::vector<Evidence> evidence =
        gather_evidence(model, std::vector{clusters({7, 30}, lean, 2)}, 1);
    EXPECT_GT(label_probabilities(model.meta_model, training, evidence[0])[7], 0.9);
    EXPECT_LT(std::ranges::max(label_probabilities(model.meta_model, training, evidence[1])), 0.5);
  }
}

TEST(DenseKnn, CopiesShareOneLocalWeight) {
  const Vectors stored{.dimensions = 2, .values = {1, 0, 1, 0, 1, 0}};
  // With n copies of the query, (K + 0.1 I) w = k gives each 1 / (n + 0.1).
  EXPECT_THAT(local_weights(stored, {{0, 1}, {1, 1}, {2, 1}}, 0),
              testing::Each(testing::DoubleNear(1 / 3.1, 1e-9)));
}

TEST(LabelNames, AreUsedOnlyWhereTheyAreWords) {
  for (const char* name : {"card_arrival", "CARD-ARRIVAL", "__label__card/arrival"}) {
    EXPECT_EQ(name_in_words(name), "card arrival");
  }
  EXPECT_EQ(name_in_words("BookRestaurant"), "Book Restaurant");
  EXPECT_EQ(name_in_words("体育"), "体育");
  for (const char* name : {"3", "B", "LABEL_3", "class 12", "True", "-1", ""}) {
    EXPECT_EQ(name_in_words(name), "") << name;
  }
}

TEST(Knn, LearnsFromLabelNamesUnlessTheCasesBelieThem) {
  // A name has a word that its cases share, and a word that is in one case of no label's own.
  const auto named = [](std::size_t shift) {
    Cases cases = topics(60, 20, 1);
    for (std::size_t at = 0; at < cases.size(); ++at) {
      const std::size_t label = (at + shift) % 20;
      cases[at].label = word(100 + label * 4) + word(900 + label) + "x";
      cases[0].text += word(900 + at % 20);
    }
    return cases;
  };
  const auto accuracy = [&](std::size_t shift, const char* spec) {
    Cases asked = named(shift);
    for (Case& one : asked) one.text = one.label.substr(7, 6);
    return ask(named(shift), asked, {}, spec).accuracy;
  };
  EXPECT_GT(accuracy(0, "knn:lexical"), 0.5);
  EXPECT_LT(accuracy(0, "knn:lexical,descriptions=false"), 0.2);
  EXPECT_EQ(accuracy(7, "knn:lexical"), accuracy(7, "knn:lexical,descriptions=false"));
}

TEST(Knn, ObeysItsSettingsAndReportsThem) {
  const Identity fixed = ask(tickets(), {}, {}, "knn:lexical,k=2,c=7,vector=true").findings;
  EXPECT_EQ(fixed.at("k"), "2");
  EXPECT_EQ(fixed.at("c"), "7");
  EXPECT_EQ(ask(tickets(), {}, {}, "knn:lexical,vector=false").findings.at("vector"), "false");
}

TEST(Knn, RefusesWhatItCannotDo) {
  const auto error = [](const char* spec) {
    return error_of([&] { ask(tickets(), {}, {}, spec); });
  };
  EXPECT_THAT(error("knn,use=features"), HasSubstr("no features that vary"));
  EXPECT_THAT(error("knn:lexical,lexical=false"), HasSubstr("nothing to read"));
  EXPECT_THAT(error("knn:lexical,k=0"), HasSubstr("from 1 to"));
  EXPECT_THAT(error("knn:lexical,c=1,vector=false"), HasSubstr("no effect"));
}

}  // namespace
}  // namespace assay
