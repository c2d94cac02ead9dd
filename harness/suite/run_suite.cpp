#include "harness/suite/run_suite.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/run/evaluate.h"
#include "harness/score/outcome_digest.h"
#include "harness/suite/suite_changes.h"
#include "harness/suite/tabulate.h"
#include "support/hash.h"
#include "support/json/json_optional.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Experiments = std::vector<std::unique_ptr<Experiment>>;

std::string plan_of(const Experiments& experiments) {
  Sha256 hash;
  for (const auto& experiment : experiments) {
    RunRecord record = experiment->shared_record();
    record.settings.cache = true;
    const ExperimentOptions& options = experiment->options();
    hash.add_field(record.corpus.name).add_field(run_key(record));
    hash.add_field(dump_json(Json::array({options.per_label, options.draws.value_or(0)})));
    for (const Spec& spec : experiment->classifiers()) hash.add_field(to_string(spec));
  }
  return hash.finish();
}

RunInSuite recorded(const RunSummary& run) {
  const RunRecord& record = *run.source.record;
  const std::optional<OutcomeDigest> digest = digest_of(*run.rows);
  return {.corpus = record.corpus.name,
          .classifier = record.classifier,
          .per_label = record.settings.per_label,
          .draw = record.settings.draw,
          .folder = run.source.path.filename(),
          .facts = facts_of(record),
          .accuracy = run.figures.accuracy().value,
          .outcomes = digest ? sha256(digest->right + digest->answers) : ""};
}

class SuiteRun {
 public:
  SuiteRun(SuiteRecord record, Path out, const Context& context)
      : record_(std::move(record)), out_(std::move(out)), notify_(context.notify) {
    if (out_.empty()) return;
    make_folders(out_);
    record_.file = suite_record_file(out_, record_.time);
    std::vector<SuiteRecord> earlier = list_suite_records(out_, notify_);
    std::erase_if(earlier, [&](const SuiteRecord& other) { return !is_of_this_suite(other); });
    if (!earlier.empty() && !earlier.back().is_whole()) take_up(earlier.back(), context.inform);
    std::erase_if(earlier, [&](const SuiteRecord& other) { return !other.is_whole(); });
    if (!earlier.empty()) last_whole_ = earlier.back();
    store();
  }

  const std::optional<SuiteRecord>& last_whole() const { return last_whole_; }

  // Shards deal out the runs in turn, from a place that no other corpus or classifier can move.
  void run_corpus(Experiment& experiment, std::size_t number, const Registry& registry) {
    const std::string corpus = experiment.shared_record().corpus.name;
    const auto take_fault = [&](const Spec& spec, const Error& fault) {
      fail(corpus, spec.name, fault);
    };
    for (Candidate& candidate : set_up_candidates(experiment, registry, take_fault)) {
      if (record_.corpora.size() > 1) candidate.record.corpora = record_.corpora;
      const std::string classifier = candidate.record.classifier;
      std::size_t turn =
          number * std::max<std::size_t>(experiment.classifiers().size(), 1) + candidate.number;
      try {
        for (const Candidate& draw : draws_of(std::move(candidate), experiment.options())) {
          if (!record_.shard || turn++ % record_.shard->count + 1 == record_.shard->index)
            add(experiment, draw);
        }
      } catch (const Error& fault) {
        fail(corpus, classifier, fault);
      }
    }
  }

  Results finish(const std::string& figure) && {
    record_.finished = true;
    kept_.clear();
    store();
    return tabulate(std::move(runs_), figure, record_);
  }

 private:
  bool is_of_this_suite(const SuiteRecord& other) const {
    const auto part = [](const SuiteRecord& record) {
      return std::pair(record.shard.value_or(Shard()).index, record.shard.value_or(Shard()).count);
    };
    return part(other) == part(record_) &&
           std::ranges::find_first_of(other.corpora, record_.corpora) != other.corpora.end();
  }

  void take_up(const SuiteRecord& stopped, const Notify& inform) {
    record_.file = stopped.file;
    for (const RunInSuite& run : stopped.runs) {
      try {
        kept_.emplace_back(run, read_run_record(out_ / run.folder));
      } catch (const Error&) {
        continue;  // It was deleted, and is made again.
      }
    }
    if (kept_.empty()) return;
    inform(fmt::format("resuming {}, which has {}", stopped.file.string(),
                       counted(kept_.size(), "finished run")));
  }

  std::optional<RunSummary> take_kept(const RunRecord& wanted, const Experiment& experiment) {
    const auto commit_of = [](const RunRecord& record) {
      return record.commit ? record.commit->sha : "";
    };
    const auto found = std::ranges::find_if(kept_, [&](const auto& run) {
      return run.second.corpus.name == wanted.corpus.name &&
             run_key(run.second) == run_key(wanted) && commit_of(run.second) == commit_of(wanted);
    });
    if (found == kept_.end()) return std::nullopt;
    const Path folder = out_ / found->first.folder;
    kept_.erase(found);
    return summarise(
        load_run(run_in_folder(folder), {.file = {.limits = experiment.context().limits}}),
        {.positive = experiment.options().positive});
  }

  void add(const Experiment& experiment, const Candidate& draw) {
    std::optional<RunSummary> run = take_kept(draw.record, experiment);
    if (!run) run = run_candidate(experiment, draw, out_);
    if (run->no_score) {
      fail(run->source.corpus, run->source.classifier,
           Error(run->no_score->reason, {run->no_score->mend}));
    } else {
      record_.runs.push_back(recorded(*run));
      store();
    }
    runs_.push_back(std::move(*run));
  }

  void fail(const std::string& corpus, const std::string& classifier, const Error& fault) {
    if (has_failed(record_.failures, corpus, classifier)) return;
    notify_(fmt::format("{} failed on {}; the rest goes on", classifier, corpus));
    record_.failures.push_back({corpus, classifier, fault.what(), fault.hints()});
    store();
  }

  // The runs that are yet to be taken over stay listed, should this attempt be stopped too.
  void store() const {
    if (out_.empty()) return;
    SuiteRecord stored = record_;
    for (const auto& run : kept_) stored.runs.push_back(run.first);
    write_suite_record(stored);
  }

  SuiteRecord record_;
  Path out_;
  Notify notify_;
  std::optional<SuiteRecord> last_whole_;
  std::vector<std::pair<RunInSuite, RunRecord>> kept_;
  std::vector<RunSummary> runs_;
};

}  // namespace

Results run_suite(Experiments experiments, const Registry& registry, const Path& out,
                  std::optional<Shard> shard, const SuiteSettings& settings) {
  SuiteRecord record{.time = time_now(),
                     .command = settings.command,
                     .plan = plan_of(experiments),
                     .shard = shard};
  for (const auto& experiment : experiments) {
    record.corpora.push_back(experiment->shared_record().corpus.name);
    for (const Spec& spec : experiment->classifiers()) registry.check(spec);
  }
  std::optional<SuiteRecord> earlier;
  if (!settings.against.empty()) earlier = read_suite_record(settings.against);
  SuiteRun suite(std::move(record), out, experiments.front()->context());
  if (!earlier) earlier = suite.last_whole();
  for (std::size_t at = 0; at < experiments.size(); ++at) {
    suite.run_corpus(*experiments[at], at, registry);
    experiments[at].reset();
  }
  Results results = std::move(suite).finish(settings.figure);
  if (earlier) results.suite->changes = changes_since(*earlier, *results.suite->record);
  return results;
}

}  // namespace assay
