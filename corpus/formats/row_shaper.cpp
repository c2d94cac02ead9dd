#include "corpus/formats/row_shaper.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "corpus/formats/columns.h"
#include "support/json/json.h"
#include "support/text/text.h"

namespace assay {
namespace {

// "a.b[0].c" and "a.b.0.c" alike.
std::vector<std::string> steps_of(std::string path) {
  std::ranges::replace(path, '[', '.');
  std::erase(path, ']');
  const std::vector<std::string_view> steps = split(path, '.');
  return {steps.begin(), steps.end()};
}

const LooseJson& step_into(const LooseJson& value, const std::string& step) {
  const std::vector<LooseJson>& children = value.children();
  const std::optional<double> number = parse_number(step);
  if (value.is_list() && number) {
    const double at = *number < 0 ? *number + children.size() : *number;
    return at >= 0 && at < children.size() ? children[static_cast<std::size_t>(at)] : value[""];
  }
  if (value.is_list() && children.size() == 1) return step_into(children.front(), step);
  const auto found = std::ranges::find(
      children, column_key(step), [](const LooseJson& each) { return column_key(each.name()); });
  return found == children.end() ? value[step] : *found;
}

std::string message_text(const LooseJson& message) {
  const LooseJson& content = message["content"];
  if (!content.is_list()) return std::string(content.text());
  std::vector<std::string> parts;
  for (const LooseJson& part : content.children()) {
    if (part["text"].is_plain()) parts.emplace_back(part["text"].text());
  }
  return join(parts, "\n");
}

}  // namespace

RowShaper::RowShaper(std::string file, std::string label_column,
                     std::vector<std::string> other_columns, bool knows_exports,
                     IndicatorColumns indicators)
    : place_{std::move(file)},
      knows_exports_(knows_exports),
      label_column_(std::move(label_column)),
      indicators_(std::move(indicators)) {
  other_columns.push_back(label_column_);
  for (const std::string& name : other_columns) {
    if (name.find_first_of(".[") != name.npos) paths_.push_back(name);
  }
}

const Field* RowShaper::field_named(std::string_view key) const {
  const auto found = std::ranges::find(fields_, key, &Field::name);
  return found == fields_.end() ? nullptr : &*found;
}

const LooseJson& RowShaper::nested_in(std::string_view key) {
  const Field* field = field_named(key);
  return parsed_.emplace_back(field == nullptr ? LooseJson() : LooseJson::in(*field));
}

void RowShaper::remove(std::string_view key) {
  std::erase_if(fields_, [&](const Field& field) { return field.name == key; });
}

void RowShaper::add_text(std::string_view name, std::string text) {
  fields_.push_back({name, Field::Type::text, texts_.emplace_back(std::move(text))});
}

void RowShaper::follow(const std::string& path, std::vector<std::string>& roots) {
  const auto named = [&](std::string_view name) {
    return std::ranges::find(fields_, column_key(name),
                             [](const Field& field) { return column_key(field.name); });
  };
  const std::vector<std::string> steps = steps_of(path);
  const auto root = named(steps.front());
  if (named(path) != fields_.end() || (root == fields_.end() && is_first_)) return;
  const LooseJson* value = &nested_in(root == fields_.end() ? "" : roots.emplace_back(root->name));
  for (const std::string& step : std::span(steps).subspan(1)) {
    const LooseJson& inner = step_into(*value, step);
    std::vector<std::string> keys;
    for (const LooseJson& member : value->children()) keys.push_back(member.name());
    if (is_first_ && value->is_object() && inner.is_null() && std::ranges::count(keys, step) == 0)
      throw Error(place_, fmt::format(R"(there is no "{}" on the path {})", step, path),
                  {suggest(step, keys)});
    if (value->is_list() && keys.size() > 1 && !parse_number(step))
      throw Error(place_, fmt::format("the path {} leads through a list of several", path),
                  {"name one by its number from 0, or -1 for the last"});
    value = &inner;
  }
  fields_.push_back(value->as_field(path));
}

void RowShaper::add_label_studio_answers(std::string_view name, const Json& by_annotator,
                                         bool is_label) {
  if (is_label && by_annotator.size() > 1) add_text("annotations", dump_json(by_annotator));
  if (std::ranges::count(by_annotator, by_annotator.front()) == std::ssize(by_annotator)) {
    add_text(name, by_annotator.front());
  } else {
    fields_.push_back({name});
  }
}

void RowShaper::unwrap_label_studio(const LooseJson& data, const LooseJson& annotations) {
  const auto is_truth = [](const LooseJson& each) { return each["ground_truth"].text() == "true"; };
  const bool has_truth = std::ranges::any_of(annotations.children(), is_truth);
  std::map<std::string_view, Json> choices;  // By the name of the question.
  for (const LooseJson& annotation : annotations.children()) {
    if (annotation["was_cancelled"].text() == "true" || has_truth != is_truth(annotation)) continue;
    for (const LooseJson& result : annotation["result"].children()) {
      const LooseJson& chosen = result["value"]["choices"].or_else(result["value"]["rating"]);
      if (chosen.is_null()) continue;
      const LooseJson& who = annotation["completed_by"];
      std::string annotator(who.is_object() ? who["id"].text() : who.text());
      Json& given = choices[result["from_name"].text()];
      if (annotator.empty()) annotator = fmt::format("#{}", given.size() + 1);
      given[annotator] = squeeze_space(chosen.text());
    }
  }
  const bool has_own_id = !data["id"].is_null();
  std::erase_if(fields_, [&](const Field& field) { return field.name != "id" || has_own_id; });
  // A label that came with the task is a suggestion, which the annotation confirms or overrules.
  for (const LooseJson& member : data.children()) {
    if (!choices.contains(member.name()) && member.name() != "label")
      fields_.push_back(member.as_field(member.name()));
  }
  const std::string_view wanted = label_column_.empty() ? "label" : std::string_view(label_column_);
  for (const auto& [name, chosen] : choices) {
    const bool is_only_question = wanted == "label" && choices.size() == 1;
    if (is_only_question && question_.empty()) question_ = name;
    if (is_only_question && question_ != name)
      throw Error(place_, "the tasks answer several questions", {"choose one with --label-column"});
    add_label_studio_answers(is_only_question ? wanted : name, chosen,
                             is_only_question || name == wanted);
  }
  if (field_named(wanted) == nullptr && (choices.empty() || !is_first_))
    fields_.push_back({wanted});
}

// The last reply is the label. Turns before the question are part of the text, but for the
// system's.
void RowShaper::unwrap_chat(std::string_view key) {
  std::vector<std::pair<std::string, std::string>> turns;
  for (const LooseJson& message : nested_in(key).children()) {
    const std::string_view role = message["role"].text();
    if (role.empty()) return;
    if (role != "system" && role != "developer") turns.emplace_back(role, message_text(message));
  }
  if (turns.empty()) return;
  remove(key);
  remove("tools");
  if (turns.back().first == "assistant") {
    add_text(field_named("label") == nullptr ? "label" : "expected", turns.back().second);
    turns.pop_back();
  } else if (std::ranges::none_of(fields_, [](const Field& field) {
               return is_gold(role_of(column_key(field.name)));
             })) {
    fields_.push_back({"label"});
  }
  add_text("text", turns.size() == 1 ? turns.front().second : joined_text(turns));
}

// A zero-shot pipeline lists its labels by falling score, so in another order for each row.
void RowShaper::join_labels_and_scores() {
  const std::vector<LooseJson>& labels = nested_in("labels").children();
  const std::vector<LooseJson>& scores = nested_in("scores").children();
  if (labels.size() < 2 || labels.size() != scores.size()) return;
  Json joined = Json::object();
  for (std::size_t at = 0; at < labels.size(); ++at)
    joined[std::string(labels[at].text())] = scores[at].number().value_or(NAN);
  remove("labels");
  remove("scores");
  add_text("probabilities", dump_json(joined));
}

Record RowShaper::reshaped(const Record& record) {
  const auto may_wrap = [](const Field& field) {
    return field.name == "data" || field.name == "messages" || field.name == "input";
  };
  may_be_zero_shot_ =
      may_be_zero_shot_ && std::ranges::count(record.fields, "scores", &Field::name) > 0;
  may_be_verdicts_ = may_be_verdicts_ &&
                     std::ranges::count(record.fields, "raw_label", &Field::name) > 0 &&
                     std::ranges::count(record.fields, "excerpt", &Field::name) > 0;
  if (paths_.empty() && !may_be_zero_shot_ && !may_be_verdicts_ &&
      (!knows_exports_ || std::ranges::none_of(record.fields, may_wrap)))
    return record;
  place_.line = record.line;
  fields_.assign(record.fields.begin(), record.fields.end());
  parsed_.clear();
  texts_.clear();
  // What a path starts from holds more of the same, which no classifier may see as a slice.
  std::vector<std::string> roots;
  for (const std::string& path : paths_) follow(path, roots);
  for (const std::string& root : roots) remove(root);
  if (may_be_zero_shot_) join_labels_and_scores();
  // As `assay classify --json` writes them.
  for (Field& field : fields_) {
    if (may_be_verdicts_ && field.name == "label") field.name = "predicted";
    if (may_be_verdicts_ && field.name == "excerpt") field.name = "text";
  }
  if (knows_exports_ && field_named("text") == nullptr) {
    const LooseJson& data = nested_in("data");
    const LooseJson& annotations =
        nested_in(field_named("annotations") != nullptr ? "annotations" : "completions");
    if (data.is_object() && annotations.is_list()) {
      unwrap_label_studio(data, annotations);
    } else {
      unwrap_chat(field_named("messages") != nullptr ? "messages" : "input");
    }
  }
  is_first_ = false;
  return {record.line, fields_, false, record.delimiter};
}

}  // namespace assay
