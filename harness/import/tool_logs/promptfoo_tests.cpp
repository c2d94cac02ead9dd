#include "harness/import/tool_logs/promptfoo_tests.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/import/tool_logs/logged_run.h"
#include "harness/store/prediction_columns.h"
#include "support/hash.h"
#include "support/text/text.h"

namespace assay {
namespace {

struct LabelAssertion {
  std::vector<std::string> accepted;
  const LooseJson* source = nullptr;
};

// Fills in "{{name}}". Empty for any other template, and for what only promptfoo can load.
std::string asserted_label(const LooseJson& value, const LooseJson& vars) {
  std::string text(trim(value.text()));
  if (text.starts_with("{{") && text.ends_with("}}")) {
    const std::string_view name = trim(std::string_view(text).substr(2, text.size() - 4));
    text = std::string(trim(vars[name].text()));
  }
  if (text.starts_with('{')) return std::string(trim(stated_label(LooseJson::parse(text)).text()));
  return text.starts_with("file://") || text.find("{{") != text.npos ? "" : text;
}

void add_label_assertions(const LooseJson& assertion, const LooseJson& vars, bool negated,
                          std::vector<LabelAssertion>& found) {
  for (const LooseJson& inner : assertion["assert"].children()) {
    add_label_assertions(inner, vars, negated, found);
  }
  std::string_view type = assertion["type"].text();
  if (type.starts_with("not-") != negated) return;
  if (negated) type.remove_prefix(type.find('-') + 1);
  const LooseJson& value = assertion["value"];
  LabelAssertion label{.source = &assertion};
  if (type == "equals" || type == "contains" || type == "icontains" || type == "starts-with") {
    label.accepted.push_back(asserted_label(value, vars));
  } else if (value.is_list() && (type == "contains-any" || type == "icontains-any")) {
    for (const LooseJson& item : value.children()) {
      label.accepted.push_back(asserted_label(item, vars));
    }
  }
  std::erase(label.accepted, "");
  if (!label.accepted.empty()) found.push_back(std::move(label));
}

// The same wherever the members stand and however the file is indented.
std::string canonical_text(const LooseJson& value) {
  if (value.is_plain()) return std::string(value.text());
  std::vector<std::string> parts;
  for (const LooseJson& child : value.children()) {
    parts.push_back(child.name() + '\x1F' + canonical_text(child));
  }
  if (value.is_object()) std::ranges::sort(parts);
  return join(parts, "\x1E");
}

const LooseJson& member_in_role(const LooseJson& object, Use role) {
  static const LooseJson absent;
  const LooseJson* best = &absent;
  std::size_t best_rank = SIZE_MAX;
  for (const LooseJson& member : object.children()) {
    Column column = prediction_column(member.name());
    const std::string key = column_key(member.name());
    if (column.role == Use::one_slice && (key.starts_with("expected") || key == "answer")) {
      column = {Use::label, prediction_column("ground_truth").rank};
    }
    if (column.role != role || column.rank >= best_rank || !member.is_plain()) continue;
    best = &member;
    best_rank = column.rank;
  }
  return *best;
}

class PromptfooTestReader {
 public:
  PromptfooTestReader(std::span<const LooseJson> results, const LooseJson& table,
                      const std::string& label_column, const Place& place)
      : label_column_(label_column), place_(place) {
    for (const LooseJson& row : table["body"].children()) {
      table_tests_.try_emplace(canonical_text(row["test"]["vars"]), &row["test"]);
    }
    std::map<std::vector<std::string>, std::size_t> uses;
    std::size_t graded = 0;
    for (const LooseJson& result : results) {
      std::set<std::vector<std::string>> own;
      for (LabelAssertion& each : assertions_of(result)) own.insert(std::move(each.accepted));
      for (const auto& accepted : own) ++uses[accepted];
      if (!own.empty()) ++graded;
      std::set<std::string> denied;
      for (const LabelAssertion& each : assertions_of(result, true))
        denied.insert(each.accepted.front());
      for (const std::string& label : denied) ++tests_that_deny_[label];
      for (const LooseJson& var : vars_of(result).children()) {
        const auto [first, added] = first_values_.try_emplace(var.name(), var.text());
        if (added ? &result != &results.front() : first->second != var.text()) {
          if (!var.name().starts_with('_') && var.name() != "sessionId") varied_.insert(var.name());
        }
      }
    }
    std::erase_if(tests_that_deny_,
                  [&](const auto& entry) { return entry.second == results.size(); });
    for (const auto& [accepted, count] : uses) {
      if (count == graded) on_every_test_.insert(accepted);
    }
  }

