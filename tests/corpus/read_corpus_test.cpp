#include "corpus/formats/read_corpus.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "corpus/formats/built_in.h"
#include "support/io/byte_source.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

template <typename Value>
std::vector<Value> each(const Corpus& corpus, Value Case::* member) {
  std::vector<Value> values;
  values.reserve(corpus.cases.size());
  for (const Case& item : corpus.cases) values.push_back(item.*member);
  return values;
}

struct ReadCorpus : testing::Test {
  Corpus read(std::string_view content) {
    return read_corpus(scratch.write("in", content), options);
  }
  Corpus read_folder() { return read_corpus(scratch.path(), options); }
  std::string refusal(std::string_view content) {
    return error_of([&] { read(content); });
  }

  Scratch scratch;
  std::vector<std::string> notices;
  ReadOptions options{.notify = [this](const std::string& notice) { notices.push_back(notice); }};
};

TEST_F(ReadCorpus, ReadsEveryKeyFromJsonAndFromATable) {
  for (const char* content :
       {R"({"id":7,"text":" hi ","label":"a","group":"g","time":"1970-01-02T01:00:00+01:00",)"
        R"("split":"dev","evidence":["x","y"],"note":"n","must_pass":true,)"
        R"("features":{"f":0.5,"gone":null},"team":"red"})",
        "ID;Sentence;Category;Group;Time;Split;Evidence;Note;Must pass;features.f;features.gone;"
        "team\n7; hi ;a;g;02.01.1970;Val;['x', 'y'];n;TRUE;0,5;NA;red\n"}) {
    const Case item = read(content).cases.at(0);
    EXPECT_EQ(item.id, "7");
    EXPECT_EQ(item.text, " hi ");
    EXPECT_EQ(item.label, "a");
    EXPECT_EQ(item.group, "g");
    EXPECT_EQ(item.time, 86400);
    EXPECT_EQ(item.split, Split::validation);
    EXPECT_THAT(item.evidence, ElementsAre("x", "y"));
    EXPECT_EQ(item.note, "n");
    EXPECT_TRUE(item.must_pass);
    EXPECT_THAT(item.features, ElementsAre(Pair("f", 0.5)));
    EXPECT_THAT(item.slices, ElementsAre(Pair("team", "red")));
  }
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(ReadCorpus, AsksWhichColumnIsMeant) {
  const char* tickets = "id,body,team,priority\n1,hi,red,low\n";
  EXPECT_THAT(refusal(tickets),
              AllOf(HasSubstr("id, body, team, priority"), HasSubstr("--label-column")));
  EXPECT_THAT(refusal("text,category,intent\na,b,c\n"), HasSubstr("--label-column"));
  EXPECT_THAT(refusal("question,body,label\na,b,c\n"), HasSubstr("--text-column"));
  options.label_column = "taem";
  EXPECT_THAT(refusal(tickets), HasSubstr("did you mean \"team\""));
  options.label_column = "Team";
  options.text_columns = {"priority"};
  const Case item = read(tickets).cases.at(0);
  EXPECT_EQ(item.text + item.label, "lowred");
}

TEST_F(ReadCorpus, KeepsOtherGoldColumnsFromClassifiers) {
  const Corpus corpus =
      read("text,label,label_text,category,topic\na,0,no,N,cars\nb,1,yes,Y,cars\nc,1,yes,Y,pets\n");
  EXPECT_THAT(corpus.cases[0].slices, ElementsAre(Pair("topic", "cars")));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("category\" gives the label")));
}

TEST_F(ReadCorpus, JoinsOnlySpellingsOfOneLabel) {
  const Corpus corpus = read(R"([{"text":"a","label":1}, {"text":"b","label":"01"},
      {"text":"c","label":1.0}, {"text":"d","label":true}, {"text":"e","label":["x"]},
      {"text":"f","label":"[none]"}, {"text":"g","label":"None"}])");
  EXPECT_THAT(each(corpus, &Case::label),
              ElementsAre("true", "01", "true", "true", "x", "[none]", "None"));
}

TEST_F(ReadCorpus, SpellsALabelInItsCommonestWay) {
  EXPECT_THAT(each(read("text,label\na,ÉTÉ \nb,Été\nc,Été\nd,X\ne,x\n"), &Case::label),
              ElementsAre("Été", "Été", "Été", "x", "x"));
}

