#include <memory>
#include <set>

#include "cli/arguments/api_flags.h"
#include "cli/arguments/html_parameters.h"
#include "cli/arguments/settings.h"
#include "cli/commands.h"
#include "harness/report/files_report.h"
#include "harness/report/forecast_report.h"
#include "support/io/environment.h"
#include "support/io/inputs.h"
#include "support/text/redact.h"

namespace assay::cli {
namespace {

struct EvalOptions {
  std::vector<std::string> corpora;
  EvalFlags flags{.out = "results"};
  Detail detail = Detail::screen;
  bool dry_run = false;
  Path page;
  HtmlOptions html;
};

// An argument that is the name of one of the config's corpora stands for it.
std::vector<CorpusEntry> corpora_to_read(const EvalOptions& options, const Invocation& invocation) {
  std::vector<CorpusEntry> listed = corpora_in(invocation.config, invocation);
  if (!listed.empty() && !invocation.typed.contains("corpus") && !environment("ASSAY_CORPUS"))
    return listed;
  std::vector<CorpusEntry> corpora;
  for (const std::string& word : options.corpora) {
    const auto named = std::ranges::find(listed, word, &CorpusEntry::name);
    corpora.push_back(
        named != listed.end() ? *named : CorpusEntry{.path = word, .flags = options.flags.corpus});
  }
  if (corpora.empty()) corpora.push_back({.path = default_corpus, .flags = options.flags.corpus});
  return corpora;
}

// A name of the config's stays as it is, and so does a SPEC with nothing to hide.
std::string without_secrets(const std::string& classifier) {
  if (classifier.find("headers.") == std::string::npos) return redact_secrets(classifier);
  return to_string(parse_spec(classifier));
}

// What was typed or came from the environment, but for where results go and how they are shown.
std::vector<std::string> command_to_repeat(const Invocation& invocation) {
  static const std::set<std::string> passing{
      "out",           "shard", "jobs", "json",    "quiet",  "html",    "no_text",
      "max_page_size", "brief", "full", "against", "config", "max_cost"};
  std::vector<std::string> words{"assay", "eval"};
  for (const Parameter& parameter : invocation.parameters) {
    const std::string key = setting_key(parameter);
    const auto typed = invocation.typed.find(parameter.name);
    std::vector<std::string> texts =
        typed == invocation.typed.end() ? std::vector<std::string>() : typed->second;
    if (const auto text = environment(setting_variable(parameter));
        text && parameter.is_setting && texts.empty())
      texts = {*text};
    const std::string flag = parameter.name.substr(parameter.name.find(',') + 1);
    for (const std::string& text : passing.contains(key) ? std::vector<std::string>() : texts) {
      if (parameter.value.placeholder.empty()) {
        words.push_back(text == "true" ? flag : flag + "=" + text);
        continue;
      }
      if (flag.starts_with('-')) words.push_back(flag);
      words.push_back(key == "classifier" ? without_secrets(text) : text);
    }
  }
  if (!invocation.config_file.empty())
    words.insert(words.end(), {"--config", invocation.config_file});
  return words;
}

ExitStatus run_eval(const EvalOptions& options, Invocation& invocation) {
  const EvalFlags& flags = options.flags;
  std::vector<SuiteJob> jobs;
  for (const CorpusEntry& corpus : corpora_to_read(options, invocation))
    jobs.push_back(read_job(corpus, flags.classifiers.specs, invocation));
  for (SuiteJob& job : jobs) job.experiment->shard = flags.corpus.experiment.shard;
  EvaluateOptions evaluation = flags.options(invocation);
  evaluation.suite.command = command_to_repeat(invocation);
  if (options.dry_run) {
    invocation.console.show(
        ForecastReport{forecast(std::move(jobs), evaluation, invocation.registry)});
    return ExitStatus::ok;
  }
  const RunsReport report =
      report_of(evaluate_suite(std::move(jobs), evaluation, invocation.registry), options.detail);
  const ExitStatus status = show_runs(report, invocation.console);
  if (!options.page.empty() && !scored_runs(report).empty()) {
    HtmlOptions html = completed(options.html, {}, invocation);
    html.history = flags.out;
    write_output(options.page, html_report(report, html));
    if (!invocation.console.json) invocation.console.show(FilesWritten{{options.page}});
  }
  const bool differs =
      !flags.suite.against.empty() && report.suite && report.suite->changes->matter();
  return status == ExitStatus::ok && differs ? ExitStatus::found : status;
}

}  // namespace

Command eval_command() {
  const auto options = std::make_shared<EvalOptions>();
  Value corpora = texts_value(options->corpora, "CORPUS...");
  corpora.refers = Value::Refers::to_path_or_name;
  return {
      .name = "eval",
      .summary = "Run classifiers over labelled corpora and compare them",
      .example = "assay eval tickets.csv -c majority -c knn:lexical",
      .parameters = joined({
          {setting("corpus", corpora, "Labelled cases (default: the built-in CI logs)")},
          options->flags.parameters(),
          {option("--dry-run", switch_value(options->dry_run),
                  "Show the first prompt and the expected cost; send nothing"),
           option("--html", page_value(options->page, "report.html"),
                  "Also write a page to explore (default report.html)")},
          html_parameters(options->html),
          detail_parameters(options->detail),
      }),
      .run = [options](Invocation& invocation) { return run_eval(*options, invocation); },
      .lists_classifiers = true,
  };
}

}  // namespace assay::cli
