#include "corpus/task.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "corpus/data.h"
#include "corpus/label_sets.h"
#include "corpus/ordinal.h"
#include "support/hash.h"
#include "support/io/byte_source.h"
#include "support/json/toml.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::string_view task_folder = "tasks/";
constexpr std::string_view task_suffix = ".toml";
constexpr const char* made_origin = "made from the corpus's labels";
constexpr const char* no_abstain_label =
    "where a case has several labels, what is out of scope has none, and no label stands for it";

// Reads a file that a task names, from beside the task.
using OpenBeside = std::function<TaskFile(const std::string& name)>;

// `labels` is a list of names or of tables, or a table of descriptions or of tables.
Label parse_label(const TomlValue& value, bool in_list) {
  if (!value.is_table()) {
    return in_list ? Label{value.spelled()} : Label{value.key(), value.text()};
  }
  value.allow_only({"name", "description", "mitigation", "signs"});
  Label label{in_list ? value.at("name").spelled() : value.key()};
  if (const auto description = value.find("description")) label.description = description->text();
  if (const auto mitigation = value.find("mitigation")) label.mitigation = mitigation->text();
  if (const auto signs = value.find("signs")) {
    for (const TomlValue& sign : signs->items()) {
      if (trim(sign.text()).empty()) throw Error(sign.place(), "a sign is empty");
      label.signs.push_back(sign.text());
    }
  }
  return label;
}

std::vector<Label> parse_labels(const TomlValue& values) {
  std::vector<Label> labels;
  std::set<std::string> seen;
  for (const TomlValue& value : values.is_list() ? values.items() : values.entries()) {
    Label label = parse_label(value, values.is_list());
    label.name = std::string(trim(label.name));
    if (label.name.empty()) throw Error(value.place(), "a label has no name");
    if (!seen.insert(fold_case(label.name)).second) {
      throw Error(value.place(), fmt::format("the label \"{}\" is there twice", label.name),
                  {"labels that differ only in letter case are one label"});
    }
    labels.push_back(std::move(label));
  }
  if (labels.empty()) throw Error(values.place(), "the task has no labels");
  return labels;
}

void parse_abstention(const TomlValue& root, Task& task) {
  if (const auto abstain = root.find("abstain")) {
    const Label* label = task.find_label(abstain->spelled());
    if (label == nullptr) {
      throw Error(abstain->place(), "\"abstain\" must be one of the task's labels",
                  {suggest(abstain->spelled(), task.label_names())});
    }
    task.abstain = label->name;
  }
  if (const auto floor = root.find("min_confidence")) {
    task.min_confidence = floor->number();
    task.states_floor = true;
    if (task.min_confidence < 0 || task.min_confidence > 1) {
      throw Error(floor->place(), "\"min_confidence\" must be between 0 and 1");
    }
  }
}

void parse_kind(const TomlValue& root, Task& task) {
  const auto stated = root.find("kind");
  if (!stated) return;
  const std::optional<TaskKind> kind = kind_named(stated->text());
  if (!kind) throw Error(stated->place(), R"("kind" must be "single", "multi" or "ordinal")");
  if (kind == TaskKind::multi && task.abstain)
    throw Error(stated->place(), no_abstain_label, {"remove \"abstain\""});
  task.states_kind = true;
  set_scheme(task, {*kind});
}

void parse_preprocessing(const TomlValue& root, Task& task) {
  if (const auto preprocessing = root.find("preprocessing")) {
    const std::vector<std::string> known{"none", "log-excerpt"};
    const std::string name = preprocessing->text();
    if (std::ranges::find(known, name) == known.end()) {
      throw Error(preprocessing->place(), fmt::format("unknown preprocessing \"{}\"", name),
                  {suggest(name, known)});
    }
    task.preprocessing = name == "none" ? Preprocessing::none : Preprocessing::log_excerpt;
  }
  if (const auto budget = root.find("excerpt_bytes")) {
    if (budget->integer() < 256) {
      throw Error(budget->place(), "\"excerpt_bytes\" must be at least 256");
    }
    task.excerpt_bytes = budget->integer();
  }
}

Task parse_task(const TaskFile& file, const OpenBeside& open_beside, const Limits& limits) {
  const TomlValue root = TomlValue::parse(file.content, file.origin, limits);
  root.allow_only({"name", "description", "labels", "abstain", "min_confidence", "prompt", "rules",
                   "preprocessing", "excerpt_bytes", "kind"});
  Task task{.name = Path(file.origin).stem().string(), .origin = file.origin};
  if (const auto name = root.find("name")) task.name = name->text();
  if (const auto description = root.find("description")) task.description = description->text();
  task.labels = parse_labels(root.at("labels"));
  parse_abstention(root, task);
  parse_kind(root, task);
  parse_preprocessing(root, task);
  if (const auto prompt = root.find("prompt")) {
    const bool inline_template = prompt->text().find("{{") != std::string::npos;
    task.prompt =
        inline_template ? TaskFile{file.origin, prompt->text()} : open_beside(prompt->text());
  }
  if (const auto rules = root.find("rules")) task.rules = open_beside(rules->text());
  return task;
}

TaskFile built_in_file(const std::string& name) {
  return {name, std::string(find_embedded(corpus_data(), std::string(task_folder) + name).value())};
}

}  // namespace

