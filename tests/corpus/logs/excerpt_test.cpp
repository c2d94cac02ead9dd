#include "corpus/logs/excerpt.h"

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "corpus/logs/line_splitter.h"
#include "corpus/logs/signal.h"
#include "support/random.h"
#include "support/text/text.h"
#include "tests/kit/scratch.h"

namespace assay {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string excerpt(const std::string& log, std::size_t budget = 6000) {
  return excerpt_log(log, {.budget_bytes = budget});
}

std::string noise(int lines) {
  std::string text;
  for (int n = 0; n < lines; ++n) text += "   Compiling part" + std::to_string(n) + " v1.0.0\n";
  return text;
}

// The lines shown, plus those that the marks say are left out.
std::size_t lines_accounted_for(const std::string& text) {
  std::size_t count = 0;
  for (const std::string_view line : split(text, '\n')) {
    const bool mark = line.starts_with("[... ") && line.ends_with(" left out ...]");
    count += mark ? std::stoul(std::string(line.substr(5))) : 1;
  }
  return count - 1;
}

Path write_zip(const Scratch& scratch,
               const std::vector<std::pair<std::string, std::string>>& files) {
  Path path = scratch.path() / "logs.zip";
  archive* zip = archive_write_new();
  archive_write_set_format_zip(zip);
  archive_write_set_bytes_in_last_block(zip, 1);
  archive_write_open_filename(zip, path.c_str());
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(zip, entry);
    archive_write_data(zip, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(zip);
  return path;
}

const std::string exit_line = "##[error]Process completed with exit code 1.\n";

TEST(Excerpt, StripsTimestampsAndTerminalCodes) {
  EXPECT_EQ(excerpt("\xEF\xBB\xBF"
                    "2024-05-01T10:00:00.1234567Z \x1b[31;1mred\x1b[0m\r\n"
                    "2024-05-01T10:00:00.123456Z 01O   indented\n"
                    "[2024-05-01T10:00:00.123Z] \x1b[8mha:////4AbC=\x1b[0mjenkins\n"
                    "10:00:00  \x1b]8;;file:///a\alink\x1b]8;;\x1b\\\n"
                    "build\tRun tests\t2024-05-01T10:00:00.1234567Z from gh\n"
                    "2024-05-01T10:00:00.1234567Z\n"
                    "due at 10:00:00 sharp"),
            "red\n  indented\njenkins\n link\nfrom gh\n\ndue at 10:00:00 sharp\n");
}

TEST(Excerpt, StripsColourCodesThatWereWrittenOut) {
  EXPECT_EQ(excerpt("^[[0K^[[32;1mgreen^[[m\n^^[[0m[[0mtwice\n  ^~~\ngrep '^[[:alpha:]]'\n"),
            "green\ntwice\n  ^~~\ngrep '^[[:alpha:]]'\n");
}

TEST(Excerpt, KeepsOnlyTheLastStateOfAProgressBar) {
  EXPECT_EQ(excerpt("get 1%\rget 50%\rget 100%\r\nnext\n"), "get 100%\nnext\n");
  EXPECT_EQ(excerpt("get 1%\rerror: at 2%\rget 3%\n"), "error: at 2%\nget 3%\n");
  EXPECT_EQ(excerpt("first line\rsecond line\r"), "first line\nsecond line\n");
}

TEST(Excerpt, LeavesAPlainLogThatFitsAsItIs) {
  const std::string log = "$ make\n\n" + std::string(3000, 'x') + "\nerror: no\nA hint.\n";
  EXPECT_EQ(excerpt(log), log);
  EXPECT_EQ(excerpt(""), "");
}

TEST(Excerpt, AnchorsOnTheSpecificFailureFarAboveTheExitCode) {
  const std::string log = noise(500) + "$ make check\n" + noise(500) + "just before\n" +
                          "a.c:3:1: error: expected ';'\njust after\n" + noise(500) +
                          "make: *** [Makefile:2: check] Error 1\n" + exit_line;
  const std::string text = excerpt(log, 1000);
  EXPECT_THAT(text, AllOf(HasSubstr("$ make check\n"), EndsWith(exit_line),
                          HasSubstr("just before\na.c:3:1: error: expected ';'\njust after\n")));
  EXPECT_EQ(lines_accounted_for(text), 1506);
}

TEST(Excerpt, DoesNotAnchorOnWhatWasRetriedOrOnTheNameOfATest) {
  const std::string text =
      excerpt(noise(200) + "AssertionError: 1 != 2\n" + noise(200) +
                  "error: connection refused\nRetrying in 2s\ntest timed out is an error ... ok\n" +
                  noise(200) + exit_line,
              1000);
  EXPECT_THAT(text, AllOf(HasSubstr("AssertionError"), Not(HasSubstr("refused")),
                          Not(HasSubstr("timed out"))));
}

TEST(Excerpt, KeepsACauseAboveThousandsOfFailuresThatFollowFromIt) {
  std::string log = noise(100) + "write: No space left on device\n";
  for (int n = 0; n < 100'000; ++n) log += "error: part " + std::to_string(n) + " is missing\n";
  const std::string text = excerpt(log);
  EXPECT_THAT(text, AllOf(HasSubstr("No space left"), HasSubstr("part 99999 ")));
  EXPECT_EQ(lines_accounted_for(text), 100'101);
}

TEST(Excerpt, PicksGitHubsFailingStepAndNeverItsCleanUp) {
  for (const int length : {0, 100'000}) {
    const std::string text = excerpt(
        "##[group]Run npm ci\nerror: ECONNRESET\n" + noise(length) + "##[group]Run npm test\n" +
        noise(length) + "TypeError: x is null\n" + noise(length) + exit_line +
        "##[group]Run actions/upload-artifact@v4\n##[error]No files were found\n" +
        "Post job cleanup.\n" + noise(length) + "##[error]Cache service responded with 503\n");
    EXPECT_THAT(
        text, AllOf(HasSubstr("Run npm test"), HasSubstr("TypeError"), Not(HasSubstr("ECONNRESET")),
                    Not(HasSubstr("No files")), Not(HasSubstr("503"))));
  }
}

TEST(Excerpt, ShowsCleanUpWhenNothingElseFailed) {
  EXPECT_THAT(excerpt("##[group]Run make\ndone\nPost job cleanup.\n##[error]Cache is down\n"),
              HasSubstr("Cache is down"));
}

TEST(Excerpt, LeavesOutGitLabsCleanUpButKeepsItsLastWord) {
  EXPECT_EQ(excerpt("Running with gitlab-runner\n"
                    "section_start:1:step_script\r\x1b[0K$ rake\nKeyError: name\n"
                    "section_end:2:step_script\r\x1b[0Ksection_start:2:after_script\r\x1b[0K$ ls\n"
                    "ERROR: No files to upload\n"
                    "section_end:3:after_script\r\x1b[0KERROR: Job failed: exit code 1\n"),
            "[... 1 line left out ...]\n$ rake\nKeyError: name\n[... 2 lines left out ...]\n"
            "ERROR: Job failed: exit code 1\n");
}

TEST(Excerpt, LeavesOutJenkinsPostActions) {
  EXPECT_EQ(excerpt("+ mvn test\n[ERROR] ATest.b:3 expected 1\n"
                    "[Pipeline] { (Declarative: Post Actions)\nERROR: cannot send mail\n"
                    "[Pipeline] End of Pipeline\nFinished: FAILURE\n"),
            "+ mvn test\n[ERROR] ATest.b:3 expected 1\n[... 2 lines left out ...]\n"
            "[Pipeline] End of Pipeline\nFinished: FAILURE\n");
}

std::string travis_command(const std::string& id, const std::string& output, int status) {
  return "travis_time:start:" + id + "\r\x1b[0K$ " + id + "\r\n" + output +
         "travis_time:end:" + id + ":start=1\r\x1b[0K\x1b[31;1mThe command \"" + id +
         "\" exited with " + std::to_string(status) + ".\x1b[0m\r\n";
}

TEST(Excerpt, KeepsTheCommandsThatFailedOnTravis) {
  EXPECT_EQ(
      excerpt(travis_command("setup", "error: connection refused\n", 0) +
              travis_command("lint", "a.md:3 is too long\ntravis_time:start:own\nb.md too\n", 1) +
              travis_command("tests", "error: out of memory\n", 0) +
              travis_command("docs", "no index\n", 2)),
      "[... 3 lines left out ...]\n$ lint\na.md:3 is too long\nb.md too\n"
      "The command \"lint\" exited with 1.\n[... 3 lines left out ...]\n"
      "$ docs\nno index\nThe command \"docs\" exited with 2.\n");
}

TEST(Excerpt, LooksBeforeAFailedCommandThatSaysNothing) {
  EXPECT_THAT(excerpt(travis_command("tests", noise(900) + "KeyError: a\n", 0) +
                      travis_command("exit", "", 1)),
              HasSubstr("KeyError"));
}

TEST(Excerpt, KnowsTheStepsOfCircleCiAzureAndBuildkite) {
  struct Marks {
    std::string step, failed, clean_up;
  };
  for (const Marks& marks : std::vector<Marks>{
           {"#!/bin/bash -eo pipefail\n", "Exited with code exit status 1\n", "====>> Upload\n"},
           {"##[section]Starting: Bash\n", "##[error]Bash exited with code '1'.\n",
            "##[section]Starting: Finalize Job\n"},
           {"\x1b_bk;t=1700000000000\a~~~ Running commands\n",
            "🚨 Error: The command exited with status 1\n",
            "~~~ Running global pre-exit hook\n"}}) {
    const std::string text =
        excerpt(marks.step + "error: ECONNRESET\n" + marks.step + noise(500) + "KeyError: a\n" +
                marks.failed + marks.clean_up + "error: no space left\n");
    EXPECT_THAT(text, AllOf(HasSubstr("KeyError"), Not(HasSubstr("ECONNRESET")),
                            Not(HasSubstr("no space")), Not(HasSubstr("bk;t"))));
  }
}

TEST(Excerpt, KeepsAllOfAMessageFarAboveTheEnd) {
  std::string message = "AssertionError: they differ\n";
  for (int n = 0; n < 30; ++n) message += "  at frame " + std::to_string(n) + "\n";
  EXPECT_THAT(excerpt(noise(500) + message + "\n" + noise(500) + "rake aborted!\n" + noise(500)),
              HasSubstr(message));
}

TEST(Excerpt, FindsAFailureInTheMiddleOfOneHugeLine) {
  const std::string filler(3'000'000, 'x');
  EXPECT_THAT(
      excerpt("start " + filler + " No space left on device " + filler + " end"),
      AllOf(StartsWith("start "), HasSubstr("No space left on device"), EndsWith(" end\n")));
}

TEST(Signal, TellsSpecificFailuresFromGenericOnes) {
  for (const char* line :
       {"E   assert 1 == 2", "--- FAIL: TestAdd (0.00s)", "  ● cart › adds", "not ok 3 - adds",
        "error[E0308]: mismatched types", "A.cs(3,1): error CS1002: ; expected",
        "java.lang.NullPointerException", "Traceback (most recent call last):",
        "thread 'a' panicked at src/a.rs:1:1:", "Segmentation fault (core dumped)",
        "a.o: undefined reference to `f'", "  Failed Cart.Adds [3 ms]",
        "sh: x: command not found"}) {
    EXPECT_EQ(signal_of(line), Signal::failure) << line;
  }
  for (const char* line :
       {"WARNING: DATA RACE", "Killed", "npm ERR! code ETIMEDOUT", "Too many open files",
        "Connection reset by peer", "503 Service Unavailable", "found a deadlock", "pod Evicted",
        "Could not resolve host: a", "passes in isolation", "Out of memory", "EMFILE"}) {
    EXPECT_EQ(signal_of(line), Signal::cause) << line;
  }
  for (const char* line : {"ERROR: Job failed: exit code 1", "make[2]: *** [a.o] Error 1", "FAIL",
                           "error: could not compile `a`", "ERROR: script returned exit code 2"}) {
    EXPECT_EQ(signal_of(line), Signal::generic) << line;
  }
}

TEST(Signal, IsFoundWhereverItStandsInALine) {
  for (std::size_t before = 0; before < 900; ++before) {
    const std::string line =
        std::string(before, '.') + " out of memory " + std::string(900 - before, '.');
    ASSERT_EQ(signal_of(line), Signal::cause) << before;
    ASSERT_EQ(signal_of(std::string(before, ' ') + "Killed"), Signal::cause) << before;
  }
}

TEST(Excerpt, KeepsTheSeedOfAShuffledRun) {
  EXPECT_THAT(excerpt("Randomized with seed 7\n" + noise(900) + "KeyError: a\n" + noise(900)),
              HasSubstr("seed 7"));
}

std::string random_log(Random& random) {
  const std::vector<std::string> parts{"\n",
                                       "\n",
                                       "\n",
                                       "\r\n",
                                       "\r",
                                       "\x1b[31m",
                                       "\x1b",
                                       "12:00:00 ",
                                       "error: bad",
                                       "é✓",
                                       "50%",
                                       " ",
                                       "Killed",
                                       "retrying",
                                       "\n$ make\n",
                                       "\n##[group]Run a\n",
                                       "\n" + exit_line,
                                       noise(20),
                                       "\nPost job cleanup.\n",
                                       "^[[1m",
                                       "\nERROR: Job failed\n",
                                       "\nsection_start:1:after_script\r",
                                       "\nsection_start:1:step_script\r",
                                       std::string(700, 'y')};
  std::string log;
  for (std::size_t left = random.below(80); left > 0; --left)
    log += parts[random.below(parts.size())];
  return log;
}

TEST(Excerpt, StaysWithinItsBudgetAndIsItsOwnExcerpt) {
  for (int seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    const std::string log = random_log(random);
    const std::size_t budget = 256 + random.below(3000);
    const std::string text = excerpt(log, budget);
    ASSERT_LE(text.size(), budget) << seed;
    ASSERT_EQ(excerpt(text, budget), text) << seed;
  }
}

TEST(LineSplitter, GivesTheSameLinesHoweverTheBytesArrive) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const std::string log = random_log(random);
    const auto lines_in_parts_of = [&](std::size_t size) {
      std::vector<std::string> lines;
      LineSplitter splitter(0, [&](std::string_view line) { lines.emplace_back(line); });
      for (std::size_t at = 0; at < log.size(); at += size) splitter.feed(log.substr(at, size));
      splitter.finish();
      return lines;
    };
    ASSERT_EQ(lines_in_parts_of(1 + random.below(5)), lines_in_parts_of(log.size())) << seed;
  }
}

TEST(ExcerptFile, ReadsUtf16) {
  const Scratch scratch;
  EXPECT_EQ(excerpt_log_file(scratch.write("a.log", std::string("\xFF\xFEo\0k\0\n\0", 8)),
                             {.limits = {.encoding = "utf-16"}}),
            "ok\n");
}

TEST(ExcerptFile, HoldsLittleOfALargeLog) {
  const Scratch scratch;
  const Path path = scratch.path() / "large.log";
  {
    const std::string lines = noise(35'000);
    const std::string unbroken(lines.size(), 'x');
    std::ofstream file(path);
    for (int part = 0; part < 64; ++part) file << (part < 32 ? lines : unbroken);
    file << "\nerror: the end\n";
  }
  const auto peak_kibibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const auto before = peak_kibibytes();
  EXPECT_THAT(excerpt_log_file(path, {}), EndsWith("error: the end\n"));
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
#endif
  EXPECT_LT(peak_kibibytes() - before, 24 * 1024);
}

TEST(ExcerptZip, PicksTheFailingStepOfTheJobThatWasNotCancelled) {
  const Scratch scratch;
  const Path zip =
      write_zip(scratch, {{"mac/9_Run tests.txt", "##[error]The operation was canceled.\n"},
                          {"linux/12_Post Cache.txt", "##[error]Cache service is down\n"},
                          {"linux/3_Run tests.txt", "KeyError: name\n" + exit_line},
                          {"linux/4_Upload logs.txt", "##[error]No files were found\n"},
                          {"linux/2_Install.txt", "error: ECONNRESET\n"}});
  const std::string text = excerpt_log_file(zip, {});
  EXPECT_EQ(text, "[... from linux/3_Run tests.txt ...]\nKeyError: name\n" + exit_line);
  EXPECT_EQ(excerpt(text), text);
}

TEST(ExcerptZip, ReadsAZipOfWholeJobs) {
  const Scratch scratch;
  const Path zip = write_zip(scratch, {{"0_lint.txt", "fine\n"},
                                       {"1_test.txt", "KeyError: name\n" + exit_line},
                                       {"test/system.txt", "Waiting for a runner\n"}});
  EXPECT_THAT(excerpt_log_file(zip, {}), HasSubstr("KeyError"));
}

TEST(ExcerptZip, RefusesAnEmptyOrBrokenZip) {
  const Scratch scratch;
  EXPECT_THAT(error_of([&] { excerpt_log_file(write_zip(scratch, {}), {}); }),
              HasSubstr("logs.zip: the zip holds no log"));
  write_zip(scratch, {{"0_a.txt", noise(5000)}});
  const Path cut = scratch.write("cut.zip", scratch.read("logs.zip").substr(0, 2000));
  EXPECT_THAT(error_of([&] { excerpt_log_file(cut, {}); }),
              HasSubstr("cut.zip: cannot read the zip"));
}

TEST(ExcerptLimits, RefuseALargeLogOrZipAndNameTheFlag) {
  const Scratch scratch;
  const std::string log = noise(100);
  const ExcerptOptions small_case{.limits = {.case_bytes = log.size() - 1}};
  const Path zip = write_zip(scratch, {{"0_a.txt", log}, {"__MACOSX/b", log}});
  EXPECT_EQ(excerpt_log(log, {.limits = {.case_bytes = log.size()}}), log);
  EXPECT_THAT(error_of([&] { excerpt_log(log, small_case); }), HasSubstr("--max-case-size"));
  EXPECT_THAT(error_of([&] { excerpt_log_file(scratch.write("a.log", log), small_case); }),
              AllOf(HasSubstr("a.log"), HasSubstr("--max-case-size")));
  EXPECT_THAT(error_of([&] { excerpt_log_file(zip, small_case); }),
              AllOf(HasSubstr("logs.zip: 0_a.txt"), HasSubstr("--max-case-size")));
  EXPECT_THAT(
      error_of([&] { excerpt_log_file(zip, {.limits = {.archive_bytes = log.size() + 9}}); }),
      AllOf(HasSubstr("logs.zip"), HasSubstr("--max-archive-size")));
}

TEST(Excerpt, StaysWithinItsBudgetWhenMasksAreLongerThanTheSecrets) {
  std::string log;
  for (int line = 0; line < 12; ++line) log += "get ftp://a:b@c\n";
  log += "error: no route";
  const std::string excerpt = excerpt_log(log, {.budget_bytes = log.size() + 1});
  EXPECT_LE(excerpt.size(), log.size() + 1);
  EXPECT_TRUE(excerpt.starts_with("[...]\nget ftp://")) << excerpt;
  EXPECT_NE(excerpt.find("error: no route"), std::string::npos);
  EXPECT_EQ(excerpt.find(":b@"), std::string::npos);
}

}  // namespace
}  // namespace assay
