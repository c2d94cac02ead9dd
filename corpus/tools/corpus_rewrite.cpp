#include "corpus/tools/corpus_rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "corpus/partition.h"
#include "corpus/tools/corpus_sides.h"
#include "corpus/tools/prepare.h"
#include "corpus/where.h"
#include "support/parallel.h"
#include "support/text/text.h"

namespace assay {
namespace {

void keep_splits(Cases& cases, const std::vector<Split>& splits) {
  if (splits.empty()) return;
  for (const Split split : splits) {
    if (std::ranges::count(cases, split, &Case::split) > 0) continue;
    throw Error(fmt::format("--split: the corpus has no {} split", name_of_split(split)),
                {"`assay corpus split` makes one"});
  }
  std::erase_if(cases,
                [&](const Case* item) { return std::ranges::count(splits, item->split) == 0; });
}

void keep_labels(Cases& cases, const std::vector<std::string>& wanted) {
  if (wanted.empty()) return;
  std::set<std::string> present;
  for (const Case* item : cases) present.insert(item->label);
  const std::vector<std::string> labels(present.begin(), present.end());
  std::set<std::string> kept;
  for (const std::string& label : wanted) {
    const auto found = std::ranges::find(labels, label_key(label), label_key);
    if (found == labels.end()) {
      throw Error(fmt::format("--label: no case has the label \"{}\"", label),
                  {suggest(label, labels)});
    }
    kept.insert(*found);
  }
  std::erase_if(cases, [&](const Case* item) { return !kept.contains(item->label); });
}

Cases sample_of_groups(const Cases& cases, std::size_t size, std::uint64_t seed) {
  const std::vector<Cases> sets = bonded_sets(cases);
  if (size >= cases.size() || sets.size() < 2) return cases;
  const std::vector<Split> sides = stratified_sides(sets, {.test = size}, seed);
  Cases sample;
  for (std::size_t at = 0; at < sets.size(); ++at) {
    if (sides[at] == Split::test) sample.insert(sample.end(), sets[at].begin(), sets[at].end());
  }
  return sample;
}

Cases subset_of(const Corpus& corpus, const RewriteOptions& options) {
  const SubsetOptions& subset = options.subset;
  if (subset.whole_groups && (!subset.limit || subset.per_label)) {
    throw Error("--whole-groups goes with --limit, and not with --per-label");
  }
  Cases cases = every_case(corpus);
  keep_splits(cases, subset.splits);
  keep_labels(cases, subset.labels);
  keep_where(cases, subset.where);
  if (subset.per_label) cases = capped_per_label(cases, *subset.per_label, options.seed);
  if (subset.limit) {
    cases = subset.whole_groups ? sample_of_groups(cases, *subset.limit, options.seed)
                                : stratified_sample(cases, *subset.limit, options.seed);
  }
  std::ranges::sort(cases);  // By address, which is the corpus's order.
  return cases;
}

// Such a column often spells the label another way, as a number say, which assay cannot correct.
void warn_of_other_gold(const AppliedCorrections& applied, const WithheldColumns& withheld,
                        const Notify& notify) {
  std::set<std::string> columns;
  for (const std::string& id : applied.changed) {
    const auto found = withheld.find(id);
    if (found == withheld.end()) continue;
    for (const auto& column : found->second) columns.insert(column.first);
  }
  columns.erase("file");
  if (columns.empty()) return;
  notify("only the label is corrected; these columns may still tell the old one: " +
         join_some(std::vector(columns.begin(), columns.end())));
}

// The chosen cases of a corpus, on their way out.
class Rewrite {
 public:
  explicit Rewrite(const RewriteOptions& options) : options_(options) {
    ReadOptions reading = options.reading;
    reading.withheld = &withheld_;
    if (!options.task.empty()) task_ = load_task(options.task, reading.limits);
    reading.labels.listed = task_.label_names();
    Corpus whole = open_corpus(options.corpus, reading);
    inputs_ = corpus_inputs(options.corpus, whole);
    read_ = whole.cases.size();
    if (whole.unlabelled > 0)
      reading.inform("left out " + counted(whole.unlabelled, "row") + " with no label");
    if (options.task.empty()) task_ = task_for_labels(labels_of(whole));
    if (!options.corrections.empty()) correct(whole);
    corpus_.name = whole.name;
    corpus_.other_names = whole.other_names;
    for (const Case* item : subset_of(whole, options)) {
      corpus_.cases.push_back(std::move(whole.cases[item - whole.cases.data()]));
    }
    if (options.prepared) prepare(corpus_);
  }

  // Two logs with one excerpt are one text to a classifier, so the split looks at what it is shown.
  std::string split(const SplitOptions& options) {
    Corpus shown = corpus_;
    if (!options_.prepared) prepare(shown);
    std::string method = assign_sides(shown, options, options_.seed, options_.reading.notify);
    for (std::size_t at = 0; at < shown.cases.size(); ++at) {
      corpus_.cases[at].split = shown.cases[at].split;
    }
    return method;
  }

  WrittenCorpus write(const ByteSink& standard_output) const {
    WrittenCorpus written{.corpus = corpus_.name, .read = read_, .corrections = corrections_};
    written.files =
        deliver_corpus(every_case(corpus_), options_.destination, inputs_,
                       {.withheld = &withheld_,
                        .limits = options_.reading.limits,
                        .files_are_logs = task_.preprocessing == Preprocessing::log_excerpt},
                       standard_output);
    for (const Case& item : corpus_.cases) {
      ++written.totals.at(static_cast<std::size_t>(item.split));
      ++written.labels[item.label].at(static_cast<std::size_t>(item.split));
    }
    return written;
  }

 private:
  void correct(Corpus& whole) {
    const ReadOptions& reading = options_.reading;
    std::vector<LabelCorrection> rows;
    for (const std::string& file : options_.corrections) {
      if (file == "-" && options_.corpus == "-") {
        throw Error("the corpus and the corrections cannot both come from standard input",
                    {"save one of them as a file"});
      }
      std::ranges::move(read_corrections(file, reading.limits, reading.notify),
                        std::back_inserter(rows));
      inputs_.emplace_back(file == "-" ? "/dev/stdin" : file);
    }
    corrections_ = apply_corrections(whole, rows, reading.notify);
    warn_of_other_gold(*corrections_, withheld_, reading.notify);
    // A task made from the labels takes the new ones in. Logs stay logs, whatever their labels.
    if (options_.task.empty() && task_.preprocessing == Preprocessing::none)
      task_ = task_for_labels(labels_of(whole));
  }

  void prepare(Corpus& corpus) const {
    prepare_texts(corpus, task_, options_.reading.limits, available_cores());
  }

  const RewriteOptions& options_;
  WithheldColumns withheld_;
  std::vector<Path> inputs_;
  std::size_t read_ = 0;
  Task task_;
  std::optional<AppliedCorrections> corrections_;
  Corpus corpus_;
};

}  // namespace

WrittenCorpus export_corpus(const RewriteOptions& options, const ByteSink& standard_output) {
  return Rewrite(options).write(standard_output);
}

WrittenCorpus split_corpus(const RewriteOptions& options, const SplitOptions& split,
                           const ByteSink& standard_output) {
  Rewrite rewrite(options);
  std::string method = rewrite.split(split);
  WrittenCorpus written = rewrite.write(standard_output);
  written.method = std::move(method);
  return written;
}

}  // namespace assay
