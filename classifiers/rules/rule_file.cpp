#include "classifiers/rules/rule_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "corpus/data.h"
#include "support/hash.h"
#include "support/io/byte_source.h"
#include "support/json/toml.h"
#include "support/text/text.h"

namespace assay {
namespace {

// The task's label for a label of the file in hand. Nothing if its rules are to be left out.
using Resolve = std::function<std::optional<std::string>(const TomlValue& label)>;

Patterns parse_patterns(const std::optional<TomlValue>& value) {
  Patterns patterns;
  if (!value) return patterns;
  for (const TomlValue& item : value->items()) {
    if (item.text().empty()) throw Error(item.place(), "an empty pattern would match every line");
    patterns.push_back({item.text(), item.place()});
  }
  if (patterns.empty()) throw Error(value->place(), fmt::format("\"{}\" is empty", value->key()));
  return patterns;
}

std::vector<std::string> parse_labels(const std::optional<TomlValue>& value,
                                      const Resolve& resolve) {
  std::vector<std::string> labels;
  if (!value) return labels;
  for (const TomlValue& item : value->items()) {
    resolve(item);
    labels.push_back(fold_case(trim(item.spelled())));
  }
  return labels;
}

std::optional<Rule> parse_rule(const TomlValue& table, const Resolve& resolve) {
  table.allow_only(
      {"label", "pattern", "weight", "explanation", "unless", "with", "without", "overrides"});
  const std::optional<std::string> verdict = resolve(table.at("label"));
  if (!verdict) return std::nullopt;
  Rule rule{.label = fold_case(trim(table.at("label").spelled())), .verdict = *verdict};
  rule.patterns = parse_patterns(table.at("pattern"));
  rule.unless = parse_patterns(table.find("unless"));
  rule.with = parse_patterns(table.find("with"));
  rule.without = parse_patterns(table.find("without"));
  rule.overrides = parse_labels(table.find("overrides"), resolve);
  if (std::ranges::find(rule.overrides, rule.label) != rule.overrides.end()) {
    throw Error(table.at("overrides").place(), "a rule cannot override its own label");
  }
  if (const auto weight = table.find("weight")) {
    rule.weight = weight->number();
    if (rule.weight <= 0 || rule.weight > 1e9) {
      throw Error(weight->place(), "\"weight\" must be above 0 and at most 1e9",
                  {"to speak against a label, use \"unless\", \"without\" or a [[discount]]"});
    }
  }
  const auto explanation = table.find("explanation");
  rule.explanation =
      explanation ? explanation->text() : fmt::format("matches /{}/", rule.patterns.front().text);
  return rule;
}

std::size_t parse_lines(const std::optional<TomlValue>& value, std::size_t usual, int most) {
  if (!value) return usual;
  if (value->integer() < 0 || value->integer() > most)
    throw Error(value->place(), fmt::format("\"{}\" must be between 0 and {}", value->key(), most));
  return value->integer();
}

std::vector<CalibrationPoint> parse_calibration(const TomlValue& list) {
  std::vector<CalibrationPoint> points;
  for (const TomlValue& item : list.items()) {
    item.allow_only({"score", "confidence"});
    const CalibrationPoint point{item.at("score").number(), item.at("confidence").number()};
    if (!(point.confidence > 0 && point.confidence < 1) ||
        !(point.score > (points.empty() ? 0 : points.back().score)))
      throw Error(item.place(),
                  "scores must rise from above 0, and a confidence lie between 0 and 1");
    points.push_back(point);
  }
  return points;
}

Discount parse_discount(const TomlValue& table, const Resolve& resolve) {
  Discount discount;
  if (table.find("away_from")) {
    table.allow_only({"away_from", "unless", "fence", "reach", "factor", "labels"});
    discount.away_from = parse_patterns(table.at("away_from"));
    discount.fence = parse_patterns(table.find("fence"));
    discount.reach = parse_lines(table.find("reach"), 10, 1000);
  } else {
    table.allow_only({"pattern", "unless", "factor", "before", "labels", "away_from"});
    discount.patterns = parse_patterns(table.at("pattern"));
    discount.before = parse_lines(table.find("before"), 0, 100);
  }
  discount.unless = parse_patterns(table.find("unless"));
  discount.labels = parse_labels(table.find("labels"), resolve);
  if (const auto factor = table.find("factor")) {
    discount.factor = factor->number();
    if (discount.factor < 0 || discount.factor > 1) {
      throw Error(factor->place(), "\"factor\" must be between 0 and 1");
    }
  }
  return discount;
}

std::vector<TomlValue> items_of(const TomlValue& root, std::string_view key) {
  const std::optional<TomlValue> value = root.find(key);
  return value ? value->items() : std::vector<TomlValue>{};
}

// How the files that `root` includes resolve their labels.
Resolve relabelled(const TomlValue& root, const Resolve& resolve) {
  const std::optional<TomlValue> relabel = root.find("relabel");
  if (!relabel) return resolve;
  return [relabel, resolve](const TomlValue& label) -> std::optional<std::string> {
    const std::optional<TomlValue> other = relabel->find(label.spelled());
    if (other && other->spelled().empty()) return std::nullopt;
    return resolve(other.value_or(label));
  };
}

class RuleReader {
 public:
  explicit RuleReader(const Limits& limits) : limits_(limits) {}

