#include "corpus/formats/corpus_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "corpus/formats/annotation_columns.h"
#include "corpus/formats/case_ids.h"
#include "corpus/formats/case_values.h"
#include "corpus/formats/label_cells.h"
#include "corpus/formats/other_labels.h"
#include "corpus/formats/row_shaper.h"
#include "corpus/label_sets.h"
#include "corpus/logs/log_names.h"
#include "corpus/ordinal.h"
#include "corpus/splits.h"
#include "corpus/votes.h"
#include "support/interrupt.h"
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
    has_text_column = has_text_column || role == Role::texts;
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

void read_texts(const Record& record, std::span<const std::size_t> order, const Place& place,
                Case& item) {
  if (order.size() == 1) item.text_name = trim(record.fields[order.front()].name);
  for (std::size_t at = 0; order.size() > 1 && at < order.size(); ++at) {
    const Field& field = record.fields[order[at]];
    item.texts.emplace_back(trim(field.name), scalar_in(field, place));
  }
  if (!item.texts.empty()) item.text = joined_text(item.texts);
}

}  // namespace

RecordOptions CorpusBuilder::record_options() const {
  return {.known_columns = known_columns(options_),
          .limits = options_.limits,
          .notify = options_.notify,
          .table = options_.table,
          .most_rows = options_.limits.cases,
          .may_be_labelled_lines = labelled_};
}

void CorpusBuilder::add_rows(std::unique_ptr<ByteSource> bytes, const RowFile& file) {
  add_rows(
      [&](const TakeRecord& take) {
        read_records(std::move(bytes), file.name, record_options(), take);
      },
      file);
}

void CorpusBuilder::add_rows(const MemoryTable& table, const RowFile& file) {
  add_rows([&](const TakeRecord& take) { read_records(table, record_options(), take); }, file);
}

void CorpusBuilder::add_rows(const SomeRows& rows, const RowFile& file) {
  Columns columns(file.name, options_, labelled_);
  const LabelOptions& labels = options_.labels;
  const bool may_have_indicators =
      labelled_ && options_.label_column.empty() && labels.annotator_columns.size() < 2 &&
      (!labels.seeks_annotators || labels.kind == TaskKind::multi || !labels.columns.empty());
  std::vector<std::string> other_columns = options_.text_columns;
  other_columns.push_back(options_.table.weight_column);
  RowShaper shaper(file.name, options_.label_column, options_.text_columns, true,
                   may_have_indicators ? IndicatorColumns(file.name, labels, other_columns, false)
                                       : IndicatorColumns());
  const std::size_t before = cases_.size();
  rows([&](const Record& record) { add_row(shaper.shaped(record), columns, file); });
  if (cases_.size() == before) {
    throw Error(Place{file.name}, "there are no cases in it",
                {"a corpus has a row for each case, with its text and its label"});
  }
}

void CorpusBuilder::add_row(const Record& record, Columns& columns, const RowFile& file) {
  check_interrupt();
  const Place place{file.name, record.line};
  const std::vector<Role>& roles = columns.roles(record);
  delimiter_ = record.delimiter;
  Case item{.split = file.split};
  const bool lacks_text = options_.labels.seeks_annotators && columns.text_order().empty() &&
                          std::ranges::count(roles, Role::texts) == 0;
  if (!lacks_text && !read_source(record, roles, file, place, item)) {
    const Field& path = record.fields[std::ranges::find(roles, Role::file) - roles.begin()];
    withhold(cases_.size(), "file", path.value);
    notify_once("text and file", [&] {
      return to_string(place) + R"(: where a row has both, "text" is read and "file" is not)";
    });
  }
  for (std::size_t column = 0; column < roles.size(); ++column) {
    const Field& field = record.fields[column];
    const bool is_joined = roles[column] == Role::label && !options_.labels.separator.empty();
    if (!trim(field.value).empty() || is_joined) read_field(field, roles[column], place, item);
  }
  read_texts(record, columns.text_order(), place, item);
  for (std::size_t column = 0; column < roles.size(); ++column) {
    const Field& field = record.fields[column];
    if (!is_gold(roles[column]) || !labelled_) continue;
    rivals_[std::string(trim(field.name))].add(item.label, field.value, place);
  }
  if (file.split != Split::none && item.split != file.split) {
    throw Error(place, "the row's \"split\" disagrees with the name of its file");
  }
  add(std::move(item), place);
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
      if (!labelled_) break;
      item.label = label_in(field, place, options_.labels);
      if (label_column_.empty()) label_column_ = field.name;
      if (other_names_.empty()) other_names_ = ids_of_classes(field);
      break;
    case Role::texts:
      members_in(field, [&](const Field& one) {
        item.texts.emplace_back(one.name, scalar_in(one, place));
      });
      break;
    case Role::withheld:
      withhold(cases_.size(), trim(field.name), field.value);
      break;
    case Role::group:
      if (!means_nothing(trim(field.value))) item.group = trim(scalar_in(field, place));
      break;
    case Role::time:
      if (!means_nothing(trim(field.value)) && field.value != "NaT")
        item.time = times_.read(field, cases_.size(), place, delimiter_);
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
    case Role::weight:
      if (labelled_) item.weight = weight_in(field, place, delimiter_);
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
  if (number_in(field)) features_[std::string(name)].add(field, cases_.size(), place, delimiter_);
}