TEST_F(ReadCorpus, RefusesABadRowByItsLine) {
  const std::map<std::string, std::string> faults{
      {R"({"text":"b","label":[]})", "--kind multi"},
      {R"({"text":"b","label":" "})", "label is missing"},
      {R"({"text":"b"})", "label is missing"},
      {R"({"text":"b","category":"x"})", "label is missing"},
      {R"({"text":"b","label":"x","label":"y"})", "twice"},
      {R"({"label":"x"})", "holds the text"},
      {R"({"text":["b"],"label":"x"})", "must be a text"},
      {R"({"text":"b","label":"x","id":"1"})", "in:1"},
      {R"({"text":"b","label":"x","split":"fold1"})", "train, validation or test"},
      {R"({"text":"b","label":"x","time":"soon"})", "cannot read the time"},
      {R"({"text":"b","label":"x","time":"01/02/2024"})", "day or the month"},
      {R"({"text":"b","label":"x","must_pass":"maybe"})", "true or false"},
      {R"({"text":"b","label":"x","features":{"f":"high"}})", "a number"},
      {R"({"file":"gone.log","label":"x"})", "not there"},
  };
  for (const auto& [row, cause] : faults) {
    EXPECT_THAT(refusal("{\"id\":1,\"text\":\"a\",\"label\":\"x\"}\n" + row),
                AllOf(HasSubstr("in:2: "), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal("text,label\n"), HasSubstr("no cases"));
}

TEST_F(ReadCorpus, LetsOneDateSettleTheOrderOfAll) {
  EXPECT_THAT(each(read("text,label,time\na,x,02/01/1970\nb,x,13/01/1970\n"), &Case::time),
              ElementsAre(86400, 12 * 86400));
}

TEST_F(ReadCorpus, KeepsAnEmptyTextAndSaysSo) {
  EXPECT_EQ(read("text,label\na,x\n,y\n").cases.size(), 2);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("in:3: the text is empty")));
}

TEST_F(ReadCorpus, MakesIdsFromTheTextAlone) {
  const std::string abc = "ba7816bf8f01cfea";  // printf abc | sha256sum
  scratch.write("logs/a.txt", "abc");
  EXPECT_EQ(read("file,label\nlogs\\a.txt,x\n").cases[0].id, abc);
  EXPECT_THAT(each(read("text,label\nabc,y\nabc,z\n"), &Case::id),
              UnorderedElementsAre(abc, abc + "-2"));
  EXPECT_EQ(read("id,text,label\n,abc,y\n" + abc + ",b,z\n").cases[0].id, abc + "-2");
}

TEST_F(ReadCorpus, RefusesAFileOutsideItsFolder) {
  const Path secret = scratch.write("corpus-private/secret.txt", "s");
  scratch.write("corpus/a.txt", "a");
  fs::create_symlink(secret, scratch.path() / "corpus/link.txt");
  const auto refusal_of = [&](const std::string& file) {
    return error_of(
        [&] { read_corpus(scratch.write("corpus/c.csv", "file,label\n" + file + ",x"), {}); });
  };
  for (const char* file : {"../corpus-private/secret.txt", "link.txt", secret.c_str()}) {
    EXPECT_THAT(refusal_of(file), AllOf(HasSubstr("c.csv:2"), HasSubstr("outside")));
  }
  EXPECT_THAT(refusal_of("gone/../link.txt"), HasSubstr("not there"));
  EXPECT_EQ(refusal_of("../corpus/a.txt"), "no error");
}

TEST_F(ReadCorpus, ReadsAManifest) {
  scratch.write("logs/1.log", "boom");
  scratch.write(
      "manifest.json",
      R"({"cases": [{"id":"one","log":"logs/1.log","expected_category":"x","note":"n"}]})");
  const Case item = read_folder().cases.at(0);
  EXPECT_EQ(read_text(item.file) + item.label + item.note, "boomxn");
  EXPECT_EQ(read("log,label\nno space left on /tmp,x\n").cases[0].text, "no space left on /tmp");
  EXPECT_THAT(refusal("log,label\nlogs/2.log,x\n"), HasSubstr("not there"));
}