  PromptfooTest read(const LooseJson& result) const {
    PromptfooTest test;
    const LooseJson& vars = vars_of(result);
    const LooseJson& metadata = test_of(result)["metadata"];
    const LooseJson& gold_var =
        label_column_.empty()
            ? member_in_role(vars, Use::label).or_else(member_in_role(metadata, Use::label))
            : stated_label(vars, label_column_).or_else(stated_label(metadata, label_column_));
    test.row.label = trim(gold_var.text());
    if (const std::optional<LabelAssertion> assertion = label_assertion(result, test.row.label)) {
      test.row.label = assertion->accepted.front();
      test.also_right.assign(assertion->accepted.begin() + 1, assertion->accepted.end());
    }
    if (test.row.label.empty() && label_column_.empty()) test.excluded = excluded_by(result);
    const bool var_is_gold = label_key(gold_var.text()) == label_key(test.row.label);
    describe(vars, metadata, var_is_gold ? gold_var.name() : "", test.row);
    return test;
  }

 private:
  static const LooseJson& vars_of(const LooseJson& result) {
    return result["testCase"]["vars"].or_else(result["vars"]);
  }

  const LooseJson& test_of(const LooseJson& result) const {
    if (result["testCase"].is_object()) return result["testCase"];
    const auto found = table_tests_.find(canonical_text(result["vars"]));
    return found == table_tests_.end() ? result["testCase"] : *found->second;
  }

  std::vector<LabelAssertion> assertions_of(const LooseJson& result, bool negated = false) const {
    std::vector<LabelAssertion> found;
    const LooseJson& grading = result["gradingResult"];
    for (const LooseJson& part : grading["componentResults"].children()) {
      add_label_assertions(part["assertion"], vars_of(result), negated, found);
    }
    if (found.empty()) add_label_assertions(test_of(result), vars_of(result), negated, found);
    if (found.empty()) add_label_assertions(grading["assertion"], vars_of(result), negated, found);
    return found;
  }

  // What every test denies, such as "As an AI", is no label.
  std::string excluded_by(const LooseJson& result) const {
    std::set<std::string> denied;
    for (const LabelAssertion& each : assertions_of(result, true)) {
      if (tests_that_deny_.contains(each.accepted.front()))
        denied.insert(each.accepted.begin(), each.accepted.end());
    }
    return denied.size() == 1 ? *denied.begin() : "";
  }

  // An assertion that every test has checks the form of the answer, unless nothing else is there.
  std::optional<LabelAssertion> label_assertion(const LooseJson& result,
                                                const std::string& gold_var) const {
    std::vector<LabelAssertion> found = assertions_of(result);
    const auto same = std::ranges::find_if(found, [&](const LabelAssertion& each) {
      return each.accepted.size() == 1 && label_key(each.accepted.front()) == label_key(gold_var);
    });
    if (same != found.end()) return *same;
    if (!label_column_.empty()) return std::nullopt;
    const auto prefer = [&](const auto& is_better) {
      if (std::ranges::any_of(found, is_better)) std::erase_if(found, std::not_fn(is_better));
    };
    const auto is_own = [&](const LabelAssertion& each) {
      return !on_every_test_.contains(each.accepted);
    };
    prefer(is_own);
    prefer([](const LabelAssertion& each) { return (*each.source)["type"].text() == "equals"; });
    prefer([](const LabelAssertion& each) { return each.accepted.size() == 1; });
    if (found.empty()) return std::nullopt;
    if (!is_own(found.front()) && (!gold_var.empty() || found.front().accepted.size() > 1)) {
      return std::nullopt;
    }
    for (const LabelAssertion& other : found) {
      if (label_key(other.accepted.front()) == label_key(found.front().accepted.front())) continue;
      throw Error(place_,
                  fmt::format(R"(cannot tell whether a test's gold label is "{}" or "{}")",
                              found.front().accepted.front(), other.accepted.front()),
                  {"put the label in a variable, and name that with --label-column"});
    }
    return found.front();
  }

