#include "harness/report/junit.h"

#include <pugixml.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "support/text/display.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Result = JunitCase::Result;

std::string xml_safe(std::string_view whole) {
  const std::string text = redact_keys(whole);
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  return join(lines, "\n");
}

void add_case(const JunitCase& test, const std::string& suite, pugi::xml_node parent) {
  constexpr std::array elements{"", "failure", "error", "skipped"};
  pugi::xml_node node = parent.append_child("testcase");
  node.append_attribute("classname") = printable(suite).c_str();
  node.append_attribute("name") = printable(test.name).c_str();
  if (test.result != Result::passed) {
    pugi::xml_node outcome = node.append_child(elements.at(static_cast<std::size_t>(test.result)));
    outcome.append_attribute("message") = printable(test.message).c_str();
    outcome.text() = xml_safe(test.output).c_str();
  } else if (!test.message.empty()) {
    node.append_child("system-out").text() = xml_safe(test.message).c_str();
  }
}

}  // namespace

std::string junit_xml(const std::vector<JunitSuite>& suites) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  for (const JunitSuite& suite : suites) {
    pugi::xml_node node = root.append_child("testsuite");
    node.append_attribute("name") = printable(suite.name).c_str();
    node.append_attribute("tests") = suite.cases.size();
    for (const auto& [name, result] : {std::pair("failures", Result::failed),
                                       {"errors", Result::error},
                                       {"skipped", Result::skipped}}) {
      node.append_attribute(name) = std::ranges::count(suite.cases, result, &JunitCase::result);
    }
    for (const JunitCase& test : suite.cases) add_case(test, suite.name, node);
  }
  std::ostringstream text;
  document.save(text, "  ");
  // Printed in CI, a line of a case could be a command. A reference reads the same, and is none.
  std::string xml = text.str();
  static const RE2 line_start(R"((?m)^([\t\pZ]*)::)");
  RE2::GlobalReplace(&xml, line_start, R"(\1&#58;:)");
  RE2::GlobalReplace(&xml, R"(##((?:vso|teamcity)?\[))", R"(#&#35;\1)");
  return xml;
}

}  // namespace assay
