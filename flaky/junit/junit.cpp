#include "flaky/junit/junit.h"

#include <pugixml.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <string_view>

#include "flaky/junit/junit_origin.h"
#include "flaky/junit/junit_runner.h"
#include "flaky/junit/junit_text.h"
#include "support/io/byte_source.h"
#include "support/io/read_buffer.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

using Node = pugi::xml_node;

// Without the prefix of a namespace.
std::string_view tag_of(const Node& node) {
  const std::string_view tag = node.name();
  return tag.substr(tag.find(':') + 1);
}

bool is_suite(const Node& node) {
  const std::string_view tag = tag_of(node);
  return tag == "testsuite" || tag == "testsuites";
}

std::string text_within(const Node& node) {
  std::string text;
  for (const Node part : node.children()) text += part.value();
  return text;
}

// XML names its own encoding. .NET declares UTF-16 in files that are not, so only a mark counts for
// that.
std::string declared_encoding(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return "UTF-16";
  if (start.starts_with("<\0"sv)) return "UTF-16LE";
  static const RE2 declaration(R"((?i)^<\?xml[^>]* encoding=["']([\w-]+))", RE2::Latin1);
  std::string name;
  return RE2::PartialMatch(start, declaration, &name) && !ascii_lower(name).starts_with("utf")
             ? name
             : "UTF-8";
}

std::string load_text(const Path& path, Limits limits) {
  limits.encoding = declared_encoding(ReadBuffer(open_bytes(path, limits)).peek(100));
  std::string text;
  std::error_code unknown;
  const std::size_t size = std::filesystem::file_size(path, unknown);
  if (!unknown) text.reserve(std::min(size, limits.case_bytes) + 1);
  stream_text(path, limits, TextKind::log, [&](std::string_view piece) { text += piece; });
  // Tests print NULs, which would end the document.
  for (std::size_t at = text.find('\0'); at != text.npos; at = text.find('\0', at)) text[at] = ' ';
  return text;
}

// Parsing in place has changed the text, so it is read again.
Place place_at(const Path& path, const Limits& limits, std::ptrdiff_t offset) {
  const std::string text = load_text(path, limits);
  const auto before = std::string_view(text).substr(0, std::max<std::ptrdiff_t>(offset, 0));
  return {path.string(), 1 + static_cast<std::size_t>(std::ranges::count(before, '\n'))};
}

Node first_too_deep(const Node& parent, std::size_t room) {
  for (Node child = parent.first_child(); !child.empty(); child = child.next_sibling()) {
    if (child.type() != pugi::node_element) continue;
    if (room == 0) return child;
    if (const Node deep = first_too_deep(child, room - 1); !deep.empty()) return deep;
  }
  return {};
}

// The attributes and children of a `testcase` that matter.
struct Testcase {
  std::string_view name;
  std::string_view class_name;
  std::string_view file;
  Node failure;
  Node earlier_failure;
  Node output;
  bool failed = false;
  bool skipped = false;

  explicit Testcase(const Node& element) {
    for (auto each = element.first_attribute(); !each.empty(); each = each.next_attribute()) {
      const std::string_view key = each.name();
      if (key == "name") name = each.value();
      if (key == "classname" || (key == "class" && class_name.empty())) class_name = each.value();
      if (key == "file") file = each.value();
      if (key == "status" || key == "result") take_status(ascii_lower(each.value()));
    }
    bool to_do = false;
    for (Node child = element.first_child(); !child.empty(); child = child.next_sibling()) {
      const std::string_view tag = tag_of(child);
      if (tag == "failure" || tag == "error") {
        if (failure.empty()) failure = child;
        failed = true;
      } else if (tag == "flakyFailure" || tag == "flakyError" || tag == "rerunFailure" ||
                 tag == "rerunError") {
        if (earlier_failure.empty()) earlier_failure = child;
      } else if (tag == "skipped") {
        skipped = true;
        to_do = std::strcmp(child.attribute("type").value(), "todo") == 0;
      } else if (tag == "system-out") {
        output = child;
      }
    }
    // Node lets a test that is still to do fail, and nextest can be told to fail a flaky one.
    if (failed && (to_do || std::strcmp(failure.attribute("type").value(), "flaky failure") == 0)) {
      failed = false;
    }
  }

  void take_status(std::string_view status) {
    failed |= status.starts_with("fail") || status == "error";
    skipped |= status.starts_with("skip") || status == "notrun" || status == "disabled" ||
               status == "suppressed" || status == "ignored" || status == "pending";
  }
};

ReportedFailure failure_in(const Node& element, const Node& output) {
  std::string trace = text_within(element.child("stackTrace")) + text_within(element);
  // CTest says only "Failed", and keeps the reason in the output.
  if (trim(trace).empty()) trace = text_within(output);
  return {element.attribute("type").value(), element.attribute("message").value(),
          std::move(trace)};
}

// Playwright writes a test that passed on a retry as a plain pass, with the failed try's files.
bool has_files_of_a_failure(const Node& element, const Node& output) {
  if (!element.child("properties").find_child_by_attribute("name", "fail").empty()) return false;
  const std::string text = text_within(output);
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    return trim(line).starts_with("[[ATTACHMENT|") &&
           (line.ends_with("test-failed-1.png]]") || line.ends_with("error-context.md]]"));
  });
}