  void read(const TaskFile& file, RuleHome home, const Resolve& resolve) {
    const TomlValue root = TomlValue::parse(file.content, file.origin, limits_);
    root.allow_only({"rule", "discount", "include", "relabel", "calibration"});
    if (const auto points = root.find("calibration"); points && result_.calibration.empty())
      result_.calibration = parse_calibration(*points);
    hash_.add_field(file.content);
    if (home == RuleHome::built_in) built_in_.insert(file.origin);
    for (const TomlValue& table : items_of(root, "rule")) {
      if (auto rule = parse_rule(table, resolve)) result_.rules.push_back(std::move(*rule));
    }
    for (const TomlValue& table : items_of(root, "discount")) {
      result_.discounts.push_back(parse_discount(table, resolve));
    }
    for (const TomlValue& name : items_of(root, "include")) {
      include(name, Path(file.origin).parent_path(), home, relabelled(root, resolve));
    }
  }

  bool is_built_in(const TomlValue& value) const { return built_in_.contains(value.place().file); }

  RuleFile finish() {
    result_.hash = hash_.finish();
    return std::move(result_);
  }

 private:
  void include(const TomlValue& name, const Path& folder, RuleHome home, const Resolve& resolve) {
    const std::vector<std::string> tasks = built_in_tasks();
    const Path path = folder / name.text();
    TaskFile file{path.string()};
    std::string identity = file.origin;
    if (std::ranges::find(tasks, name.text()) != tasks.end()) {
      file = load_task(name.text()).rules.value();
      identity = file.origin;
      home = RuleHome::built_in;
    } else if (home == RuleHome::built_in) {
      file.content =
          find_embedded(corpus_data(), "tasks/" + path.lexically_normal().string()).value();
    } else if (std::filesystem::is_regular_file(path)) {
      file.content = read_text(path, limits_);
      identity = std::filesystem::canonical(path).string();
    } else {
      throw Error(name.place(), fmt::format("there is no file \"{}\" to include", file.origin),
                  {"name a file beside this one, or a built-in task: " + join(tasks, ", ")});
    }
    if (std::ranges::find(included_, identity) != included_.end()) {
      throw Error(name.place(), fmt::format("\"{}\" is included twice", name.text()),
                  {"its rules would count twice; include it in one place"});
    }
    included_.push_back(identity);
    read(file, home, resolve);
  }

  Limits limits_;
  RuleFile result_;
  Sha256 hash_;
  std::vector<std::string> included_;
  std::set<std::string> built_in_;
};

}  // namespace

RuleFile read_rule_file(const TaskFile& file, RuleHome home, const Task& task,
                        const Limits& limits) {
  RuleReader reader(limits);
  reader.read(file, home, [&](const TomlValue& label) -> std::optional<std::string> {
    if (const Label* found = task.find_label(label.spelled())) return found->name;
    if (reader.is_built_in(label))
      return std::nullopt;  // A task may have only some of their labels.
    throw Error(label.place(),
                fmt::format("\"{}\" is not a label of the task \"{}\"", label.spelled(), task.name),
                {suggest(label.spelled(), task.label_names())});
  });
  RuleFile rules = reader.finish();
  if (rules.rules.empty()) {
    throw Error({file.origin}, "there are no rules",
                {"add a [[rule]] table with label = \"...\" and pattern = '...'"});
  }
  return rules;
}

}  // namespace assay
