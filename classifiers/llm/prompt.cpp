#include "classifiers/llm/prompt.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "classifiers/data.h"
#include "classifiers/llm/label_mentions.h"
#include "classifiers/llm/shots.h"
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
    : task_(context.task),
      form_(form),
      masks_columns_(text_views(context.task.preprocessing).may_hold_secrets) {
  if (const std::optional<TaskFile> file = own_file(spec, "messages", context.limits)) {
    if (spec.text("prompt") || spec.text("system"))
      throw spec.error("messages= is the whole prompt", {"leave out prompt= and system="});
    turns_ = read_conversation(*file, context.limits);
    user_source_ = file->content;
    is_verbatim_ = true;
  } else {
    take_two_messages(spec, context.limits);
  }
  task_values_ = values_of_task(0);
  if (std::ranges::none_of(placeholders(),
                           [&](const auto& each) { return tells_of_the_case(each); })) {
    const Path own =
        spec.path("messages")
            .value_or(spec.path("prompt").value_or(task_.prompt.value_or(TaskFile()).origin));
    throw Error(Place{own.string()}, "the prompt has no place for the case",
                {"put {{text}} where the text belongs"});
  }
}

void Prompt::take_two_messages(const Spec& spec, const Limits& limits) {
  std::optional<TaskFile> system = own_file(spec, "system", limits);
  std::optional<TaskFile> user = own_file(spec, "prompt", limits);
  if (!user) user = task_.prompt;
  if (system) refuse_conversation(*system);
  if (user) refuse_conversation(*user);
  names_the_choices_ = user && !Template(*user).has("labels");
  const auto ours = [](const std::string& content) {
    return TaskFile{"the built-in prompt", content};
  };
  const bool verdict = form_.kind() == ReplyForm::Kind::verdict;
  const std::string kind = task_.takes_sets() ? "-multi" : "";
  const std::string task = built_in("task" + kind);
  const std::string format = built_in(verdict ? "verdict-format" : "label-format" + kind);
  if (!system && !user) {
    if (form_.kind() == ReplyForm::Kind::json) {
      throw spec.error("reply=json reads the format that your own prompt asks for",
                       {"name that prompt with messages=FILE, prompt=FILE or system=FILE"});
    }
    system = ours(task + "\n" + format);
    user = ours(built_in("case"));
  } else if (!user) {
    user = ours(verdict ? task + "\n" + format + "\n" + built_in("case") : "{{examples}}{{text}}");
  } else if (!system && verdict) {
    system = ours(format);
  }
  if (system) turns_.push_back({"system", {Template(*system)}});
  turns_.push_back({"user", {Template(*user)}});
  system_source_ = system.value_or(TaskFile()).content;
  user_source_ = user->content;
}

Prompt::Values Prompt::values_of_task(std::uint64_t label_order) const {
  const std::vector<std::size_t> order = other_order(task_.labels.size(), label_order);
  std::vector<std::string> names;
  std::vector<std::string> lines;
  for (std::size_t at = 0; at < order.size(); ++at) {
    const Label& label = task_.labels[label_order == 0 ? at : order[at]];
    names.push_back(label.name);
    lines.push_back("- " + label.name +
                    (label.description.empty() ? "" : ": " + label.description));
  }
  const std::string choice =
      task_.takes_sets() ? "a list, which may be empty, with all that apply of" : "one of";
  return {{"labels", join(lines, "\n")},
          {"label_names", join(names, ", ")},
          {"label_choice", choice + (names_the_choices_ ? ": " + join(names, ", ")
                                                        : " the labels, spelled as listed")},
          {"task_description", task_.description}};
}

std::vector<const Template*> Prompt::templates() const {
  std::vector<const Template*> all;
  for (const Turn& turn : turns_ | std::views::reverse) {
    for (const Template& text : turn.texts) all.push_back(&text);
  }
  return all;
}

std::vector<Template::Placeholder> Prompt::placeholders() const {
  std::vector<Template::Placeholder> all;
  for (const Template* text : templates())
    std::ranges::copy(text->placeholders(), std::back_inserter(all));
  return all;
}

bool Prompt::has(const std::string& name) const {
  return std::ranges::any_of(templates(), [&](const Template* text) { return text->has(name); });
}

bool Prompt::tells_of_the_case(const Template::Placeholder& placeholder) const {
  return !task_values_.contains(placeholder.name) && placeholder.name != "examples";
}