class ReportReader {
 public:
  JunitReport read(const Node& document) && {
    read_suite(document, "");
    for (std::size_t i = 0; i < tries_.size(); ++i) {
      ReportedTest& test = report_.tests[i];
      test.outcome = outcome_of(tries_[i], report_.names.c_str() + test.name_at);
    }
    return std::move(report_);
  }

 private:
  struct Suite {
    std::uint32_t number = 0;
    JunitRunner runner = JunitRunner::other;
    std::string name;
    std::string path;  // With the suites around it.
    std::string project;
    std::string_view file;

    // Neighbours mostly share these, so the start of their ids is made once.
    bool has_prefix = false;
    std::string_view last_class;
    std::string_view last_file;
    std::string prefix;
  };

  void read_suite(const Node& element, const std::string& outer) {
    Suite suite;
    suite.number = suites_++;
    suite.runner = runner_of(element);
    suite.file = element.attribute("file").value();
    if (tag_of(element) == "testsuite") {
      suite.name = clean_report_name(element.attribute("name").value(), scratch_);
    }
    const std::string own = without_machine_path(suite.name);
    suite.path = outer + (outer.empty() || own.empty() ? "" : "::") + own;
    if (suite.runner == JunitRunner::playwright) {
      suite.project = clean_report_name(element.attribute("hostname").value(), scratch_);
    }
    note_run(element, suite.runner);
    for (Node child = element.first_child(); !child.empty(); child = child.next_sibling()) {
      if (tag_of(child) == "testcase") {
        read_testcase(child, Testcase(child), suite);
      } else if (is_suite(child)) {
        read_suite(child, suite.path);
      }
    }
    if (is_suite(element)) read_fault_of_suite(element, suite);
  }

  // Such as a module that would not load. It stands as a test, so that it cannot pass unseen.
  void read_fault_of_suite(const Node& element, Suite& suite) {
    Testcase whole(element);
    const bool is_empty = element
                              .find_child([](const Node& child) {
                                return tag_of(child) == "testcase" || is_suite(child);
                              })
                              .empty();
    const bool declares_one =
        element.attribute("failures").as_int() > 0 || element.attribute("errors").as_int() > 0;
    if (whole.failure.empty() && !(is_empty && declares_one)) return;
    whole.failed = true;
    whole.class_name = whole.name;
    whole.name = "(suite)";
    read_testcase(element, whole, suite);
  }

  void note_run(const Node& suite, JunitRunner runner) {
    report_.dated |= !suite.attribute("timestamp").empty();
    const auto property = [&](const char* name) -> std::string {
      const Node found = suite.child("properties").find_child_by_attribute("name", name);
      return found.attribute("value").value();
    };
    if (report_.host.empty() && runner != JunitRunner::playwright) {
      report_.host = clean_report_name(suite.attribute("hostname").value(), scratch_);
    }
    if (trim(report_.system).empty()) {
      report_.system = join(std::vector{property("os.name"), property("os.arch"), property("os"),
                                        property("platform"), property("go.version")},
                            " ");
    }
    if (!report_.seed.empty()) return;
    report_.seed =
        runner == JunitRunner::rspec ? property("seed") : suite.attribute("random_seed").value();
  }

