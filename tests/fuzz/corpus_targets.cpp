#include <cmath>
#include <set>

#include "classifiers/llm/template.h"
#include "classifiers/rules/rule_set.h"
#include "corpus/formats/columns.h"
#include "corpus/formats/records.h"
#include "corpus/logs/clean_line.h"
#include "corpus/logs/excerpt.h"
#include "corpus/logs/excerpter.h"
#include "corpus/logs/gist.h"
#include "corpus/logs/normalise.h"
#include "corpus/tools/prepare.h"
#include "support/text/redact.h"
#include "support/text/text.h"
#include "tests/fuzz/targets.h"

namespace assay::fuzz {
namespace {

// The rows as one text. Nothing if they are refused.
std::optional<std::string> rows_in(std::unique_ptr<ByteSource> bytes, const std::string& name) {
  static const RecordOptions options{known_columns({}), small_limits};
  std::string rows;
  try {
    read_records(std::move(bytes), name, options, [&](const Record& record) {
      rows += '\n' + std::to_string(record.line);
      for (const Field& field : record.fields) {
        rows.append(1, static_cast<char>(field.type)).append(field.name).append(field.value);
      }
    });
  } catch (const Error&) {
    return std::nullopt;
  }
  return rows;
}

void check_task(const Path& file) {
  const Task task = load_task(file.string(), small_limits);
  require(task.min_confidence >= 0 && task.min_confidence <= 1);
  for (const Label& label : task.labels) require(task.find_label(label.name) == &label);
  task_hash(task);
  if (task.prompt) Template(*task.prompt).fill([](const std::string& name, auto) { return name; });
  if (!task.rules) return;
  const RuleSet rules(read_rule_file(*task.rules, RuleHome::disk, task, small_limits));
  for (const RuleMatch& match : rules.match(task.description)) {
    require(task.find_label(match.rule->verdict) != nullptr && std::isfinite(match.weight));
  }
}

void check_cases(const Corpus& corpus) {
  require(!corpus.cases.empty());
  std::set<std::string_view> ids;
  for (const Case& item : corpus.cases) {
    require(!item.id.empty() && ids.insert(item.id).second);
    require(!item.label.empty() && is_utf8(item.label) && is_utf8(item.text));
    require(std::isfinite(item.time.value_or(0)));
    for (const auto& [name, value] : item.features) require(std::isfinite(value));
  }
}

const RuleSet& built_in_rules() {
  static const Task task = load_task("ci-failures");
  static const RuleSet rules(read_rule_file(task.rules.value(), RuleHome::built_in, task, {}));
  return rules;
}

std::string excerpt_in_pieces(std::string_view log, std::size_t budget) {
  Excerpter excerpter(budget);
  Trickle pieces(log);
  std::vector<char> piece(4096);
  while (const std::size_t size = pieces.read(piece)) excerpter.feed({piece.data(), size});
  return redact_secrets(excerpter.finish().text);
}

}  // namespace

// A file of rows with the files that it names, a folder of them, or a task with its rules.
void corpus(std::string_view input) {
  const std::vector<InputFile> files = write_files(input, "cases.csv");
  const auto& [path, content] = files.front();
  if (path.extension() == ".toml") return check_task(path);

  const std::optional<std::string> rows = rows_in(memory_bytes(content), path);
  require(rows == rows_in(std::make_unique<Trickle>(content), path));
  require(is_utf8(rows.value_or("")));
  Corpus read =
      read_corpus(path.stem() == "train" ? path.parent_path() : path, {.limits = small_limits});
  check_cases(read);
  prepare_texts(read, task_for_labels(labels_of(read)), small_limits, 1);
  corpus_hash(read);
}

// A log in any encoding, gzipped or in a zip, and all that then reads its excerpt.
void excerpt(std::string_view input) {
  const std::vector<InputFile> files = write_files(input, "job.log");
  const auto& [path, content] = files.front();
  const std::size_t budget = std::size_t{200} << (content.size() % 6);
  const ExcerptOptions options{budget, small_limits};
  const std::string text = excerpt_log_file(path, options);
  require(text.size() <= budget);
  require(is_utf8(text));
  require(redact_secrets(text) == text);
  if (is_utf8(content))
    require(excerpt_log(content, options) == excerpt_in_pieces(content, budget));

  const std::string normalised = normalise_log(text);
  require(is_utf8(normalised));
  require(std::ranges::count(normalised, '\n') == std::ranges::count(text, '\n'));
  for (const std::string_view quote : gist_of(text).quotes) require(text.find(quote) != text.npos);
  for (const RuleMatch& match : built_in_rules().match(text)) {
    require(text.find(match.line) != text.npos);
  }
}

}  // namespace assay::fuzz
