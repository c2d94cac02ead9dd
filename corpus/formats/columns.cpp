#include "corpus/formats/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "corpus/formats/annotation_columns.h"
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
    add(Role::texts, "texts");
    add(Role::file, "file path filename file_name filepath file_path log_file log_path");
    add(Role::text_or_file, "log");
    add(Role::other_gold,
        "label labels label_text label_name label_id gold gold_label true_label ground_truth truth "
        "y_true expected expected_label expected_category expected_output class_label ideal");
    add(Role::suspected_gold,
        "category class intent target sentiment topic tag output answer y class_name completion");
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

constexpr std::string_view text_pairs =
    "text,text_pair premise,hypothesis sentence1,sentence2 sentence_1,sentence_2 "
    "sentence_a,sentence_b "
    "text1,text2 text_1,text_2 text_a,text_b question1,question2 question,sentence "
    "question,passage "
    "question,context query,passage query,document";

// Of several gold columns with no plain `label`, the names come before the ids.
constexpr std::string_view label_precedence = "label label_text label_name";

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
  if (key.starts_with(withheld_prefix)) return Role::withheld;
  const auto found = roles_by_key().find(key);
  return found == roles_by_key().end() ? Role::slice : found->second;
}

std::vector<std::string> known_columns(const ReadOptions& options) {
  std::vector<std::string> keys;
  for (const auto& [key, role] : roles_by_key()) keys.push_back(key);
  for (const std::string_view pair : split(text_pairs, ' ')) {
    for (const std::string_view key : split(pair, ',')) keys.emplace_back(key);
  }
  std::vector<std::string> chosen = options.text_columns;
  chosen.push_back(options.label_column);
  chosen.insert(chosen.end(), options.labels.columns.begin(), options.labels.columns.end());
  // A number would make a header of the first row of data that holds it.
  for (const std::string& name : chosen) {
    if (!name.empty() && !parse_number(name)) keys.push_back(column_key(name));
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
  is_table_ = record.has_header;
  std::set<std::string> seen;
  for (const Field& field : record.fields) {
    names_.emplace_back(field.name);
    keys_.push_back(column_key(field.name));
    roles_.push_back(role_of(keys_.back()));
    if (holds_weights(field.name, options_.table)) roles_.back() = Role::weight;
    if (roles_.back() == Role::texts && !trim(field.value).starts_with('{'))
      roles_.back() = Role::slice;
    if (!seen.insert(roles_.back() == Role::slice ? names_.back() : keys_.back()).second) {
      throw Error(place, fmt::format("the key \"{}\" is there twice", field.name));
    }
  }
  if (!options_.table.weight_column.empty() && labelled_)
    column_named(options_.table.weight_column, "--weight-column", place);
  for (const std::string& name : options_.labels.annotator_columns) {
    if (is_table_ && labelled_)
      roles_[column_named(name, "--annotator-column", place)] = Role::slice;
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

std::vector<std::size_t> Columns::known_pair() const {
  for (const std::string_view pair : split(text_pairs, ' ')) {
    std::vector<std::size_t> found;
    for (const std::string_view key : split(pair, ',')) {
      const std::size_t at = std::ranges::find(keys_, key) - keys_.begin();
      if (at < keys_.size() && roles_[at] != Role::label) found.push_back(at);
    }
    if (found.size() == 2 && (keys_[found[0]] == "text" || std::ranges::count(keys_, "text") == 0))
      return found;
  }
  return {};
}

void Columns::assign_text(const Place& place) {
  const auto has = [&](std::string_view key) { return std::ranges::count(keys_, key) > 0; };
  const auto sources = [&](const auto& test) {
    return columns_where(keys_.size(),
                         [&](std::size_t at) { return is_source(roles_[at]) && test(at); });
  };
  std::vector<std::size_t> chosen;
  for (const std::string& name : options_.text_columns) {
    const std::size_t column = column_named(name, "--text-column", place);
    if (roles_[column] == Role::label)
      throw Error(place, "--text-column and --label-column name the same column");
    if (std::ranges::count(chosen, column) == 0) chosen.push_back(column);
  }
  const bool has_texts =
      chosen.empty() && !has("text") && std::ranges::count(roles_, Role::texts) > 0;
  if (!has_texts) std::ranges::replace(roles_, Role::texts, Role::slice);
  if (chosen.empty() && !has_texts) chosen = known_pair();
  for (const std::size_t column : chosen) {
    if (chosen.size() > 1 || !is_source(roles_[column])) roles_[column] = Role::text;
  }
  if (!chosen.empty() || has_texts) {
    // Settled.
  } else if (has("text")) {
    chosen = sources([&](std::size_t at) { return keys_[at] == "text" || keys_[at] == "file"; });
  } else if (has("log") && has("expected_category")) {
    chosen = sources([&](std::size_t at) { return keys_[at] == "log"; });
  } else {
    // As doccano once called it.
    if (has("data") && sources([](std::size_t) { return true; }).empty())
      roles_[std::ranges::find(keys_, "data") - keys_.begin()] = Role::text;
    chosen =
        sources([&](std::size_t at) { return roles_[at] != Role::file || keys_[at] == "file"; });
    if (chosen.empty()) chosen = sources([](std::size_t) { return true; });
    if (chosen.size() != 1 && !options_.labels.seeks_annotators) throw undecided("text", place);
  }
  for (const std::size_t column : sources([](std::size_t) { return true; })) {
    if (std::ranges::count(chosen, column) == 0) roles_[column] = Role::slice;
  }
  std::erase_if(chosen, [&](std::size_t column) { return roles_[column] != Role::text; });
  if (!chosen.empty()) hold_to(text_, chosen.front(), place);
  text_order_ = std::move(chosen);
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
    if (label_ && !is_table_ && std::ranges::count(keys_, column_key(label_->name)) == 0) return;
    chosen = {column_named(options_.label_column, "--label-column", place)};
  } else {
    chosen = columns_where(keys_.size(), [&](std::size_t at) { return is_gold(roles_[at]); });
    // Columns that are surely gold are held against the chosen one later.
    const bool all_sure = std::ranges::count(roles_, Role::suspected_gold) == 0;
    const std::vector<std::string_view> best = split(label_precedence, ' ');
    std::ranges::sort(chosen, {}, [&](std::size_t at) {
      return std::pair(std::ranges::find(best, keys_[at]), keys_[at]);
    });
    if (!chosen.empty() && (all_sure || keys_[chosen[0]] == "label")) chosen.resize(1);
  }
  const bool may_be_voted = options_.labels.seeks_annotators ||
                            options_.labels.annotator_columns.size() > 1 ||
                            std::ranges::any_of(keys_, is_annotation_column);
  if (chosen.empty() && (label_ || may_be_voted)) return;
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
  const std::optional<double> number = parse_number(name);
  const bool is_numbered = options_.table.no_header && number >= 1.0 && *number <= keys_.size();
  if (is_numbered) return static_cast<std::size_t>(*number) - 1;
  throw Error(place, fmt::format("there is no column \"{}\", which {} names", name, flag),
              {"columns: " + join_some(names_, 24),
               number && !options_.table.no_header ? no_header_hint : suggest(name, names_)});
}

Error Columns::undecided(std::string_view what, const Place& place) const {
  return {
      place,
      fmt::format("cannot tell which column holds the {}", what),
      {"columns: " + join_some(names_, 24),
       fmt::format("choose one with --{}-column{}", what,
                   what == "text" ? "; give that twice for a pair of texts" : ""),
       what == "label" && std::ranges::count(roles_, Role::slice) > 1
           ? "for a column of 0 and 1 a label, give --kind multi; for a column an annotator, "
             "--annotator-column for each"
           : "",
       is_table_ && !options_.table.no_header &&
               std::ranges::count(roles_, Role::slice) + 1 >= std::ssize(roles_) && what == "text"
           ? no_header_hint
           : ""}};
}

}  // namespace assay
