#include "corpus/formats/corpus_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "corpus/formats/case_ids.h"
#include "corpus/formats/case_values.h"
#include "corpus/logs/log_names.h"
#include "support/text/name_table.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

void add_slice(const Field& field, Case& item) {
  const std::string_view value = trim(field.value);
  if (value.empty()) return;
  item.slices.emplace(trim(field.name),
                      is_log_column(field.name) ? redact_secrets(value) : std::string(value));
}

// False if the row has both a text and a file, and the file was left aside.
bool read_source(const Record& record, std::span<const Role> roles, const RowFile& file,
                 const Place& place, Case& item) {
  std::string_view path;
  bool has_text_column = false;
  for (std::size_t column = 0; column < roles.size(); ++column) {
    const Role role = roles[column];
    if (role != Role::text && role != Role::file && role != Role::text_or_file) continue;
    const std::string_view value = scalar_in(record.fields[column], place);
    item.is_log = item.is_log || is_log_column(record.fields[column].name);
    if (role == Role::file || (role == Role::text_or_file && file.names_file(trim(value)))) {
      path = trim(value);
    } else {
      item.text = value;
      has_text_column = true;
    }
  }
  if (path.empty() && !has_text_column) throw Error(place, "the row names no file");
  if (path.empty()) return true;
  if (!item.text.empty()) return false;
  file.attach_file(path, place, item);
  return true;
}

bool tells_label(const std::string& slice, std::span<const Case> cases) {
  std::unordered_map<std::string_view, std::string_view> labels;
  return std::ranges::all_of(cases, [&](const Case& item) {
    const auto value = item.slices.find(slice);
    return value == item.slices.end() ||
           labels.try_emplace(value->second, item.label).first->second == item.label;
  });
}

}  // namespace

void CorpusBuilder::add_rows(std::unique_ptr<ByteSource> bytes, const RowFile& file) {
  Columns columns(file.name, options_, labelled_);
  Place place{file.name};
  const std::size_t before = cases_.size();
  const RecordOptions options{known_columns(options_), options_.limits, options_.notify};
  read_records(std::move(bytes), file.name, options, [&](const Record& record) {
    place.line = record.line;
    const std::vector<Role>& roles = columns.roles(record);
    Case item{.split = file.split};
    if (!read_source(record, roles, file, place, item)) {
      const Field& path = record.fields[std::ranges::find(roles, Role::file) - roles.begin()];
      withhold(cases_.size(), "file", path.value);
      notify_once("text and file", [&] {
        return to_string(place) + R"(: where a row has both, "text" is read and "file" is not)";
      });
    }
    for (std::size_t column = 0; column < roles.size(); ++column) {
      const Field& field = record.fields[column];
      if (!trim(field.value).empty()) read_field(field, roles[column], place, item);
    }
    if (file.split != Split::none && item.split != file.split) {
      throw Error(place, "the row's \"split\" disagrees with the name of its file");
    }
    add(std::move(item), place);
  });
  if (cases_.size() == before) {
    throw Error(Place{file.name}, "there are no cases in it",
                {"a corpus has a row for each case, with its text and its label"});
  }
}

void CorpusBuilder::read_field(const Field& field, Role role, const Place& place, Case& item) {
  switch (role) {
    case Role::text:
    case Role::file:
    case Role::text_or_file:
      break;
    case Role::id:
      item.id = trim(scalar_in(field, place));
      break;
    case Role::label:
      if (labelled_) item.label = label_in(field, place);
      break;
    case Role::group:
      item.group = trim(scalar_in(field, place));
      break;
    case Role::time:
      item.time = times_.read(field, cases_.size(), place);
      break;
    case Role::split:
      item.split = split_in(field, place);
      break;
    case Role::evidence:
      item.evidence = texts_in(field, place);
      break;
    case Role::note:
      item.note += (item.note.empty() ? "" : "\n") + std::string(field.value);
      break;
    case Role::must_pass:
      item.must_pass = flag_in(field, place);
      break;
    case Role::feature:
      read_feature(field, trim(field.name).substr(feature_prefix.size()), place, item);
      break;
    case Role::features:
      if (!members_in(field, [&](const Field& one) { read_feature(one, one.name, place, item); })) {
        throw Error(place, fmt::format("\"{}\" must be an object of numbers", field.name),
                    {R"(write it like {"retries": 2}, or as a column "features.retries")"});
      }
      break;
    case Role::slices:
      if (!members_in(field, [&](const Field& one) { add_slice(one, item); })) {
        add_slice(field, item);
      }
      break;
    case Role::other_gold:
      withhold(cases_.size(), trim(field.name), field.value);
      notify_once(std::string(field.name), [&] {
        return fmt::format(
            "{}: \"{}\" looks like another label column, so it is not a slice; to score against "
            "it, "
            "name it with --label-column",
            place.file, field.name);
      });
      break;
    case Role::suspected_gold:
      suspected_gold_.insert(std::string(trim(field.name)));
      [[fallthrough]];
    case Role::slice:
      add_slice(field, item);
      break;
  }
}