const Label* Task::find_label(std::string_view spelling) const {
  auto found = std::ranges::find(labels, spelling, &Label::name);
  for (const auto key_of :
       {+[](std::string_view each) { return fold_case(trim(each)); }, label_key}) {
    if (found != labels.end()) break;
    found = std::ranges::find(labels, key_of(spelling),
                              [&](const Label& label) { return key_of(label.name); });
  }
  return found == labels.end() ? nullptr : &*found;
}

const Label* Task::label_answered(std::string_view answer) const {
  for (const std::string_view form : {answer, without_marks(answer)}) {
    const bool is_exact = std::ranges::find(labels, form, &Label::name) != labels.end();
    const auto other = is_exact ? std::nullopt : mapped_label(other_names, form);
    if (const Label* label = other ? find_label(*other) : nullptr) return label;
    if (const Label* label = find_label(form)) return label;
  }
  return nullptr;
}

std::vector<std::string> Task::label_names() const {
  std::vector<std::string> names;
  names.reserve(labels.size());
  for (const Label& label : labels) names.push_back(label.name);
  return names;
}

std::vector<std::string> built_in_tasks() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : corpus_data()) {
    const Path path(file.path);
    if (path.parent_path() / "" == task_folder && path.extension() == task_suffix) {
      names.push_back(path.stem().string());
    }
  }
  return names;
}

Task load_task(const std::string& name_or_file, const Limits& limits) {
  const std::vector<std::string> names = built_in_tasks();
  if (std::ranges::find(names, name_or_file) != names.end()) {
    Task task =
        parse_task(built_in_file(name_or_file + std::string(task_suffix)), built_in_file, {});
    task.origin = "built-in";
    return task;
  }
  if (!std::filesystem::exists(name_or_file)) {
    throw Error(fmt::format("\"{}\" is neither a task file nor a built-in task", name_or_file),
                {suggest(name_or_file, names), "`assay init` writes a task file to start from"});
  }
  const auto open_beside = [&](const std::string& name) {
    const Path path = Path(name_or_file).parent_path() / name;
    return TaskFile{path.string(), read_text(path, limits)};
  };
  return parse_task({name_or_file, read_text(name_or_file, limits)}, open_beside, limits);
}

Task task_for_labels(std::span<const std::string> labels) {
  if (labels.size() == 1 && is_label_set(labels.front())) {
    Task task = task_for_labels(members_of(labels.front()));
    set_scheme(task, {TaskKind::multi});
    return task;
  }
  for (const std::string& name : built_in_tasks()) {
    Task task = load_task(name);
    const auto belongs = [&](const std::string& label) {
      return task.find_label(label) != nullptr;
    };
    if (std::ranges::all_of(labels, belongs)) return task;
  }
  Task task{.name = "labels", .origin = made_origin};
  std::set<std::string> seen;
  for (const std::string& label : std::set(labels.begin(), labels.end())) {
    if (seen.insert(label_key(label)).second) task.labels.push_back({label});
  }
  return task;
}

std::vector<std::string> ordered_labels(const Task& task) {
  if (task.origin == made_origin) return {};
  std::vector<std::string> order = task.label_names();
  std::erase(order, task.abstain);
  return order;
}

void set_scheme(Task& task, LabelScheme scheme) {
  if (scheme.kind == TaskKind::ordinal && scheme.order.empty()) scheme.order = ordered_labels(task);
  task.scheme = std::move(scheme);
  if (task.takes_sets()) task.abstain.reset();
  if (task.scheme.kind != TaskKind::ordinal || task.origin != made_origin) return;
  // A language model is then shown them in their order.
  const std::vector<std::string> names = task.label_names();
  const std::vector<double> positions = label_positions(names, task.scheme.order);
  std::ranges::stable_sort(task.labels, {}, [&](const Label& label) {
    const double position = positions[std::ranges::find(names, label.name) - names.begin()];
    return std::isnan(position) ? INFINITY : position;
  });
}

void set_abstention(Task& task, const Abstention& given, bool may_be_new) {
  if (given.min_confidence) {
    task.min_confidence = *given.min_confidence;
    task.states_floor = true;
  }
  if (given.label.empty()) return;
  if (task.takes_sets()) throw Error(no_abstain_label, {"leave out --abstain"});
  const Label* label = task.label_answered(given.label);
  if (label == nullptr && !may_be_new) {
    throw Error(fmt::format("--abstain: there is no label \"{}\"", given.label),
                {suggest(given.label, task.label_names())});
  }
  task.abstain = label != nullptr ? label->name : task.labels.emplace_back(Label{given.label}).name;
}

std::string task_hash(const Task& task) {
  Sha256 hash;
  hash.add_field(task.description);
  for (const auto& [name, label] : task.other_names) hash.add_field(name).add_field(label);
  for (const Label& label : task.labels) {
    hash.add_field(label.name).add_field(label.description);
    for (const std::string& sign : label.signs) hash.add_field(sign);
  }
  hash.add_field(task.abstain.value_or(""))
      .add_field(fmt::format("{} {} {}", task.min_confidence, static_cast<int>(task.preprocessing),
                             task.excerpt_bytes.value_or(0)))
      .add_field(task.prompt ? task.prompt->content : "")
      .add_field(task.rules ? task.rules->content : "");
  if (task.scheme.kind != TaskKind::single) hash.add_field(name_of_kind(task.scheme.kind));
  for (const std::string& label : task.scheme.order) hash.add_field(label);
  return hash.finish();
}

}  // namespace assay
