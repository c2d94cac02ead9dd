#include "flaky/junit/junit_runner.h"

#include <pugixml.hpp>
#include <re2/re2.h>

#include <string>

#include "flaky/junit/junit_text.h"

namespace assay::flaky {
namespace {

std::string_view text_of(const pugi::xml_node& node, const char* attribute) {
  return node.attribute(attribute).value();
}

// A try that was run again is written as an empty `testcase`, and left out of the suite's count.
bool has_uncounted_tries(const pugi::xml_node& suite) {
  std::size_t elements = 0;
  for (const pugi::xml_node test : suite.children("testcase")) {
    const pugi::xml_node error = test.child("error");
    const bool second_part = !error.empty() &&
                             text_of(error, "message").find("teardown") != std::string_view::npos &&
                             !test.previous_sibling("testcase").child("failure").empty();
    if (!second_part) ++elements;
  }
  return suite.attribute("tests").as_ullong(elements) < elements;
}

bool is_playwright(const pugi::xml_node& suite) {
  const std::string_view host = text_of(suite, "hostname");
  if (host == "chromium" || host == "firefox" || host == "webkit") return true;
  const std::string_view name = text_of(suite, "name");
  return !suite.parent().attribute("id").empty() &&
         name == text_of(suite.child("testcase"), "classname") && is_script_file(name);
}

bool is_gradle(const pugi::xml_node& suite) {
  // Tools that merge reports rewrite the suite, but keep Gradle's way of naming a method.
  static const RE2 java_class(R"((?:[a-z]\w*\.)+[A-Z][\w$]*)");
  if (text_of(suite.child("testcase"), "name").ends_with("()") &&
      RE2::FullMatch(text_of(suite, "name"), java_class)) {
    return true;
  }
  std::string order;
  for (const pugi::xml_attribute attribute : suite.attributes()) {
    order.append(attribute.name()).push_back(' ');
  }
  return order == "name tests skipped failures errors timestamp hostname time " &&
         !suite.child("properties").empty() && !suite.child("system-err").empty();
}

bool is_go(const pugi::xml_node& suite) {
  if (!suite.child("properties").find_child_by_attribute("name", "go.version").empty()) return true;
  static const RE2 package(R"([a-z0-9.-]+\.[a-z]+/[\w./-]+)");
  return text_of(suite.child("testcase"), "name").starts_with("Test") &&
         RE2::FullMatch(text_of(suite, "name"), package);
}

// Unlike a display name or "[1] true", which several methods of a class can share.
bool is_method_name(std::string_view name) {
  static const RE2 method(R"([a-z_]\w*(?:\[\d+\])?|[^()\[\]]+\((?:[A-Z]\w*(?:, )?)*\))");
  return RE2::FullMatch(name, method);
}

}  // namespace

JunitRunner runner_of(const pugi::xml_node& suite) {
  const std::string_view name = text_of(suite, "name");
  const pugi::xml_node first = suite.child("testcase");
  if (name == "pytest" || text_of(suite.parent(), "name") == "pytest tests") {
    return has_uncounted_tries(suite) ? JunitRunner::pytest_with_reruns : JunitRunner::pytest;
  }
  if (name.starts_with("rspec") && name.find_first_not_of("0123456789", 5) == name.npos) {
    return JunitRunner::rspec;
  }
  if (!first.attribute("status").empty() && !suite.attribute("disabled").empty()) {
    const std::string_view class_name = text_of(first, "classname");
    if (class_name == name) return JunitRunner::googletest;
    if (class_name == text_of(first, "name")) return JunitRunner::ctest;
  }
  if (is_playwright(suite)) return JunitRunner::playwright;
  if (is_gradle(suite)) return JunitRunner::gradle;
  return is_go(suite) ? JunitRunner::go : JunitRunner::other;
}

ReportedOutcome outcome_of(const JunitTries& tries, std::string_view name) {
  using enum ReportedOutcome;
  const JunitRunner runner = tries.in_one_suite || tries.runner == JunitRunner::playwright
                                 ? tries.runner
                                 : JunitRunner::other;
  if (tries.passed == 0) return tries.failed == 0 ? skipped : failed;
  if (tries.failed == 0) {
    const bool rerun = runner == JunitRunner::pytest_with_reruns && tries.passed > 1;
    return tries.retried || rerun ? passed_on_retry : passed;
  }
  if (runner == JunitRunner::go || runner == JunitRunner::playwright) return passed_on_retry;
  if (tries.last_failed) return failed;
  if (runner == JunitRunner::pytest || runner == JunitRunner::pytest_with_reruns) {
    return passed_on_retry;
  }
  if (tries.passed > 1) return failed;
  return runner == JunitRunner::gradle && is_method_name(name) ? passed_on_retry
                                                               : failed_then_passed;
}

}  // namespace assay::flaky
