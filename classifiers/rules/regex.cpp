#include "classifiers/rules/regex.h"

#include <fmt/core.h>

#include <utility>

#include "classifiers/rules/rule_set.h"
#include "classifiers/rules/weigh.h"
#include "support/io/byte_source.h"
#include "support/parallel.h"

namespace assay {
namespace {

class Regex : public Classifier {
 public:
  Regex(RuleFile file, const Context& context)
      : rules_(std::move(file)), jobs_(context.jobs), takes_sets_(context.task.takes_sets()) {}

  Identity identity() const override { return {{"rules", rules_.hash()}}; }

  void classify(std::span<const Query> queries, const Deliver& deliver) override {
    parallel_for(queries.size(), jobs_, [&](std::size_t index) {
      const std::vector<RuleMatch> matches = rules_.match(queries[index].text);
      deliver(index, takes_sets_ ? all_that_match(matches) : weigh(matches, rules_.calibration()));
    });
  }

 private:
  RuleSet rules_;
  std::size_t jobs_;
  bool takes_sets_;
};

RuleFile rules_for(const Spec& spec, const Context& context) {
  if (spec.target.empty()) return rules_of_task(spec, context);
  const Path path = spec.folder / spec.target;
  return read_rule_file({path.string(), read_text(path, context.limits)}, RuleHome::disk,
                        context.task, context.limits);
}

}  // namespace

RuleFile rules_of_task(const Spec& spec, const Context& context) {
  const Task& task = context.task;
  if (!task.rules) {
    throw spec.error(fmt::format("the task \"{}\" has no rules", task.name),
                     {"name a file of them, as in regex:rules.toml, or set \"rules\" in the task"});
  }
  const RuleHome home = task.origin == "built-in" ? RuleHome::built_in : RuleHome::disk;
  return read_rule_file(*task.rules, home, task, context.limits);
}

Kind regex_kind() {
  return {
      .name = "regex",
      .usage = "regex[:RULES.toml]       weighted patterns; the task's own rules by default",
      .make =
          [](const Spec& spec, const Context& context) {
            return std::make_unique<Regex>(rules_for(spec, context), context);
          },
      .defaults =
          [](const Task& task) {
            return task.rules ? std::vector<std::string>{"regex"} : std::vector<std::string>{};
          },
  };
}

}  // namespace assay
