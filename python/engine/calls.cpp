#include "python/engine/calls.h"

#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "cli/arguments/api_flags.h"
#include "cli/arguments/general_parameters.h"
#include "cli/arguments/reading_parameters.h"
#include "cli/arguments/settings.h"
#include "harness/report/forecast_report.h"
#include "harness/report/gate_report.h"
#include "python/engine/python_classifier.h"
#include "python/engine/results.h"
#include "support/text/text.h"

namespace assay::python {
namespace {

using cli::Parameter;
using Options = std::map<std::string, std::vector<std::string>>;  // As typed after the flags.
using GivenCorpus = std::variant<Path, CorpusTables>;
using GivenRuns = std::vector<std::variant<Path, MemoryTable, const ShownRuns*>>;
using Result = std::unique_ptr<Shown>;

// Gives whether any of the options is among `parameters`.
bool give_options(const Options& options, const std::vector<Parameter>& parameters) {
  bool any = false;
  for (const Parameter& parameter : parameters) {
    const auto given = options.find(cli::setting_key(parameter));
    if (given == options.end()) continue;
    const std::string flag = parameter.name.substr(parameter.name.find(',') + 1);
    if (given->second.size() != 1 && !parameter.value.repeatable)
      throw Error(flag + " takes one value");
    for (const std::string& text : given->second) cli::give(parameter, text, flag);
    any = true;
  }
  return any;
}

// One call from Python. It heeds neither assay.toml nor the variables of settings.
class Call {
 public:
  Call(const Options& options, nb::handle listener, std::vector<Parameter> parameters)
      : caller(listener), options_(options) {
    parameters = cli::joined({parameters, cli::limit_parameters(invocation.context.limits)});
    std::erase_if(parameters,
                  [](const Parameter& each) { return cli::setting_key(each) == "classifier"; });
    const std::vector<std::string> known = cli::config_keys(parameters);
    for (const auto& [key, texts] : options) {
      if (std::ranges::count(known, key) == 0)
        throw Error(fmt::format("unknown option \"{}\"", key), {suggest(key, known)});
    }
    give_options(options, parameters);
  }

  // Paths and names are found as the program finds them.
  NamedRuns runs_of(const GivenRuns& given, const Path& folder, bool to_judge = false) const {
    NamedRuns named;
    for (auto at = given.begin(); at != given.end();) {
      std::vector<std::string> words;
      for (; at != given.end() && std::holds_alternative<Path>(*at); ++at)
        words.push_back(std::get<Path>(*at));
      const NamedRuns more = words.empty() ? held_runs(*at++)
                             : to_judge ? find_named_runs(cli::with_names_resolved(words, folder),
                                                          invocation.context.notify)
                                        : cli::runs_to_show(words, folder, invocation);
      if (words.size() == given.size() || given.size() == 1) return more;
      named.sources.insert(named.sources.end(), more.sources.begin(), more.sources.end());
      if (more.suite && !more.suite->is_whole()) named.suite = more.suite;
    }
    if (named.sources.empty()) throw Error("no run was given");
    name_apart(named.sources);
    return named;
  }

  Result shown_runs(RunsReport report, std::shared_ptr<const NameTable> ids_in_order = {}) const {
    for (const std::string& warning : warnings_of(report)) invocation.context.notify(warning);
    auto shown = std::make_unique<ShownRuns>(std::move(report));
    shown->ids_in_order = std::move(ids_in_order);
    return shown;
  }

  Result run(const std::function<Result()>& work) {
    Result result;
    caller.run([&] { result = work(); });
    return result;
  }

  Caller caller;
  Registry registry = built_in_classifiers();
  cli::Console console;
  cli::Invocation invocation{.registry = registry, .console = console, .context = caller.context()};

 private:
  static void name_apart(std::vector<RunSource>& sources) {
    std::map<std::string, std::size_t> uses;
    for (const RunSource& source : sources) ++uses[title_in_suite(source)];
    for (std::size_t number = 1; RunSource& source : sources) {
      if (uses[title_in_suite(source)] > 1) {
        source.classifier += fmt::format(" #{}", number);
        if (!source.record && source.seed.empty()) source.method = source.classifier;
      }
      ++number;
    }
  }

  // As it was scored, whatever has since become of its file. The call's options come on top.
  RunSource held_source(const RunSummary& run) const {
    RunSource source = run.source;
    if (source.record && !source.is_in_memory()) source.gate = read_gate_mark(source.path);
    if (!run.rows) return source;
    ScoreOptions own{.load = run.rows->options};
    if (options_.contains("label_order")) own.load.file.labels.order.clear();
    std::vector<Parameter> reading =
        cli::joined({cli::table_parameters(own), cli::prediction_parameters(own.load.file)});
    std::erase_if(reading, [](const Parameter& each) { return each.name == "--figure"; });
    source.loaded.reset();
    source.loaded = give_options(options_, reading)
                        ? std::make_shared<const LoadedRun>(
                              load_run(source, cli::completed(own.load, invocation)))
                        : run.rows;
    return source;
  }

