#include "classifiers/llm/prompt.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classifiers/data.h"
#include "corpus/text_views.h"
#include "support/hash.h"
#include "support/io/byte_source.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string built_in(std::string_view name) {
  return std::string(find_embedded(classifier_data(), fmt::format("prompts/{}.txt", name)).value());
}

std::optional<TaskFile> own_file(const Spec& spec, const std::string& key, const Limits& limits) {
  const std::optional<Path> path = spec.path(key);
  if (!path) return std::nullopt;
  return TaskFile{path->string(), read_text(*path, limits)};
}

std::string label_list(const Task& task) {
  std::vector<std::string> lines;
  lines.reserve(task.labels.size());
  for (const Label& label : task.labels) {
    lines.push_back("- " + label.name +
                    (label.description.empty() ? "" : ": " + label.description));
  }
  return join(lines, "\n");
}

std::optional<std::string> column_of(const Query& query, const std::string& name) {
  if (query.slices != nullptr) {
    for (const auto& [column, value] : *query.slices) {
      if (fold_case(column) == name) return value;
    }
  }
  if (query.features != nullptr) {
    for (const auto& [column, value] : *query.features) {
      const std::string key = fold_case(column);
      if (key == name || "features." + key == name) return fmt::format("{}", value);
    }
  }
  return std::nullopt;
}

// A text by the name of its column. `whole` is the query's text, which may have been shortened.
std::optional<std::string> text_of(const Query& query, std::string_view whole,
                                   const std::string& name) {
  if (query.texts == nullptr)
    return fold_case(query.text_name) == name ? std::optional(std::string(whole)) : std::nullopt;
  for (const auto& [column, text] : *query.texts) {
    if (fold_case(column) != name) continue;
    return std::string(whole.size() < query.text.size()
                           ? utf8_prefix(text, text.size() * whole.size() / query.text.size())
                           : text);
  }
  return std::nullopt;
}

const std::set<std::string> case_placeholders{"text", "fenced_text", "examples", "id"};
const std::set<std::string> gold_columns{"label", "evidence", "note"};

}  // namespace

std::string fenced(std::string_view text) {
  // A text cannot hold its own hash.
  const bool has_tag = ascii_lower(text).find("</text") != std::string::npos;
  const std::string tag = has_tag ? "text-" + sha256(text).substr(0, 12) : "text";
  return fmt::format("<{0}>\n{1}\n</{0}>", tag, text);
}

Prompt::Prompt(const Spec& spec, const Context& context, const ReplyForm& form)
    : masks_columns_(text_views(context.task.preprocessing).may_hold_secrets) {
  std::optional<TaskFile> system = own_file(spec, "system", context.limits);
  std::optional<TaskFile> user = own_file(spec, "prompt", context.limits);
  if (!user) user = context.task.prompt;
  const bool lists_labels = !user || Template(*user).has("labels");
  const auto ours = [](const std::string& content) {
    return TaskFile{"the built-in prompt", content};
  };
  const bool verdict = form.kind() == ReplyForm::Kind::verdict;
  const std::string kind = context.task.takes_sets() ? "-multi" : "";
  const std::string task = built_in("task" + kind);
  const std::string format = built_in(verdict ? "verdict-format" : "label-format" + kind);
  if (!system && !user) {
    if (form.kind() == ReplyForm::Kind::json) {
      throw spec.error("reply=json reads the format that your own prompt asks for",
                       {"name that prompt with prompt=FILE or system=FILE"});
    }
    system = ours(task + "\n" + format);
    user = ours(built_in("case"));
  } else if (!user) {
    user = ours(verdict ? task + "\n" + format + "\n" + built_in("case") : "{{examples}}{{text}}");
  } else if (!system && verdict) {
    system = ours(format);
  }
  if (system) system_.emplace(*system);
  user_.emplace(*user);

  const std::string names = join(context.task.label_names(), ", ");
  const std::string choice =
      kind.empty() ? "one of" : "a list, which may be empty, with all that apply of";
  task_values_ = {
      {"labels", label_list(context.task)},
      {"label_names", names},
      {"label_choice", choice + (lists_labels ? " the labels, spelled as listed" : ": " + names)},
      {"task_description", context.task.description}};
  const auto tells_of_the_case = [&](const Template::Placeholder& placeholder) {
    return !task_values_.contains(placeholder.name) && placeholder.name != "examples";
  };
  if (std::ranges::none_of(placeholders(), tells_of_the_case)) {
    throw Error(Place{user->origin}, "the prompt has no place for the case",
                {"put {{text}} where the text belongs"});
  }
}

