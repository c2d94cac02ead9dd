#include "corpus/formats/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text/text.h"

namespace assay {
namespace {

// Until the text and the label are chosen, `text`, `file` and the gold roles mark candidates.
const std::map<std::string, Role, std::less<>>& roles_by_key() {
  static const auto roles = [] {
    std::map<std::string, Role, std::less<>> all;
    const auto add = [&](Role role, std::string_view keys) {
      for (const std::string_view key : split(keys, ' ')) all.emplace(key, role);
    };
    add(Role::text,
        "text input sentence utterance query question content body message document review "
        "comment tweet prompt description input_text review_text");
    add(Role::file, "file path filename file_name filepath file_path log_file log_path");
    add(Role::text_or_file, "log");
    add(Role::other_gold,
        "label labels label_text label_name label_id gold gold_label true_label ground_truth truth "
        "y_true expected expected_label expected_category expected_output class_label");
    add(Role::suspected_gold,
        "category class intent target sentiment topic tag output answer y class_name");
    add(Role::id, "id");
    add(Role::group, "group");
    add(Role::time, "time");
    add(Role::split, "split");
    add(Role::evidence, "evidence");
    add(Role::note, "note notes");
    add(Role::must_pass, "must_pass");
    add(Role::features, "features");
    add(Role::slices, "slices");
    return all;
  }();
  return roles;
}

bool is_source(Role role) {
  return role == Role::text || role == Role::file || role == Role::text_or_file;
}

bool is_gold(Role role) { return role == Role::other_gold || role == Role::suspected_gold; }

template <typename Test>
std::vector<std::size_t> columns_where(std::size_t count, const Test& test) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < count; ++column) {
    if (test(column)) columns.push_back(column);
  }
  return columns;
}

}  // namespace

Role role_of(std::string_view key) {
  if (key.starts_with(feature_prefix)) return Role::feature;
  const auto found = roles_by_key().find(key);
  return found == roles_by_key().end() ? Role::slice : found->second;
}

std::vector<std::string> known_columns(const ReadOptions& options) {
  std::vector<std::string> keys;
  for (const auto& [key, role] : roles_by_key()) keys.push_back(key);
  for (const std::string& chosen : {options.text_column, options.label_column}) {
    if (!chosen.empty()) keys.push_back(column_key(chosen));
  }
  return keys;
}

std::optional<Split> split_named(std::string_view word) {
  const std::string key = ascii_lower(trim(word));
  if (key == "train" || key == "training") return Split::train;
  if (key == "test" || key == "testing") return Split::test;
  if (key == "validation" || key == "valid" || key == "val" || key == "dev" ||
      key == "development") {
    return Split::validation;
  }
  return std::nullopt;
}

const std::vector<Role>& Columns::roles(const Record& record) {
  if (!std::ranges::equal(record.fields, names_, {}, &Field::name)) assign(record);
  return roles_;
}

void Columns::assign(const Record& record) {
  const Place place{file_, record.line};
  names_.clear();
  keys_.clear();
  roles_.clear();
  std::set<std::string> seen;
  for (const Field& field : record.fields) {
    names_.emplace_back(field.name);
    keys_.push_back(column_key(field.name));
    roles_.push_back(role_of(keys_.back()));
    if (!seen.insert(roles_.back() == Role::slice ? names_.back() : keys_.back()).second) {
      throw Error(place, fmt::format("the key \"{}\" is there twice", field.name));
    }
  }
  // A column that the user named is no candidate for the other role.
  if (!options_.label_column.empty()) {
    assign_label(place);
    assign_text(place);
  } else {
    assign_text(place);
    assign_label(place);
  }
}

void Columns::assign_text(const Place& place) {
  const auto has = [&](std::string_view key) { return std::ranges::count(keys_, key) > 0; };
  const auto sources = [&](const auto& test) {
    return columns_where(keys_.size(),
                         [&](std::size_t at) { return is_source(roles_[at]) && test(at); });
  };
  std::vector<std::size_t> chosen;
  if (!options_.text_column.empty()) {
    chosen = {column_named(options_.text_column, "--text-column", place)};
    if (roles_[chosen[0]] == Role::label) {
      throw Error(place, "--text-column and --label-column name the same column");
    }
    if (!is_source(roles_[chosen[0]])) roles_[chosen[0]] = Role::text;
  } else if (has("text")) {
    chosen = sources([&](std::size_t at) { return keys_[at] == "text" || keys_[at] == "file"; });
  } else if (has("log") && has("expected_category")) {
    chosen = sources([&](std::size_t at) { return keys_[at] == "log"; });
  } else {
    chosen =
        sources([&](std::size_t at) { return roles_[at] != Role::file || keys_[at] == "file"; });
    if (chosen.empty()) chosen = sources([](std::size_t) { return true; });
    if (chosen.size() > 1) chosen.clear();
  }
  if (chosen.empty()) throw undecided("text", place);
  for (const std::size_t column : sources([](std::size_t) { return true; })) {
    if (std::ranges::count(chosen, column) == 0) roles_[column] = Role::slice;
    if (roles_[column] == Role::text) hold_to(text_, column, place);
  }
}

void Columns::assign_label(const Place& place) {
  if (!labelled_) {
    // Whatever may be a label is read as one, and so stays out of the slices.
    for (std::size_t at = 0; at < keys_.size(); ++at) {
      const bool named =
          !options_.label_column.empty() && keys_[at] == column_key(options_.label_column);
      if (named || roles_[at] == Role::other_gold) roles_[at] = Role::label;
    }
    return;
  }
  std::vector<std::size_t> chosen;
  if (!options_.label_column.empty()) {
    chosen = {column_named(options_.label_column, "--label-column", place)};
  } else {
    const bool plain = std::ranges::count(keys_, "label") > 0;
    chosen = columns_where(keys_.size(), [&](std::size_t at) {
      return is_gold(roles_[at]) && (!plain || keys_[at] == "label");
    });
  }
  if (chosen.empty() && label_) {
    throw Error(place, fmt::format("the label is missing: this row has no \"{}\"", label_->name));
  }
  if (chosen.size() != 1) throw undecided("label", place);
  roles_[chosen[0]] = Role::label;
  hold_to(label_, chosen[0], place);
}

void Columns::hold_to(std::optional<Choice>& first, std::size_t column, const Place& place) {
  if (!first) first = {names_[column], place.line};
  if (column_key(first->name) == keys_[column]) return;
  const std::string_view what = roles_[column] == Role::label ? "label" : "text";
  throw Error(place,
              fmt::format(R"(the {} is missing: line {} has it under "{}", this row under "{}")",
                          what, first->line, first->name, names_[column]),
              {"use the same key in every row"});
}

std::size_t Columns::column_named(const std::string& name, std::string_view flag,
                                  const Place& place) const {
  const auto found = std::ranges::find(keys_, column_key(name));
  if (found != keys_.end()) return found - keys_.begin();
  throw Error(place, fmt::format("there is no column \"{}\", which {} names", name, flag),
              {"columns: " + join_some(names_, 24), suggest(name, names_)});
}

Error Columns::undecided(std::string_view what, const Place& place) const {
  return {place,
          fmt::format("cannot tell which column holds the {}", what),
          {"columns: " + join_some(names_, 24), fmt::format("choose one with --{}-column", what)}};
}

}  // namespace assay