  NamedRuns held_runs(const GivenRuns::value_type& given) const {
    if (const auto* table = std::get_if<MemoryTable>(&given)) {
      return {.sources = {{.classifier = table->name,
                           .path = table->name,
                           .predictions = table->name,
                           .table = std::make_shared<const MemoryTable>(*table)}}};
    }
    const RunsReport& report = std::get<const ShownRuns*>(given)->report;
    NamedRuns named{.suite = report.suite ? report.suite->record : std::nullopt};
    for (const RunSummary& run : report.runs) named.sources.push_back(held_source(run));
    return named;
  }

  const Options& options_;
};

// Each is a name, which for a SPEC may be empty, and a SPEC or a model.
using GivenClassifiers = std::vector<std::pair<std::string, nb::object>>;

std::vector<Spec> specs_of(const GivenClassifiers& given,
                           std::map<std::string, nb::handle>& models) {
  std::vector<Spec> specs;
  for (const auto& [name, classifier] : given) {
    const bool is_spec = nb::isinstance<nb::str>(classifier);
    specs.push_back(is_spec ? cli::Config().classifiers({nb::cast<std::string>(classifier)}).front()
                            : Spec{.kind = "python", .target = name});
    if (!name.empty()) specs.back().name = name;
    if (!is_spec) models[name] = classifier;
  }
  return specs;
}

Result evaluate_in_python(const std::vector<std::pair<std::string, GivenCorpus>>& corpora,
                          const std::optional<GivenCorpus>& train,
                          const GivenClassifiers& classifiers, bool is_dry_run,
                          const Options& options, nb::handle listener) {
  cli::EvalFlags flags;
  Call call(options, listener, flags.parameters());
  std::map<std::string, nb::handle> models;
  const std::vector<Spec> specs = specs_of(classifiers, models);
  call.registry.add(python_kind(models, call.caller));
  const auto point_to = [](const GivenCorpus& given, std::string& path,
                           std::optional<CorpusTables>& tables) {
    if (const auto* file = std::get_if<Path>(&given)) path = *file;
    if (const auto* held = std::get_if<CorpusTables>(&given)) tables = *held;
  };
  return call.run([&]() -> Result {
    std::vector<SuiteJob> jobs;
    const auto ids = std::make_shared<NameTable>();
    for (const auto& [name, corpus] : corpora) {
      cli::CorpusEntry entry{.name = name, .flags = flags.corpus};
      point_to(corpus, entry.path, entry.tables);
      if (train) point_to(*train, entry.flags.train, entry.train_tables);
      Job& job = jobs.emplace_back(cli::read_job(entry, {}, call.invocation)).job;
      job.classifiers = specs;
      for (const Case& item : job.corpus.cases) ids->add(item.id);
    }
    const EvaluateOptions how = flags.options(call.invocation);
    if (is_dry_run)
      return std::make_unique<ShownReport<ForecastReport>>(
          ForecastReport{forecast(std::move(jobs), how, call.registry)});
    return call.shown_runs(
        report_of(evaluate_suite(std::move(jobs), how, call.registry), Detail::usual), ids);
  });
}

Result score_in_python(const GivenRuns& runs, const Options& options, nb::handle listener) {
  cli::ScoreFlags flags;
  Path folder = "results";
  Call call(options, listener,
            cli::joined({flags.parameters(), {cli::runs_folder_parameter(folder)}}));
  return call.run([&] {
    return call.shown_runs(
        report_of(flags.score(call.runs_of(runs, folder), call.invocation), Detail::usual));
  });
}

Result compare_in_python(const GivenRuns& runs, const Options& options, nb::handle listener) {
  cli::CompareFlags flags;
  Path folder = "results";
  Call call(options, listener,
            cli::joined({flags.parameters(), {cli::runs_folder_parameter(folder)}}));
  return call.run([&]() -> Result {
    auto report = flags.compare(call.runs_of(runs, folder), Detail::usual, call.invocation);
    if (auto* table = std::get_if<RunsReport>(&report)) return call.shown_runs(std::move(*table));
    return std::make_unique<ShownReport<ComparisonReport>>(
        std::get<ComparisonReport>(std::move(report)));
  });
}

// A baseline that is a path comes among the options.
Result gate_in_python(const GivenRuns& runs, const GivenRuns& baseline, const Options& options,
                      nb::handle listener) {
  cli::GateFlags flags;
  Path folder = "results";
  Call call(options, listener,
            cli::joined({flags.parameters(), {cli::runs_folder_parameter(folder)}}));
  return call.run([&] {
    if (!baseline.empty()) flags.options.baseline_runs = call.runs_of(baseline, folder).sources;
    return std::make_unique<ShownReport<GateResult>>(
        flags.gate(call.runs_of(runs, folder, /*to_judge=*/true), folder, call.invocation));
  });
}

}  // namespace

void bind_calls(nb::module_& module) {
  module.def("evaluate", evaluate_in_python, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg());
  module.def("score", score_in_python);
  module.def("compare", compare_in_python);
  module.def("gate", gate_in_python);
}

}  // namespace assay::python