  static std::string prefix_of(const Suite& suite, std::string_view class_name,
                               std::string_view file) {
    switch (suite.runner) {
      // These name a suite after themselves, a worker or the platform.
      case JunitRunner::pytest:
      case JunitRunner::pytest_with_reruns:
      case JunitRunner::rspec:
      case JunitRunner::googletest:
      case JunitRunner::ctest:
        return test_id_prefix("", "", "", class_name);
      default:
        break;
    }
    // Within a suite named after the class, PHPUnit's outer ones tell only how it was started.
    std::string dotted = suite.name.substr(0, suite.name.find("::"));
    std::ranges::replace(dotted, '\\', '.');
    const bool is_class = dotted == class_name && class_name.find(' ') == class_name.npos &&
                          (file.ends_with(".php") || class_name.find('.') != class_name.npos);
    return test_id_prefix(suite.project, file, is_class ? "" : suite.path, class_name);
  }

  void make_id(const Testcase& test, Suite& suite) {
    // Jest, CTest and others repeat the name as the class.
    const std::string_view class_name = test.class_name == test.name ? "" : test.class_name;
    if (!suite.has_prefix || class_name != suite.last_class || test.file != suite.last_file) {
      suite.prefix = prefix_of(suite, clean_report_name(class_name, scratch_), test.file);
      suite.has_prefix = true;
      suite.last_class = class_name;
      suite.last_file = test.file;
    }
    id_ = suite.prefix;
    const std::string_view name = clean_report_name(test.name, scratch_);
    append_stable_name(id_, name);
    if (name.empty() && id_.ends_with("::")) id_.resize(id_.size() - 2);
  }

  void add_test(const Testcase& test, const Suite& suite) {
    report_.tests.push_back({.name_at = report_.names.size()});
    tries_.push_back({.suite = suite.number, .runner = suite.runner});
    for (const auto part : {test.name, std::string_view(suite.name), test.class_name, test.file}) {
      report_.names.append(part).push_back('\0');
    }
  }

  void read_testcase(const Node& element, Testcase test, Suite& suite) {
    if (test.file.empty()) test.file = suite.file;
    const bool passed = !test.failed && !test.skipped;
    report_.passed += passed ? 1 : 0;
    report_.failed += test.failed ? 1 : 0;
    report_.skipped += !passed && !test.failed ? 1 : 0;
    // An interrupted pytest ends with an element that names nothing.
    if (!test.failed && test.name.empty() && test.class_name.empty()) return;

    make_id(test, suite);
    const std::uint32_t number = report_.ids.add(id_.empty() ? "(unnamed)" : std::string_view(id_));
    if (number == tries_.size()) {
      add_test(test, suite);
    } else {
      report_.tests[number].repeated = true;
    }
    if (!passed && !test.failed) return;

    JunitTries& tries = tries_[number];
    ++(passed ? tries.passed : tries.failed);
    tries.last_failed = test.failed;
    tries.in_one_suite &= tries.suite == suite.number;
    tries.retried |=
        passed && (!test.earlier_failure.empty() || (suite.runner == JunitRunner::playwright &&
                                                     has_files_of_a_failure(element, test.output)));
    ReportedTest& reported = report_.tests[number];
    if (reported.failure == ReportedTest::none && (test.failed || !test.earlier_failure.empty())) {
      reported.failure = static_cast<std::uint32_t>(report_.failures.size());
      report_.failures.push_back(test.failed ? failure_in(test.failure, test.output)
                                             : failure_in(test.earlier_failure, {}));
    }
  }

  JunitReport report_;
  std::vector<JunitTries> tries_;
  std::uint32_t suites_ = 0;
  std::string id_;
  std::string scratch_;
};

// Test names keep the ids that they have in the original.
struct Redactor : pugi::xml_tree_walker {
  bool changed = false;