void CorpusBuilder::add(Case item, const Place& place) {
  if (cases_.size() == options_.limits.cases) throw too_many_rows(place, options_.limits.cases);
  if (!labelled_) item.label.clear();
  if (const std::size_t known = spellings_.size(); spellings_.add(item.label) == known)
    add_label_keys(item.label, label_keys_);
  if (label_keys_.size() > options_.limits.labels) {
    throw Error(place, "there are more than " + counted(options_.limits.labels, "distinct label"),
                {"so many usually means the wrong column: choose another with --label-column",
                 "or raise the limit with --max-labels"});
  }
  item.is_log = item.is_log || is_log_file(item.file);
  if (files_.empty() || files_.back() != place.file) files_.push_back(place.file);
  origins_.push_back({files_.size() - 1, place.line});
  cases_.push_back(std::move(item));
}

Corpus CorpusBuilder::finish(std::string name, const std::string& origin) && {
  if (cases_.empty()) {
    throw Error(Place{origin}, "there are no cases in it",
                {"a folder holds cases.jsonl, or train.csv and test.csv, or a subfolder for each "
                 "label; or name one file"});
  }
  times_.settle(cases_);
  for (const auto& [feature, column] : features_) {
    column.settle(options_.table.decimal_mark,
                  [&, &key = feature](std::size_t index, double number) {
                    cases_[index].features[key] = number;
                  });
  }
  Corpus corpus{.name = std::move(name)};
  if (labelled_) {
    reconcile_rivals();
    gather_annotators();
    if (options_.labels.kind == TaskKind::multi) gather_rows_of_labels();
    corpus.scheme = settle_gold(origin);
    corpus.ties = settle_votes(corpus.scheme);
    corpus.unlabelled = drop_where([&](std::size_t index) { return cases_[index].label.empty(); });
    screen_suspected_gold();
  }
  refuse_repeated_ids();
  hide_other_labels(cases_, options_.notify);
  report_gaps();
  assign_missing_ids(cases_, options_.limits);
  for (auto& [index, columns] : withheld_)
    (*options_.withheld)[cases_[index].id] = std::move(columns);
  other_names_.insert(other_names_.begin(), options_.labels.map.begin(), options_.labels.map.end());
  corpus.cases = std::move(cases_);
  corpus.other_names = std::move(other_names_);
  return corpus;
}

void CorpusBuilder::reconcile_rivals() {
  for (const auto& [name, rival] : rivals_) {
    // A column such as "category" may be about something else, which its values show.
    const bool is_sure = !suspected_gold_.contains(name);
    const bool is_candidate =
        options_.label_column.empty() && (is_sure || rival.share_of_labels() >= 0.5);
    const LabelMap names = is_candidate
                               ? rival.reconcile(label_column_, name, "label", "--label-column")
                           : is_sure ? rival.renaming().value_or(LabelMap())
                                     : LabelMap();
    other_names_.insert(other_names_.end(), names.begin(), names.end());
  }
}

void CorpusBuilder::gather_annotators() {
  const PlaceOfCase place = [&](std::size_t index) { return place_of(index); };
  const std::vector<bool> merged = merge_annotators_rows(cases_, options_.labels, place);
  if (std::ranges::count(merged, true) == 0) gather_annotations(cases_, options_.labels, place);
  drop_where([&](std::size_t index) { return merged[index]; });
  for (Case& item : cases_) {
    std::ranges::sort(item.annotations);
    item.label_is_voted = !item.annotations.empty() && trim(item.label).empty();
  }
}

// A row for each of a case's labels, as pandas' `explode` makes.
void CorpusBuilder::gather_rows_of_labels() {
  if (std::ranges::any_of(cases_, [](const Case& item) {
        return is_label_set(item.label) || !item.annotations.empty();
      }))
    return;
  NameTable keys;
  std::vector<std::vector<std::string>> sets;
  std::vector<bool> merged(cases_.size());
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const Case& item = cases_[index];
    const std::uint32_t key = keys.add(fmt::format("{} {}\n{}\n{}", static_cast<int>(item.split),
                                                   item.id, item.file.string(), item.text));
    merged[index] = key < sets.size();
    if (!merged[index]) sets.emplace_back();
    if (!trim(item.label).empty()) sets[key].emplace_back(trim(item.label));
  }
  if (drop_where([&](std::size_t index) { return merged[index]; }) == 0) return;
  for (std::size_t at = 0; at < sets.size(); ++at)
    cases_[at].label = label_set(std::move(sets[at]));
}

