#include "corpus/tools/prepare.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "corpus/formats/built_in.h"
#include "corpus/formats/write_corpus.h"
#include "corpus/label_sets.h"
#include "corpus/logs/excerpt.h"
#include "corpus/logs/log_names.h"
#include "corpus/tools/fetched.h"
#include "corpus/tools/hub_dataset.h"
#include "support/hash.h"
#include "support/io/byte_source.h"
#include "support/io/environment.h"
#include "support/parallel.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

ExcerptOptions excerpt_options(const Task& task, const Limits& limits) {
  ExcerptOptions options{.limits = limits};
  if (task.excerpt_bytes) options.budget_bytes = *task.excerpt_bytes;
  return options;
}

std::string spelled_by(const Task& task, const std::string& spelling, const Case& item,
                       const Corpus& corpus) {
  const Label* label = task.find_label(spelling);
  for (const auto& [other, name] : corpus.other_names) {
    if (label == nullptr && name == spelling) label = task.find_label(other);
  }
  if (label != nullptr) return label->name;
  throw Error(Place{corpus.name},
              fmt::format(R"(case "{}" has the label "{}", which the task "{}" lacks)", item.id,
                          spelling, task.name),
              {suggest(spelling, task.label_names()), "or add the label to the task"});
}

void spell_labels_as(const Task& task, Corpus& corpus) {
  std::unordered_map<std::string, std::string> spellings;
  for (Case& item : corpus.cases) {
    if (item.label.empty()) continue;  // A case to classify.
    std::string& label = spellings[item.label];
    if (label.empty()) {
      const auto respelled = [&](const std::string& each) {
        return spelled_by(task, each, item, corpus);
      };
      label = task.takes_sets() ? map_members(label_set(members_of(item.label)), respelled)
                                : respelled(item.label);
    }
    item.label = label;
  }
}

// What goes with a log is sent and stored with it, and its evidence must still be found in it.
void redact_columns(Case& item) {
  for (auto& slice : item.slices) slice.second = redact_secrets(slice.second);
  for (auto& text : item.texts) text.second = redact_secrets(text.second);
  if (item.shown_slices) {
    Slices shown = *item.shown_slices;
    for (auto& slice : shown) slice.second = item.slices.at(slice.first);
    item.shown_slices = std::make_shared<const Slices>(std::move(shown));
  }
  for (std::string& line : item.evidence) line = redact_secrets(line);
}

}  // namespace

Corpus open_corpus(const std::string& path_or_name, const ReadOptions& options) {
  if (path_or_name.starts_with("hf://"))
    return read_hub_dataset(path_or_name, cache_folder(), options);
  std::error_code absent;
  if (!std::filesystem::exists(path_or_name, absent)) {
    if (std::optional<Corpus> corpus = read_built_in_corpus(path_or_name))
      return std::move(*corpus);
    if (std::optional<Corpus> corpus =
            read_fetched_corpus(path_or_name, corpora_folder(cache_folder()), options))
      return std::move(*corpus);
  }
  return read_corpus(path_or_name, options);
}

std::vector<std::string> labels_of(const Corpus& corpus) {
  return labels_among(every_case(corpus));
}

std::vector<std::string> labels_among(std::span<const Case* const> cases) {
  std::set<std::string_view> spellings;
  for (const Case* item : cases) spellings.insert(item->label);
  std::set<std::string> labels;
  for (const std::string_view spelling : spellings) {
    for (std::string& label : members_of(spelling)) labels.insert(std::move(label));
  }
  return {labels.begin(), labels.end()};
}

void adopt_scheme(Task& task, const Corpus& corpus) {
  if (corpus.scheme.kind != TaskKind::single) set_scheme(task, corpus.scheme);
}

void adopt_other_names(Task& task, const LabelMap& names) {
  for (const auto& [other, name] : names) {
    const bool has_name = task.find_label(name) != nullptr;
    const std::pair entry = has_name ? std::pair(other, name) : std::pair(name, other);
    if (std::ranges::count(task.other_names, entry) == 0) task.other_names.push_back(entry);
    // A model cannot tell what the label 3 means.
    for (Label& label : task.labels) {
      if (label.name == entry.second && label.description.empty() && parse_number(label.name) &&
          !parse_number(label_key(entry.first)))
        label.description = entry.first;
    }
  }
}

std::string prepared_text(const Path& file, const Task& task, const Limits& limits) {
  if (task.preprocessing == Preprocessing::log_excerpt) {
    return excerpt_log_file(file, excerpt_options(task, limits));
  }
  return is_log_file(file) ? redact_secrets(read_text(file, limits, TextKind::log))
                           : read_text(file, limits, TextKind::data);
}

void prepare_texts(Corpus& corpus, const Task& task, const Limits& limits, std::size_t threads) {
  spell_labels_as(task, corpus);
  parallel_for(corpus.cases.size(), std::min(threads, available_cores()), [&](std::size_t index) {
    Case& item = corpus.cases[index];
    if (!item.file.empty()) {
      item.text = prepared_text(item.file, task, limits);
      item.file.clear();
    } else if (task.preprocessing == Preprocessing::log_excerpt) {
      item.text = excerpt_log(item.text, excerpt_options(task, limits));
    }
    const bool is_excerpt = task.preprocessing == Preprocessing::log_excerpt;
    if (item.is_log && !is_excerpt) item.text = redact_secrets(item.text);
    if (item.is_log || is_excerpt) redact_columns(item);
  });
}

std::string corpus_hash(const Corpus& corpus) {
  std::vector<const Case*> by_id;
  by_id.reserve(corpus.cases.size());
  for (const Case& item : corpus.cases) by_id.push_back(&item);
  std::ranges::sort(by_id, {}, &Case::id);
  Sha256 hash;
  for (const Case* item : by_id) {
    hash.add_field(item->id).add_field(item->text).add_field(item->label).add_field(item->group);
    hash.add_field(std::to_string(static_cast<int>(item->split)));
    if (item->weight) hash.add_field(fmt::format("weight {}", *item->weight));
    for (const auto& [name, value] : item->features) {
      hash.add_field(fmt::format("{}={}", name, value));
    }
  }
  return hash.finish();
}

}  // namespace assay