  // With no id of the user's, a test goes by the variables that set it apart, so that two files
  // pair though tests were added or moved, or a variable that they all share was edited.
  void describe(const LooseJson& vars, const LooseJson& metadata, const std::string& gold_name,
                Prediction& row) const {
    const LooseJson& id = member_in_role(vars, Use::id).or_else(member_in_role(metadata, Use::id));
    const LooseJson* text = &member_in_role(vars, Use::text);
    const bool text_is_named = !text->is_null();
    std::uint64_t hash = 0;
    for (const LooseJson& var : vars.children()) {
      if (var.name() == gold_name || (!varied_.empty() && !varied_.contains(var.name()))) continue;
      hash += stable_hash(canonical_text(var), stable_hash(var.name()));
      if (!text_is_named && &var != &id && spread(var) > spread(*text)) text = &var;
    }
    row.id = trim(id.text());
    if (row.id.empty()) row.id = fmt::format("{:012x}", hash >> 16);
    row.text = text->text();
    add_logged_slices(metadata, gold_name, row);
    add_logged_slices(vars, gold_name, row);
    std::erase_if(row.slices, [&](const auto& slice) {
      const bool is_shared = !vars[slice.first].is_null() && !varied_.contains(slice.first);
      return is_shared || slice.first == text->name() || slice.first == id.name();
    });
  }

  // The text of a case is the variable with the most words.
  static std::pair<std::ptrdiff_t, std::size_t> spread(const LooseJson& var) {
    return {std::ranges::count(var.text(), ' '), var.text().size()};
  }

  const std::string& label_column_;
  const Place& place_;
  std::map<std::string, const LooseJson*> table_tests_;
  std::set<std::vector<std::string>> on_every_test_;
  std::map<std::string, std::string_view> first_values_;
  std::set<std::string> varied_;
  std::map<std::string, std::size_t> tests_that_deny_;
};

}  // namespace

std::vector<PromptfooTest> promptfoo_tests(std::span<const LooseJson> results,
                                           const LooseJson& table, const std::string& label_column,
                                           const Place& place) {
  const PromptfooTestReader reader(results, table, label_column, place);
  std::vector<PromptfooTest> tests;
  std::map<std::string, std::set<std::string>> labels_of_id;
  std::map<std::string, std::string> labels;
  for (const LooseJson& result : results) {
    const Prediction& row = tests.emplace_back(reader.read(result)).row;
    if (!row.label.empty()) labels.try_emplace(label_key(row.label), row.label);
  }
  for (PromptfooTest& test : tests) {
    if (const auto denied = labels.find(label_key(test.excluded));
        denied != labels.end() && labels.size() == 2) {
      test.row.label = (denied == labels.begin() ? *labels.rbegin() : *labels.begin()).second;
      test.excluded.clear();
    }
    if (!test.excluded.empty()) test.row.label = "not " + test.excluded;
    if (!test.row.label.empty()) labels_of_id[test.row.id].insert(label_key(test.row.label));
  }
  if (labels_of_id.empty()) {
    std::vector<std::string> names;
    for (const LooseJson& var : results.front()["vars"].children()) names.push_back(var.name());
    throw Error(place,
                label_column.empty()
                    ? "cannot tell the gold labels: no test asserts equals, contains or icontains"
                    : fmt::format("no test has \"{}\", which --label-column names", label_column),
                {"variables: " + join_some(names), "choose one with --label-column"});
  }
  for (PromptfooTest& test : tests) {
    if (labels_of_id[test.row.id].size() > 1) test.row.id += "-" + label_key(test.row.label);
  }
  return tests;
}

}  // namespace assay
