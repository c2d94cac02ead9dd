#include "flaky/jobs/rerun/rerun_command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>

#include "corpus/formats/write_corpus.h"
#include "corpus/logs/excerpt.h"
#include "flaky/jobs/cases/build_history.h"
#include "support/hash.h"
#include "support/io/byte_source.h"
#include "support/io/commit.h"
#include "support/io/environment.h"
#include "support/io/subprocess.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;

constexpr std::size_t kept_output = 16 * mebibyte;

// The shell joins the two streams and marks the command's end, which the pipe does not show while
// something that the command left running holds it open.
constexpr const char* wrapper =
    R"((exec "$@") 2>&1; status=$?; printf '\000assay: ended\000'; exit $status)";
constexpr std::string_view end_mark = "\0assay: ended\0"sv;

volatile std::sig_atomic_t interrupted = 0;

// The command has a process group of its own, which Ctrl-C does not reach.
class InterruptGuard {
 public:
  InterruptGuard() {
    handle([](int) { interrupted = 1; });
  }
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard() { handle(SIG_DFL); }

 private:
  static void handle(void (*handler)(int)) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
    }
  }
};

bool can_start(const std::string& program) {
  const auto runnable = [](const Path& file) {
    return ::access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file);
  };
  if (program.find('/') != program.npos) return runnable(program);
  const std::string folders = environment("PATH").value_or("/usr/bin:/bin");
  return std::ranges::any_of(split(folders, ':'), [&](std::string_view folder) {
    return runnable(Path(folder) / program);
  });
}

std::string as_typed(const std::vector<std::string>& command) {
  std::vector<std::string> words;
  for (const std::string& word : command) {
    if (!word.empty() && word.find_first_of(" \t\n'\"\\$`|&;<>()*?[]{}#~!") == word.npos) {
      words.push_back(word);
      continue;
    }
    std::string& quoted = words.emplace_back("'");
    for (const char byte : word) quoted += byte == '\'' ? R"('\'')" : std::string(1, byte);
    quoted += "'";
  }
  return redact_secrets(join(words, " "));
}

CommandTry try_once(const CommandRerunOptions& options, std::string& output) {
  SubprocessOptions start{.arguments = {"/bin/sh", "-c", wrapper, "sh"}, .show_errors = false};
  start.arguments.insert(start.arguments.end(), options.command.begin(), options.command.end());
  CommandTry result{.times = {.started = seconds_since_1970()}};
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(options.timeout_seconds);
  Subprocess program(start);
  program.end_input();
  bool timed_out = false;
  while (const std::optional<std::string> bytes = program.exchange(50ms)) {
    if (interrupted != 0) throw Error("interrupted; the command was ended");
    const std::size_t searched = output.size() - std::min(output.size(), end_mark.size());
    output += *bytes;
    if (const std::size_t mark = output.find(end_mark, searched); mark != output.npos) {
      output.resize(mark);
      break;
    }
    if (output.size() > 2 * kept_output) output.erase(0, output.size() - kept_output);
    timed_out = std::chrono::steady_clock::now() > deadline;
    if (timed_out) break;
  }
  result.status = program.finish(timed_out ? 0s : 10s);
  result.times.completed = seconds_since_1970();
  result.times.conclusion = result.status == 0 ? "success" : "failure";
  if (timed_out) {
    result.times.conclusion = "timed_out";
    output += fmt::format("\nThe command timed out after {} seconds.\n", options.timeout_seconds);
  } else {
    output += fmt::format("\nThe command exited with status {}.\n", result.status);
  }
  return result;
}

// The other lines stay as they are, even a last one that lacks its line break.
std::string append_case(const CommandReruns& reruns, const Path& corpus, const Limits& limits) {
  const JobTry& failure = reruns.tries.front().times;
  const std::optional<Commit> commit = current_commit();
  const Case item{
      .id = "local-" + sha256(fmt::format("{} {}", failure.started, reruns.command)).substr(0, 12),
      .text = reruns.excerpt,
      .label = reruns.verdict,
      .group = commit ? commit->sha : "",
      .time = std::floor(failure.completed),
      .features = try_features(failure),
      .slices = {{"workflow", "local"}, {"job", reruns.command}}};
  std::string rows =
      std::filesystem::exists(corpus) ? decode_all(open_bytes(corpus, limits), corpus) : "";
  if (!rows.empty() && !rows.ends_with('\n')) rows += '\n';
  write_corpus_rows({&item}, [&](std::string_view bytes) { rows += bytes; });
  write_atomically(corpus, rows);
  return item.id;
}

}  // namespace

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

CommandReruns plan_command_reruns(const CommandRerunOptions& options, const RerunBudget& budget) {
  if (!can_start(options.command.front())) {
    throw Error("there is no program \"" + redact_secrets(options.command.front()) + "\" to start",
                {"for pipes, variables and the like, write: -- sh -c 'COMMAND LINE'"});
  }
  const std::string ending = ascii_lower(options.corpus.extension().string());
  if (!options.corpus.empty() && ending != ".jsonl" && ending != ".ndjson") {
    throw Error(Place{options.corpus.string()}, "a case can be added only to plain JSON Lines",
                {"name a .jsonl file; `assay corpus export` converts between the forms"});
  }
  return {as_typed(options.command), std::min<std::size_t>(budget.reruns_each, budget.reruns)};
}

CommandReruns rerun_command(const CommandRerunOptions& options, const RerunBudget& budget,
                            const Limits& limits, const Notify& notify) {
  CommandReruns reruns = plan_command_reruns(options, budget);
  const InterruptGuard guard;
  RerunSpending spent;
  for (;; ++spent.reruns) {
    std::string output;
    const CommandTry& last = reruns.tries.emplace_back(try_once(options, output));
    if (last.times.passed()) break;
    if (reruns.tries.size() == 1) reruns.excerpt = excerpt_log(output, {.limits = limits});
    notify(fmt::format("try {} failed", reruns.tries.size()));
    spent.seconds += last.times.completed - last.times.started;
    const bool affordable = budget.room(spent, spent.seconds / reruns.tries.size()) > 0;
    if (spent.reruns == reruns.most_reruns || !affordable) break;
  }
  if (reruns.tries.back().times.passed()) {
    reruns.verdict = spent.reruns == 0 ? "passes" : "flaky";
  } else {
    const bool enough = std::cmp_greater_equal(spent.reruns, options.min_reruns);
    reruns.verdict = enough ? "real" : "unsettled";
  }
  if (!options.corpus.empty() && (reruns.verdict == "flaky" || reruns.verdict == "real")) {
    reruns.case_id = append_case(reruns, options.corpus, limits);
  }
  return reruns;
}

}  // namespace assay::flaky