std::vector<Template::Placeholder> Prompt::placeholders() const {
  std::vector<Template::Placeholder> all = user_->placeholders();
  if (system_)
    all.insert(all.end(), system_->placeholders().begin(), system_->placeholders().end());
  return all;
}

bool Prompt::takes_examples() const { return has("examples"); }

bool Prompt::has(const std::string& name) const {
  return user_->has(name) || (system_ && system_->has(name));
}

// If so, {{text}} is the text of that name, where there is one, and not all of them.
bool Prompt::names_texts_apart(const Query& query) const {
  return query.texts != nullptr && std::ranges::any_of(*query.texts, [&](const auto& text) {
           return fold_case(text.first) != "text" && has(fold_case(text.first));
         });
}

void Prompt::refuse_unshown_texts(const Query& query) const {
  if (!names_texts_apart(query) || has("fenced_text") ||
      (has("text") && !text_of(query, "", "text")))
    return;
  for (const auto& text : *query.texts) {
    if (has(fold_case(text.first))) continue;
    throw Error(placeholders().front().place,
                fmt::format("the prompt has no place for the text \"{}\"", text.first),
                {"add {{" + text.first + "}}, or choose the texts with --text-column"});
  }
}

void Prompt::check_columns(std::span<const Query> queries) const {
  if (!queries.empty()) refuse_unshown_texts(queries.front());
  for (const Template::Placeholder& placeholder : placeholders()) {
    const std::string& name = placeholder.name;
    if (case_placeholders.contains(name) || task_values_.contains(name)) continue;
    if (gold_columns.contains(name)) {
      throw Error(placeholder.place, "{{" + name + "}} would show the model the answer",
                  {"{{labels}} lists the labels, and {{examples}} shows training cases"});
    }
    if (std::ranges::any_of(queries, [&](const Query& query) {
          return column_of(query, name) || text_of(query, "", name);
        })) {
      continue;
    }
    std::set<std::string> known = case_placeholders;
    for (const auto& value : task_values_) known.insert(value.first);
    for (const Query& query : queries) {
      if (!query.text_name.empty()) known.emplace(query.text_name);
      for (const auto& text : query.texts != nullptr ? *query.texts : NamedTexts())
        known.insert(text.first);
      if (query.slices == nullptr) continue;
      for (const auto& slice : *query.slices) known.insert(slice.first);
    }
    throw Error(placeholder.place, "unknown placeholder {{" + name + "}}",
                {suggest(name, std::vector(known.begin(), known.end()))});
  }
}

Chat Prompt::chat_for(const Query& query, std::string_view text, const std::string& examples,
                      bool examples_are_shared) const {
  std::optional<std::size_t> varies_from;
  const auto value_of = [&](const std::string& name, std::size_t at) -> std::string {
    if (const auto found = task_values_.find(name); found != task_values_.end())
      return found->second;
    if (!varies_from && (name != "examples" || !examples_are_shared)) varies_from = at;
    if (name == "examples") return examples;
    if (name == "text" && !names_texts_apart(query)) return std::string(text);
    if (const std::optional<std::string> own = text_of(query, text, name)) return *own;
    if (name == "text") return std::string(text);
    if (name == "fenced_text") return fenced(text);
    if (name == "id") return std::string(query.id);
    const std::string value = column_of(query, name).value_or("");
    return masks_columns_ ? redact_secrets(value) : value;
  };
  Chat chat;
  if (system_) chat.system = system_->fill(value_of);
  chat.system_is_shared = !varies_from;
  chat.messages = {{"user", user_->fill(value_of)}};
  if (chat.system_is_shared) chat.shared_bytes = varies_from.value_or(0);
  return chat;
}

}  // namespace assay