  // `setting` is the name that the value goes by, which may be all that tells of a secret.
  template <typename Holder>
  void mask(Holder holder, const std::string& setting, bool is_name) {
    const std::string_view value = holder.value();
    std::string masked = is_name ? redact_name(value) : redact_secrets(value);
    if (!setting.empty() && redact_secrets(setting + "=value") != setting + "=value")
      masked = "***";
    if (masked == value || trim(value).empty()) return;
    holder.set_value(masked.c_str());
    changed = true;
  }

  bool for_each(Node& node) override {
    mask(node, node.type() == pugi::node_element ? "" : node.parent().name(), false);
    for (const pugi::xml_attribute each : node.attributes()) {
      const std::string key = each.name();
      mask(each, key == "value" ? node.attribute("name").value() : key,
           key == "name" || key == "classname" || key == "class");
    }
    return true;
  }
};

}  // namespace

std::optional<std::string> redacted_junit(const Path& path, const Limits& limits) {
  std::string text = load_text(path, limits);
  pugi::xml_document document;
  document.load_buffer_inplace(
      text.data(), text.size(),
      pugi::parse_cdata | pugi::parse_escapes | pugi::parse_comments | pugi::parse_ws_pcdata,
      pugi::encoding_utf8);
  Redactor redactor;
  document.traverse(redactor);
  if (!redactor.changed) return std::nullopt;
  std::ostringstream xml;
  document.save(xml, "", pugi::format_raw);
  return xml.str();
}

std::optional<double> junit_timestamp(const Path& path, const Limits& limits) {
  constexpr std::size_t start_bytes = 1 << 16;
  constexpr double year_2000 = 946'684'800;  // Jest dates a suite that did not run to 1970.
  static const RE2 stamp(R"(<(?:\w+:)?testsuites?(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*?)"
                         R"(\s+timestamp\s*=\s*["']([^"']*?)(?: UTC| GMT)?["'])",
                         RE2::Latin1);
  if (!std::filesystem::is_regular_file(path)) return std::nullopt;  // A pipe is read only once.
  std::string start(ReadBuffer(open_bytes(path, limits)).peek(start_bytes));
  std::erase(start, '\0');  // Which leaves the ASCII of UTF-16 and UTF-32.
  re2::StringPiece rest(start);
  for (std::string text; RE2::FindAndConsume(&rest, stamp, &text);) {
    const std::optional<double> time = parse_run_time(text);
    if (time && *time >= year_2000) return time;
  }
  return std::nullopt;
}

ReportedName JunitReport::name_of(const ReportedTest& test) const {
  ReportedName parts;
  std::string scratch;
  std::size_t at = test.name_at;
  for (std::string* part : {&parts.name, &parts.suite, &parts.class_name, &parts.file}) {
    const std::string_view raw = names.c_str() + at;
    *part = clean_report_name(raw, scratch);
    at += raw.size() + 1;
  }
  return parts;
}

JunitReport read_junit(const Path& path, const Limits& limits) {
  std::string text = load_text(path, limits);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer_inplace(
      text.data(), text.size(), pugi::parse_cdata | pugi::parse_escapes, pugi::encoding_utf8);
  const Node root = document.document_element();
  const std::string tag(tag_of(root));
  // A name that was cut short with its file is not that of another format.
  if (!root.empty() && !is_suite(root) && (parsed || !root.first_child().empty())) {
    const bool dotnet = tag == "TestRun" || tag == "test-run" || tag == "assemblies";
    throw NotJunit({path.string()}, "not a JUnit report: it begins with <" + tag + ">",
                   {dotnet ? "write one with `dotnet test --logger junit` (JunitXml.TestLogger)"
                           : "a report begins with <testsuites> or <testsuite>"});
  }
  if (!parsed) {
    throw Error(place_at(path, limits, root.empty() ? 0 : parsed.offset),
                "broken XML: " + ascii_lower(parsed.description()),
                {"if the runner was stopped while writing it, remove the file"});
  }
  if (const Node deep = first_too_deep(document, limits.nesting); !deep.empty()) {
    throw Error(place_at(path, limits, deep.offset_debug()),
                "elements nest more than " + std::to_string(limits.nesting) + " deep",
                {"raise the limit with --max-nesting"});
  }
  return ReportReader().read(document);
}

}  // namespace assay::flaky
