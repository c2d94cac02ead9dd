#include "flaky/tests/test_baseline.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/io/byte_source.h"
#include "support/json/json.h"
#include "support/text/redact.h"

namespace assay::flaky {
namespace {

constexpr int baseline_format = 1;

class BaselineReader {
 public:
  explicit BaselineReader(const Path& file) : place_{file.string()} {}

  TestBaseline read(const Json& json) const {
    const Json& format = member_of(json, "format");
    if (!format.is_number_integer()) refuse("its \"format\" is missing, or is no whole number");
    if (format != baseline_format) {
      throw Error(place_,
                  fmt::format("the baseline has format {}, and this assay reads format {}",
                              dump_json(format), baseline_format),
                  {"update assay, or save the baseline again with --save-baseline"});
    }
    TestBaseline baseline;
    if (json.contains("tests")) {
      for (const Json& test : list(json, "tests")) {
        if (text_in(test, "verdict").empty()) refuse("a test has no \"verdict\"");
        if (text_in(test, "verdict") != "regression") continue;
        baseline.regressions.insert(id_of(test));
        for (const Json& platform : member_of(test, "platforms")) {
          baseline.platforms[id_of(test)].insert(id_of(platform));
        }
      }
      if (const Json& earlier = member_of(json, "baseline"); earlier.contains("unconfirmed")) {
        add_ids(list(earlier, "unconfirmed"), baseline.regressions);
      }
    } else {
      add_ids(list(json, "regressions"), baseline.regressions);
      baseline.platforms = lists_in(json, "platforms");
      baseline.failing = lists_in(json, "failing");
    }
    add_ids(list(json, "clusters"), baseline.clusters);
    return baseline;
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw Error(place_, "not a baseline of tests: " + why,
                {"make one with `assay tests analyze PATH --save-baseline FILE`"});
  }

  const Json& list(const Json& object, const char* key) const {
    const Json& value = member_of(object, key);
    if (!value.is_array()) refuse(fmt::format("it has no list \"{}\"", key));
    return value;
  }

  std::string id_of(const Json& entry) const {
    const Json& id = entry.is_object() ? member_of(entry, "id") : entry;
    if (!id.is_string()) refuse("an id is missing, or is not text");
    return redact_name(id.get<std::string>());
  }

  void add_ids(const Json& entries, std::set<std::string>& ids) const {
    for (const Json& entry : entries) ids.insert(id_of(entry));
  }

  TestBaseline::ListsByTest lists_in(const Json& json, const char* key) const {
    const Json& lists = member_of(json, key);
    if (!lists.is_null() && !lists.is_object()) refuse(fmt::format("its \"{}\" is no object", key));
    TestBaseline::ListsByTest read;
    for (const auto& entry : lists.items()) {
      add_ids(list(lists, entry.key().c_str()), read[entry.key()]);
    }
    return read;
  }

  Place place_;
};

// People commit the file, and an id to a line makes its changes easy to review.
Json one_to_a_line(const std::set<std::string>& ids) {
  std::string lines;
  for (const std::string& id : ids) lines += (lines.empty() ? "\n    " : ",\n    ") + dump_json(id);
  return verbatim_json(ids.empty() ? "[]" : "[" + lines + "\n  ]");
}

}  // namespace

TestBaseline read_test_baseline(const Path& file, const Limits& limits) {
  return BaselineReader(file).read(parse_json(read_text(file, limits), {file.string()}, limits));
}

std::string saved_test_baseline(const TestAnalysis& analysis) {
  TestBaseline baseline;
  baseline.regressions.insert(analysis.unconfirmed.begin(), analysis.unconfirmed.end());
  for (const TestFinding& finding : analysis.findings) {
    const std::string& id = analysis.history.tests[finding.test].id;
    if (finding.verdict == TestVerdict::regression) {
      baseline.regressions.insert(id);
      for (const std::string& platform : finding.platforms) baseline.platforms[id].insert(platform);
    } else if (!finding.removed) {
      for (const std::string& error : finding.open_errors) baseline.failing[id].insert(error);
    }
  }
  for (const FailureCluster& cluster : analysis.clusters) baseline.clusters.insert(cluster.id);
  return pretty_json({{"format", baseline_format},
                      {"regressions", one_to_a_line(baseline.regressions)},
                      {"platforms", baseline.platforms},
                      {"failing", baseline.failing},
                      {"clusters", one_to_a_line(baseline.clusters)}});
}

}  // namespace assay::flaky