void CorpusBuilder::read_feature(const Field& field, std::string_view name, const Place& place,
                                 Case& item) {
  const std::optional<double> number = feature_in(field, place);
  if (!number) return;
  item.features.emplace(name, *number);
  if (has_doubtful_comma(field.value)) {
    notify_once("doubtful comma", [&] {
      return fmt::format("{}: read {} as {}; write thousands without a comma", to_string(place),
                         field.value, *number);
    });
  }
}

void CorpusBuilder::add(Case item, const Place& place) {
  if (!labelled_) {
    item.label.clear();
  } else if (trim(item.label).empty()) {
    throw Error(place, "the label is missing", {"give the case a label, or remove it"});
  } else {
    labels_.add(item.label, place);
  }
  item.is_log = item.is_log || is_log_file(item.file);
  if (files_.empty() || files_.back() != place.file) files_.push_back(place.file);
  origins_.push_back({files_.size() - 1, place.line});
  cases_.push_back(std::move(item));
}

std::vector<Case> CorpusBuilder::finish(const std::string& origin) && {
  if (cases_.empty()) {
    throw Error(Place{origin}, "there are no cases in it",
                {"a folder holds cases.jsonl, or train.csv and test.csv, or a subfolder for each "
                 "label; or name one file"});
  }
  refuse_repeated_ids();
  times_.settle(cases_);
  if (labelled_) {
    const auto spellings = labels_.settle(options_.notify);
    for (Case& item : cases_) item.label = spellings.at(item.label);
    screen_suspected_gold();
  }
  report_gaps();
  assign_missing_ids(cases_, options_.limits);
  for (auto& [index, columns] : withheld_)
    (*options_.withheld)[cases_[index].id] = std::move(columns);
  return std::move(cases_);
}

void CorpusBuilder::withhold(std::size_t index, std::string_view name, std::string_view value) {
  if (options_.withheld != nullptr) withheld_[index].emplace(name, value);
}

void CorpusBuilder::notify_once(const std::string& topic,
                                const std::function<std::string()>& message) {
  if (topics_told_.insert(topic).second) options_.notify(message());
}

Place CorpusBuilder::place_of(std::size_t index) const {
  return {files_[origins_[index].file], origins_[index].line};
}

void CorpusBuilder::refuse_repeated_ids() const {
  NameTable ids;
  std::vector<std::size_t> first_use;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const std::string& id = cases_[index].id;
    if (id.empty()) continue;
    const std::uint32_t number = ids.add(id);
    if (number == first_use.size()) {
      first_use.push_back(index);
    } else {
      throw Error(place_of(index),
                  fmt::format("the id \"{}\" is repeated; it is also at {}", id,
                              to_string(place_of(first_use[number]))),
                  {"give each case its own id, or leave ids out",
                   "cases that belong together share a \"group\""});
    }
  }
}

void CorpusBuilder::screen_suspected_gold() {
  for (const std::string& name : suspected_gold_) {
    const bool tells = tells_label(name, cases_);
    if (tells) {
      for (std::size_t index = 0; index < cases_.size(); ++index) {
        if (const auto slice = cases_[index].slices.extract(name))
          withhold(index, name, slice.mapped());
      }
    }
    options_.notify(fmt::format("\"{}\" {}; to score against it, name it with --label-column", name,
                                tells ? "gives the label away, so it is not a slice"
                                      : "is read as a slice, which classifiers may see"));
  }
}

void CorpusBuilder::report_gaps() const {
  const auto report = [&](const auto& has_gap, std::string_view gap) {
    const auto first = std::ranges::find_if(cases_, has_gap);
    if (first == cases_.end()) return;
    options_.notify(fmt::format("{}: {} ({} in all)", to_string(place_of(first - cases_.begin())),
                                gap, counted(std::ranges::count_if(cases_, has_gap), "case")));
  };
  report([](const Case& item) { return item.file.empty() && trim(item.text).empty(); },
         "the text is empty; the case is kept");
  const auto has_no_split = [](const Case& item) { return item.split == Split::none; };
  if (!std::ranges::all_of(cases_, has_no_split)) {
    report(has_no_split, "the case has no split, though others have");
  }
}

}  // namespace assay
