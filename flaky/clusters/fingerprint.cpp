#include "flaky/clusters/fingerprint.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "corpus/logs/gist.h"
#include "corpus/logs/rewrite_rule.h"
#include "corpus/logs/signal.h"
#include "flaky/clusters/script_error.h"
#include "flaky/clusters/statement.h"
#include "flaky/clusters/trace_parts.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t title_bytes = 200;
constexpr std::size_t most_callers = 2;
constexpr std::size_t core_words = 6;
constexpr std::size_t short_clause_words = 4;
constexpr std::size_t least_telling_words = 3;  // Of an error that is one wherever it is raised.

// What `with_placeholders` would keep though it varies, or drop though it tells.
std::string without_places(std::string text) {
  static const std::array<RewriteRule, 7> rewrites{{
      {R"(\b[a-z][a-z0-9+]*://(?:[^\s/@]*@)?([\w.:\[\]-]*)[^\s"'<>)]*)", "\\1"},
      {R"((?:\b[A-Z]:)?(?:[\w.@~+-]*[/\\]+)+([\w@+-][\w.@+-]*\.[A-Za-z]))", "\\1"},
      {R"((\.[A-Za-z]+)(?::\d+:\d+|\(\d+(?:,\d+)?\)|:\[\d+,\d+\])|\b(?:line|column):? \d+)", "\\1"},
      {R"(\btmp[\w.]{6,}|@[0-9a-f]{5,8}\b)", " ID"},
      {R"(\b\d+(?:\.\d+)? ?(?:ms|milliseconds)\b)", "1s"},
      {R"(-?\b\d+(?:[.,]\d+)+e[+-]?\d+\b)", "0"},
      {R"((?:\blocalhost|::1):(\d+))", "127.0.0.1:\\1"},
  }};
  return rewritten(std::move(text), rewrites);
}

// A run of numbers is one word, so that signs, decimals and lengths of lists do not count.
std::vector<std::string> words_in(const std::string& masked) {
  static const RE2 word(R"(([\w\x80-\xFF]+))", RE2::Latin1);
  std::vector<std::string> words;
  re2::StringPiece rest(masked);
  for (std::string next; RE2::FindAndConsume(&rest, word, &next);) {
    if (next == "ID") next = "0";  // A hash may be all digits.
    if (words.empty() || next != words.back()) words.push_back(next);
  }
  return words;
}

// Whether it is more than what assertions, timeouts and runtimes say of any failure.
bool says_something(const std::string& word) {
  static const std::set<std::string_view> stock = [] {
    const std::vector<std::string_view> words = split(
        "a actual an and are argument assert asserted asserting assertion async at be been bounds "
        "but by call callback called calls code compared condition context deadline deep deeply "
        "dereference did differ divide division does duration empty eq equal equality equals err "
        "err_assertion error exceeded exception exit expect expected expecting fail failed failure "
        "false falsy fault for found got greater has have id identical in index invalid invoked is "
        "it its left length less list match matches memory message nil no none not null number "
        "object of on or out panic pointer raise range received result right runtime segfault "
        "segmentation should specified status strictly test than that the these this thrown time "
        "timed timeout times to tobe tobedefined tobefalsy tobegreaterthan tobelessthan tobenull "
        "tobetruthy toequal tohavebeencalled tohavebeencalledtimes tohavelength tostrictequal true "
        "truthy undefined using value values want wanted was were which with within zero address "
        "contains diff differing extra first full get item items more omitting one show use vv "
        "after java lang org junit opentest0j system xunit sdk nunit phpunit framework",
        ' ');
    return std::set<std::string_view>(words.begin(), words.end());
  }();
  const bool is_number = word.find_first_not_of("0123456789") == std::string::npos;
  return word.size() > 1 && !is_number && !word.ends_with("Error") &&
         !word.ends_with("Exception") && !stock.contains(ascii_lower(word));
}

std::vector<std::string> telling_of(std::vector<std::string> words) {
  std::erase_if(words, std::not_fn(says_something));
  return words;
}

std::vector<std::string> error_classes(const std::string& type, const std::string& head) {
  static const RE2 stated(R"((\w+)\s*$)", RE2::Latin1);
  static const RE2 named(
      R"(\b([A-Z]\w*(?:Error|Exception)|E[A-Z]{4,}|ERR_[A-Z_]+|SIG[A-Z]{3,4})\b)", RE2::Latin1);
  static const RE2 no_class("(?i)error|fail(ure|ed)?|expected");
  std::vector<std::string> classes;
  collect(type, stated, classes);
  collect(head, named, classes);
  std::erase_if(classes, [](const std::string& name) { return RE2::FullMatch(name, no_class); });
  std::ranges::sort(classes);
  return classes;
}

// A bare 404 is a status only where HTTP is spoken of, or beside a status of success.
std::vector<std::string> http_statuses(const std::string& head) {
  static const RE2 status(
      R"((?:^|[^\w.:-]|[a-z]:)(20[0-6]|30[1-8]|4[01]\d|42\d|431|451|50\d|52\d)(?:$|[^\w.]|\.\s|\.$))",
      RE2::Latin1);
  static const RE2 of_http(
      R"((?i:http|status|respon[sd]|gateway)|\b(GET|POST|PUT|DELETE|20[014])\b)", RE2::Latin1);
  std::vector<std::string> statuses;
  if (RE2::PartialMatch(head, of_http)) collect(head, status, statuses);
  return statuses;
}

// A database or a broker that is down, or a full disk, breaks whatever code touches it.
std::vector<std::string> outages(const std::string& head) {
  static const RE2 outage(
      R"((?:[\d\]]:|port[ =])(1433|1521|3306|5432|5672|6379|9092|9200|11211|27017)\b)",
      RE2::Latin1);
  static const RE2 exhausted("(?i)(no space left on device|too many open files)", RE2::Latin1);
  std::vector<std::string> found;
  collect(head, outage, found);
  collect(head, exhausted, found);
  return found;
}

std::string first_quoted(const std::string& masked) {
  static const RE2 quoted(R"re((?:^|\W)(?:'([^'\n]+)'|"([^"\n]+)"))re", RE2::Latin1);
  std::string single;
  std::string twin;
  RE2::PartialMatch(masked, quoted, &single, &twin);
  return join(words_in(single + twin), " ");
}

std::string title_of(const std::string& type, const TraceParts& parts,
                     const std::vector<std::string>& classes) {
  constexpr std::size_t enough_bytes = 60;
  std::string title;
  for (const std::string& line : parts.head) {
    if (title.size() < enough_bytes) title += line + ' ';
  }
  const auto is_missing = [&](const std::string& name) {
    return type.ends_with(name) && title.find(name) == std::string::npos;
  };
  if (const auto name = std::ranges::find_if(classes, is_missing); name != classes.end()) {
    title = title.empty() ? *name : *name + ": " + title;
  }
  return title.empty() ? "(no message)" : squeeze_space(utf8_prefix(title, title_bytes));
}

std::string name_of(const TraceFrame& frame) { return frame.file + ' ' + frame.function; }

void locate(FailureFingerprint& print, const std::vector<TraceFrame>& frames, bool is_vague) {
  for (const TraceFrame& frame : frames) {
    if (frame.owner == FrameOwner::test) break;
    if (print.place.empty()) {
      print.place = name_of(frame);
    } else if (print.callers.size() < most_callers) {
      print.callers.push_back(name_of(frame));
    }
  }
  if (!is_vague) return;
  // A file alone holds many assertions.
  print.needs_test = frames.empty() || frames.front().function.empty();
  if (!frames.empty()) print.place = name_of(frames.front());
}

FailureFingerprint fingerprint_of(const std::string& type, const TraceParts& parts) {
  static const RE2 kept_number(R"(\b([A-Z]{1,4}\d{3,5}|[1-9]\d{0,2})\b)", RE2::Latin1);
  const std::string head = without_places(join(parts.head, "\n"));
  const std::string masked = with_placeholders(head);

  const std::vector<std::string> classes = error_classes(type, masked);
  const std::vector<std::string> statuses = http_statuses(head);
  const std::vector<std::string> down = outages(head);
  std::vector<std::string> codes = statuses;
  // "got 3" is a value, though logs keep it.
  static const RE2 value(R"((?i)\b(got|returned)\W+\d{1,2}\b|\b(got|returned)\W+[^45\D]\d\d\b)");
  std::string plain = masked;
  RE2::GlobalReplace(&plain, value, "\\1\\2 0");
  collect(plain, kept_number, codes);

  FailureFingerprint print;
  print.title = title_of(type, parts, classes);
  print.kind = join(classes, " ") + '|' + join(codes, " ") + '|' + join(down, " ");
  print.words = words_in(plain);
  print.telling = telling_of(print.words);
  const bool http_failed = std::ranges::any_of(statuses, [](auto& code) { return code[0] > '3'; });
  if (down.empty()) locate(print, parts.frames, print.telling.empty() && !http_failed);
  if (print.place.empty() && down.empty()) print.subject = first_quoted(plain);
  // The head is then a guess, and may be a preamble that every test prints.
  if (!parts.output.empty()) {
    print.subject = join(words_in(with_placeholders(without_places(parts.output))), " ");
  }
  print.masked = std::move(plain);
  return print;
}

// A function that checks or imports for others fails alike for any fault.
bool has_a_site(const TraceParts& parts, const std::string& statement, bool is_assertion) {
  if (parts.frames.empty() || parts.frames.front().function.empty()) return false;
  const bool is_test_helper =
      parts.frames.front().owner == FrameOwner::test && parts.frames.size() > 1;
  return !(is_assertion && is_test_helper) && !is_failed_import(statement);
}

// The keys that join one error across tests, whatever each adds to it.
void add_keys(FailureFingerprint& print, const std::string& type, const TraceParts& parts) {
  if (!parts.output.empty()) return;
  const std::string statement = statement_in(parts.head);
  const FailureFingerprint own = fingerprint_of(type, {.head = {statement}});
  const std::vector<std::string> plain = words_in(without_values(own.masked));
  const bool is_assertion = is_assertion_or_timeout(type) || is_assertion_or_timeout(statement);
  if (has_a_site(parts, statement, is_assertion)) {
    print.keys.push_back(print.kind + '\n' + name_of(parts.frames.front()) + '\n' +
                         join(plain, " "));
  }
  // Frameworks wrap any error as a failed assertion, so only the words count here.
  static const RE2 wrapper(R"(^[\w.]*Assertion\w*( \[\w+\])?: )");
  std::string message = statement;
  RE2::Replace(&message, wrapper, "");
  const bool is_outage = signal_of(message) == Signal::cause && !is_assertion;
  const bool says_enough = telling_of(plain).size() >= least_telling_words ||
                           (!own.subject.empty() && !own.telling.empty()) || is_outage ||
                           is_failed_import(statement);
  // With no frames, nothing else could tell two of one text apart.
  const bool is_bare_error =
      parts.frames.empty() && !is_assertion && own.words.size() > 2 && !own.kind.starts_with('|');
  if (!is_bare_error && (!says_enough || is_said_of_any_fault(message))) return;
  print.keys.push_back(own.kind + '\n' + join(own.words, " "));
  print.core = core_of(own);
}

// Programs chain their context before an error and its details after, so the clause that says most
// stands for the line. Which name it is about is left out, as is which fault of a server it met.
std::optional<FailureFingerprint> script_fingerprint(const TestFailure& failure) {
  static const RE2 clause(R"((.+?)(?::\s|[;(]|\.\s|\s-\s|$))", RE2::Latin1);
  static const RE2 server_fault(R"(\b5\d\d\b)");
  const std::optional<std::string> line = error_of_script(failure.trace);
  if (!line) return std::nullopt;
  FailureFingerprint print = fingerprint_of(failure.type, {.head = {*line}});
  std::vector<std::string> clauses;
  collect(without_values(print.masked), clause, clauses);
  std::vector<std::string> longest;
  for (const std::string& each : clauses) {
    std::vector<std::string> words = words_in(ascii_lower(each));
    if (words.size() >= longest.size()) longest = std::move(words);
  }
  const bool has_class = !print.kind.starts_with('|');
  if (longest.empty() && !has_class) longest = print.telling;
  std::string kind = print.kind;
  RE2::GlobalReplace(&kind, server_fault, "500");
  print.needs_test = longest.empty() && !has_class;
  if (print.needs_test) return print;
  print.core = kind + "\n\n" + join(longest, " ");
  print.keys = {print.core};
  // A name may be a plain word, so a long clause may differ in one.
  for (std::size_t at = 0; longest.size() > short_clause_words && at < longest.size(); ++at) {
    std::vector<std::string> others = longest;
    others[at] = "*";
    print.keys.push_back(kind + "\n\n" + join(others, " "));
  }
  return print;
}

}  // namespace

std::string family_of(const FailureFingerprint& print, std::string_view scope) {
  return print.kind + '\n' + print.place + '\n' + print.subject + '\n' + std::string(scope);
}

std::string core_of(const FailureFingerprint& print, std::string_view scope) {
  const std::span<const std::string> words = print.telling;
  return family_of(print, scope) + '\n' +
         join(words.first(std::min(core_words, words.size())), " ");
}

FailureFingerprint failure_fingerprint(const TestFailure& failure) {
  // Node's own runner wraps every error in one of its own.
  constexpr std::string_view wrapped = "failureType: 'testCodeFailure',\n  cause: ";
  if (const std::size_t at = failure.trace.rfind(wrapped); at != std::string::npos) {
    return failure_fingerprint({.trace = failure.trace.substr(at + wrapped.size())});
  }
  const TraceParts parts = trace_parts(failure);
  if (!parts.is_stated && is_log_of_a_script(failure.trace)) {
    if (auto print = script_fingerprint(failure)) return std::move(*print);
  }
  FailureFingerprint print = fingerprint_of(failure.type, parts);
  add_keys(print, failure.type, parts);
  return print;
}

FailureFingerprint line_fingerprint(std::string line) {
  return fingerprint_of("", {.head = {std::move(line)}});
}

}  // namespace assay::flaky
