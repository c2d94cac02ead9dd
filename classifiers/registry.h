#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/classifier.h"
#include "classifiers/spec.h"
#include "corpus/task.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/progress.h"

namespace assay {

class Budget;
class Registry;

// What a run offers every classifier. It outlives them.
struct Context {
  Task task;
  std::uint64_t seed = 0;
  std::size_t jobs = 0;  // Threads, or requests in flight. 0 leaves it to the classifier.
  Limits limits;
  std::optional<double> timeout_seconds;  // For one case, unless the SPEC has its own.
  Path cache_folder;
  bool use_cache = true;
  bool dry_run = false;            // Nothing may be sent.
  Path prices;                     // The user's price table, if any.
  std::shared_ptr<Budget> budget;  // Null without --max-cost.
  Notify notify = ignore_notice;
  Progress progress = ignore_progress;
  bool trust_cache = false;       // Whether a hosted model's old replies are used without a check.
  Notify inform = ignore_notice;  // As `notify`, for what is no cause for worry.
  Path scratch_folder;  // If set, classifiers that use no cache still share their vectors there.
};

// A setting that has no effect beside the others of its SPEC.
struct IdleSetting {
  std::string key;
  std::string reason;
};

// A family of classifiers.
struct Kind {
  std::string name;
  std::string usage;                  // One line of `--help`.
  std::vector<std::string> settings;  // Any other key of a SPEC is refused.
  std::function<std::unique_ptr<Classifier>(const Spec&, const Context&)> make;

  // The SPECs that `assay eval` runs on this task when none is given. They need no service.
  std::function<std::vector<std::string>(const Task&)> defaults;

  // In place of `make`, for a classifier that is made of others.
  std::function<std::unique_ptr<Classifier>(const Spec&, const Context&, const Registry&)> compose;

  // The task of the model file that a SPEC names, if it names one.
  std::function<std::optional<Task>(const Spec&)> stored_task;

  // For a model that brings its labels with it. They serve where the user names none.
  std::function<std::vector<std::string>(const Spec&, const Context&)> own_labels;

  // A SPEC that has one is refused, and a grid goes without it.
  std::function<std::optional<IdleSetting>(const Spec&)> idle_setting;

  bool takes(const std::string& key) const;
};

class Registry {
 public:
  void add(Kind kind);
  const std::vector<Kind>& kinds() const { return kinds_; }
  const Kind* find(const std::string& kind) const;

  // Refuses what is wrong with the SPEC on any corpus: its kind, or the keys of its settings.
  const Kind& check(const Spec& spec) const;

  std::unique_ptr<Classifier> make(const Spec& spec, const Context& context) const;
  std::vector<Spec> defaults(const Task& task) const;

  // That of the first SPEC that names a model file.
  std::optional<Task> stored_task(std::span<const Spec> specs) const;

  // Empty unless the model brings its own.
  std::vector<std::string> own_labels(const Spec& spec, const Context& context) const;

 private:
  std::vector<Kind> kinds_;
};

Registry built_in_classifiers();

}  // namespace assay