LabelTally CorpusBuilder::tally_labels() const {
  NameTable spellings;
  std::vector<LabelUse> uses;
  std::map<Split, std::set<std::uint32_t>> by_split;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const auto count = [&](const std::string& label) {
      const std::uint32_t number = spellings.add(label);
      if (number == uses.size())
        uses.push_back({.spelling = label, .first_as_gold = place_of(index)});
      ++uses[number].as_gold;
      by_split[cases_[index].split].insert(number);
    };
    if (!cases_[index].label_is_voted) count(cases_[index].label);
    for (const auto& annotation : cases_[index].annotations) count(annotation.second);
  }
  for (const auto& [split, numbers] : by_split) {
    if (numbers.size() == 1) uses[*numbers.begin()].fills_a_split = true;
  }
  LabelTally tally;
  for (const LabelUse& use : uses) tally.add(use);
  return tally;
}

LabelScheme CorpusBuilder::settle_gold(const std::string& origin) {
  const LabelOptions& options = options_.labels;
  const LabelReading reading = tally_labels().settle(options, {}, origin);
  for (Case& item : cases_) {
    if (!item.label_is_voted) item.label = reading.gold(item.label);
    for (auto& annotation : item.annotations) annotation.second = reading.gold(annotation.second);
    std::erase_if(item.annotations,
                  [](const auto& annotation) { return annotation.second.empty(); });
  }
  const auto& gold = reading.labels().gold;
  for (auto& entry : other_names_) {
    const std::vector<std::string> members = members_of(entry.second);
    if (const auto found = members.size() == 1 ? gold.find(members[0]) : gold.end();
        found != gold.end())
      entry.second = found->second;
  }
  std::erase_if(other_names_, [](const auto& entry) { return is_label_set(entry.second); });
  // In the same order whatever that of the rows, since they become part of the task.
  std::ranges::sort(other_names_);
  if (options.stated_kind() != TaskKind::ordinal)
    return {reading.has_sets() ? TaskKind::multi : TaskKind::single};
  std::set<std::string> labels;
  for (const auto& entry : gold) labels.insert(entry.second);
  labels.erase("");
  require_positions(std::vector(labels.begin(), labels.end()), options.order, Place{origin});
  return {TaskKind::ordinal, options.order};
}

std::size_t CorpusBuilder::settle_votes(const LabelScheme& scheme) {
  const std::size_t voted = std::ranges::count(cases_, true, &Case::label_is_voted);
  if (voted == 0) return 0;
  const std::size_t ties = vote_on_labels(cases_, scheme);
  constexpr std::array rules{"go to the label that is commoner in the corpus",
                             "leave the label out", "go to the lower label"};
  if (!options_.labels.seeks_annotators) {
    options_.inform(fmt::format(
        "the gold label of {} is their annotators' {}; ties ({}) {}", counted(voted, "case"),
        scheme.kind == TaskKind::ordinal ? "median" : "majority", with_commas(ties),
        rules.at(static_cast<std::size_t>(scheme.kind))));
  }
  return ties;
}

std::size_t CorpusBuilder::drop_where(const std::function<bool(std::size_t index)>& is_dropped) {
  const std::size_t count = cases_.size();
  std::size_t kept = 0;
  while (kept < count && !is_dropped(kept)) ++kept;
  for (std::size_t index = kept; index < count; ++index) {
    auto columns = withheld_.extract(index);
    if (is_dropped(index)) continue;
    if (columns) withheld_[kept] = std::move(columns.mapped());
    origins_[kept] = origins_[index];
    std::swap(cases_[kept++], cases_[index]);
  }
  cases_.resize(kept);
  return count - kept;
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
                   "cases that belong together share a \"group\"",
                   "if each row has one of a case's labels, give --kind multi"});
    }
  }
}

void CorpusBuilder::screen_suspected_gold() {
  for (const std::string& name : suspected_gold_) {
    Cases all;
    for (const Case& item : cases_) all.push_back(&item);
    if (!tells_label(name, all)) continue;
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      if (const auto slice = cases_[index].slices.extract(name))
        withhold(index, name, slice.mapped());
    }
    options_.notify(
        fmt::format("\"{}\" gives the label away, so it is not a slice; to score against it, name "
                    "it with --label-column",
                    name));
  }
}

void CorpusBuilder::report_gaps() const {
  const auto report = [&](const auto& has_gap, std::string_view gap) {
    const auto first = std::ranges::find_if(cases_, has_gap);
    if (first == cases_.end()) return;
    options_.notify(fmt::format("{}: {} ({} in all)", to_string(place_of(first - cases_.begin())),
                                gap, counted(std::ranges::count_if(cases_, has_gap), "case")));
  };
  if (options_.labels.seeks_annotators) return;
  report([](const Case& item) { return item.file.empty() && trim(item.text).empty(); },
         "the text is empty; the case is kept");
  const auto has_no_split = [](const Case& item) { return item.split == Split::none; };
  if (!std::ranges::all_of(cases_, has_no_split)) {
    report(has_no_split, "the case has no split, though others have");
  }
}

}  // namespace assay
