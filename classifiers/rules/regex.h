#pragma once

#include "classifiers/registry.h"
#include "classifiers/rules/rule_file.h"

namespace assay {

// Weighted patterns: the task's own rules, or those of a TOML file. See docs/rules.md.
Kind regex_kind();

// An error of `spec` if the task has none.
RuleFile rules_of_task(const Spec& spec, const Context& context);

}  // namespace assay
