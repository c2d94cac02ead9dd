#pragma once

#include <gmock/gmock.h>

#include <numeric>

#include "tests/kit/program.h"

namespace assay {

// Right, except on the cases in wrong.json, and every other time on those in flaky.json.
constexpr const char* slipping_program = R"(
import collections, json, sys
wrong, flaky = (json.load(open(name + ".json")) for name in ("wrong", "flaky"))
asked = collections.Counter()
for line in sys.stdin:
    n = int(json.loads(line)["id"][1:])
    asked[n] += 1
    slip = n in wrong or (n in flaky and asked[n] % 2 == 0)
    print(json.dumps({"label": ["billing", "delivery", "refund"][(n + slip) % 3]}), flush=True)
)";

inline std::vector<int> first(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

class Tracking : public testing::Test {
 protected:
  Tracking() {
    assay.write("classifier.py", slipping_program);
    assay.write("flaky.json", "[]");
    assay.write_rows("c.jsonl", tickets(90));
  }

  Path evaluate(const std::vector<int>& wrong, const Arguments& more = {}) {
    assay.write("wrong.json", Json(wrong).dump());
    Arguments arguments{"eval", "c.jsonl", "-c", "exec:python3 classifier.py"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return assay.only_run(arguments).at("path").get<std::string>();
  }

  std::string commit() {
    const std::string folder = assay.path().string();
    EXPECT_TRUE(output_of({"git", "init", "-q", folder}));
    EXPECT_TRUE(
        output_of({"git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com",
                   "-c", "commit.gpgsign=false", "commit", "-q", "--allow-empty", "-m", "Change"}));
    return output_of({"git", "-C", folder, "rev-parse", "HEAD"}).value_or("").substr(0, 40);
  }

  Json timeline(int status, Arguments arguments = {}) const {
    arguments.insert(arguments.begin(), "history");
    return assay.json(arguments, status).at("classifiers").at(0);
  }

  void edit(const Path& file, const std::function<void(Json&)>& change) const {
    Json json = Json::parse(assay.read(file));
    change(json);
    assay.write(file, json.dump());
  }

  std::string refusal(const Arguments& arguments) const {
    const Finished finished = assay.run(arguments);
    EXPECT_EQ(finished.status, 2) << finished.out;
    return finished.err;
  }

  Program assay;
};

}  // namespace assay