TEST_F(ReadCorpus, ReadsAFolderForEachLabel) {
  for (const char* file : {"ham/1.txt", "test/deep/2.txt", "ham/.DS_Store", "README.md", "x.txt"}) {
    scratch.write(file, file);
  }
  const Corpus corpus = read_folder();
  EXPECT_THAT(each(corpus, &Case::label), ElementsAre("ham", "test"));
  EXPECT_THAT(corpus.cases[0].slices, IsEmpty());
  EXPECT_THAT(notices, ElementsAre(testing::EndsWith("not read as cases: x.txt")));
}

TEST_F(ReadCorpus, ReadsLabelFoldersInsideSplitFolders) {
  for (const char* file : {"train/a/1", "train/b/2", "test/a/3"}) scratch.write(file, file);
  const Corpus corpus = read_folder();
  EXPECT_THAT(each(corpus, &Case::label), ElementsAre("a", "a", "b"));
  EXPECT_THAT(each(corpus, &Case::split), ElementsAre(Split::test, Split::train, Split::train));
}

TEST_F(ReadCorpus, ReadsAFolderOfSplitFiles) {
  scratch.write("LICENSE", "MIT");
  scratch.write("train.csv", "text,label\na,x\n");
  scratch.write("dev.jsonl", R"({"input":"b","intent":"x"})");
  scratch.write("Test.tsv", "text\tlabel\nc\tx\n");
  EXPECT_THAT(each(read_folder(), &Case::split),
              ElementsAre(Split::train, Split::validation, Split::test));
  EXPECT_THAT(notices, IsEmpty());
  scratch.write("train.jsonl", "");
  EXPECT_THAT(error_of([&] { read_folder(); }), HasSubstr("train.csv, train.jsonl"));
}

TEST_F(ReadCorpus, ReadsStandardInput) {
  const Descriptor saved(::dup(STDIN_FILENO));
  const Descriptor file(::open(scratch.write("in", "text;label\na;x\n").c_str(), O_RDONLY));
  ::dup2(file.get(), STDIN_FILENO);
  EXPECT_THAT(each(read_corpus("-", options), &Case::text), ElementsAre("a"));
  ::dup2(saved.get(), STDIN_FILENO);
}

TEST_F(ReadCorpus, NamesTheFlagOfEachLimit) {
  options.limits = {.case_bytes = 50, .labels = 2};
  EXPECT_EQ(refusal("text,label\na,x\nb,X\nc,y\n"), "no error");
  EXPECT_THAT(refusal("text,label\na,x\nb,y\nc,z\n"),
              AllOf(HasSubstr("in:4"), HasSubstr("wrong column"), HasSubstr("--max-labels")));
  scratch.write("big.log", std::string(51, 'x'));
  EXPECT_THAT(refusal("id,file,label\n1,big.log,x\n"), HasSubstr("--max-case-size"));
}

TEST(PublicCorpora, ReadWhole) {
  const auto banking = shared_data("banking77");
  const auto veloren = shared_data("veloren");
  if (!banking || !veloren) GTEST_SKIP() << "banking77 and veloren are not there";
  const Corpus queries = read_corpus(*banking, {});
  const auto labels = each(queries, &Case::label);
  EXPECT_EQ(std::ranges::count(queries.cases, Split::train, &Case::split), 10'003);
  EXPECT_EQ(std::ranges::count(queries.cases, Split::test, &Case::split), 3'080);
  EXPECT_EQ(std::set(labels.begin(), labels.end()).size(), 77);
  const Corpus logs = read_corpus(*veloren / "cases.jsonl", {});
  EXPECT_EQ(logs.name, "veloren");
  EXPECT_EQ(logs.cases.size(), 244);
}

TEST(BuiltInCorpora, EqualTheirFolders) {
  EXPECT_FALSE(read_built_in_corpus("no-such-corpus"));
  for (const std::string& name : built_in_corpora()) {
    Corpus on_disk = read_corpus(source_path("corpus/data") / name, {});
    for (Case& item : on_disk.cases) {
      if (!item.file.empty()) item.text = read_text(item.file);
    }
    EXPECT_TRUE(each(*read_built_in_corpus(name), &Case::text) == each(on_disk, &Case::text));
  }
}

}  // namespace
}  // namespace assay