// The user's message that holds the case. Each shot is such a message too, and an answer.
const Turn* Prompt::shot_turn() const {
  if (!is_verbatim_ || has("examples")) return nullptr;
  for (const Turn& turn : turns_ | std::views::reverse) {
    for (const Template& text : turn.texts) {
      if (turn.role == "user" && std::ranges::any_of(text.placeholders(), [&](const auto& each) {
            return tells_of_the_case(each);
          }))
        return &turn;
    }
  }
  return nullptr;
}

std::int64_t Prompt::tokens_around_a_shot() const {
  const Turn* turn = shot_turn();
  const auto fill = [&](const Template& text) {
    return text.fill([&](const std::string& name, std::size_t) {
      return task_values_.contains(name) ? task_values_.at(name) : "";
    });
  };
  return turn == nullptr ? 0 : estimate_tokens(turn->filled(fill).content);
}

std::vector<std::string> Prompt::labels_left_out(const OwnFormat& format) const {
  if (has("labels") || has("label_names")) return {};
  std::string words = format.source();
  for (const Template* text : templates()) words += "\n" + text->source();
  return unmentioned_labels(words, task_);
}

bool Prompt::lists_labels() const {
  return has("labels") || has("label_names") || (names_the_choices_ && has("label_choice")) ||
         std::ranges::any_of(templates(), [&](const Template* text) {
           return with_label_lines_shuffled(text->source(), task_, 1).has_value();
         });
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

// As Python's str.format and JavaScript have them.
void Prompt::refuse_single_braces(const Query& query) const {
  static const RE2 braces(R"((?:^|[^{])\{(\w+)\})");
  for (const Template* text : templates()) {
    re2::StringPiece rest(text->source());
    for (std::string name; RE2::FindAndConsume(&rest, braces, &name);) {
      const std::string key = fold_case(name);
      if (key != "text" && key != "examples" && !task_values_.contains(key) &&
          !column_of(query, key) && !text_of(query, "", key))
        continue;
      throw Error(Place{text->origin()}, "assay does not fill {" + name + "}",
                  {"write {{" + name + "}}"});
    }
  }
}

void Prompt::check_columns(std::span<const Query> queries) const {
  if (!queries.empty()) refuse_unshown_texts(queries.front());
  if (!queries.empty()) refuse_single_braces(queries.front());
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

std::string Prompt::value_of_case(const Query& query, std::string_view text,
                                  const std::string& name) const {
  if (name == "text" && !names_texts_apart(query)) return std::string(text);
  if (const std::optional<std::string> own = text_of(query, text, name)) return *own;
  if (name == "text") return std::string(text);
  if (name == "fenced_text") return fenced(text);
  if (name == "id") return std::string(query.id);
  const std::string value = column_of(query, name).value_or("");
  return masks_columns_ ? redact_secrets(value) : value;
}

Chat Prompt::chat_for(const Query& query, std::string_view text,
                      std::span<const Example* const> shots, bool shots_are_shared) const {
  const Values reordered = query.label_order == 0 ? Values() : values_of_task(query.label_order);
  const Values& of_task = query.label_order == 0 ? task_values_ : reordered;
  std::optional<std::size_t> varies_from;
  const auto message_on = [&](const Turn& turn, const Query& about, std::string_view its_text) {
    const auto value_of = [&](const std::string& name, std::size_t at) {
      if (const auto found = of_task.find(name); found != of_task.end()) return found->second;
      if (!varies_from && (name != "examples" || !shots_are_shared)) varies_from = at;
      return name == "examples" ? written_shots(shots) : value_of_case(about, its_text, name);
    };
    return turn.filled([&](const Template& source) {
      const auto other = query.label_order == 0
                             ? std::nullopt
                             : with_label_lines_shuffled(source.source(), task_, query.label_order);
      return other ? Template({source.origin(), *other}).fill(value_of) : source.fill(value_of);
    });
  };
  Chat chat{.is_verbatim = is_verbatim_};
  const Turn* before_shots = shot_turn();
  for (const Turn& turn : turns_) {
    for (const Example* shot : &turn == before_shots ? shots : shots.first(0)) {
      chat.messages.push_back(message_on(turn, shot->query, shot_text(*shot)));
      chat.messages.push_back({"assistant", form_.reply_for(shot->label)});
    }
    Message message = message_on(turn, query, text);
    if (&turn == turns_.data() && turn.role == "system" && turn.as_written.empty()) {
      chat.system = std::move(message.content);
      chat.system_is_shared = !varies_from;
    } else {
      chat.messages.push_back(std::move(message));
    }
  }
  if (chat.system_is_shared) chat.shared_bytes = varies_from.value_or(0);
  return chat;
}

}  // namespace assay
