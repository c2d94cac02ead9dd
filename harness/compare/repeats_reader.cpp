#include "harness/compare/repeats_reader.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "corpus/formats/records.h"
#include "harness/import/tool_logs/tool_logs.h"
#include "harness/score/summary.h"
#include "harness/store/prediction_columns.h"
#include "support/text/text.h"

namespace assay {
namespace {

const Field* field_among(const Record& record, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const Field& field : record.fields) {
      if (column_key(field.name) == name) return &field;
    }
  }
  return nullptr;
}

std::optional<bool> pass_in(std::string_view text) {
  const std::string word = ascii_lower(trim(text));
  if (word == "pass" || word == "passed" || parse_number(word) == 1.0) return true;
  if (word == "fail" || word == "failed" || parse_number(word) == 0.0) return false;
  return parse_flag(word);
}

void add_pass(RepeatedCase& item, std::string_view text, const Place& place) {
  const std::optional<bool> passed = pass_in(text);
  if (!passed) {
    throw Error(place,
                fmt::format(R"(case {}: "{}" is neither a pass nor a failure)", item.id,
                            utf8_prefix(text, 40)),
                {"write true or false, or leave the repeat out"});
  }
  ++(*passed ? item.passed : item.failed);
}

// Thrown at the first row of a file that the predictions' reader should have.
struct HoldsPredictions : std::exception {};

class RepeatsReader {
 public:
  RepeatsReader(const Path& path, const PredictionFileOptions& options)
      : place_{input_name(path)}, options_(options) {}

  std::vector<RepeatedCase> take() { return std::move(cases_); }

  // A JSON list of lists, or a list a line.
  void read_lists(std::string_view text, bool numbers_are_scores) {
    if (trim(trim(text).substr(1)).starts_with('[')) {
      for (const Json& list : parse_json(text, place_, options_.limits)) add_numbered(list);
    } else {
      for (const std::string_view line : split(text, '\n')) {
        ++place_.line;
        if (!trim(line).empty()) add_numbered(parse_json(line, place_, options_.limits));
      }
    }
    const auto is_binary = [](const RepeatedCase& item) {
      return std::ranges::all_of(item.scores,
                                 [](double score) { return score == 0 || score == 1; });
    };
    if (numbers_are_scores || !std::ranges::all_of(cases_, is_binary)) return;
    for (RepeatedCase& item : cases_) {
      for (const double score : item.scores) ++(score == 1 ? item.passed : item.failed);
      item.scores.clear();
    }
  }

  void read_rows(std::unique_ptr<ByteSource> bytes) {
    RecordOptions records{prediction_column_names(), options_.limits, options_.notify};
    records.table = options_.table;
    records.known_columns.insert(records.known_columns.end(), {"passed", "score"});
    read_records(std::move(bytes), place_.file, records,
                 [&](const Record& record) { add_row(record); });
  }

  void read_run(const RunSource& source) {
    // Requests that never got through would look like flaky cases.
    if (const auto unfit = unfit_for(Purpose::score, source)) throw unfit->error(source);
    std::size_t rows = 0;
    read_predictions(source.predictions, settled_options(source, options_),
                     [&](const Prediction& row, std::size_t line) {
                       ++rows;
                       add_prediction(row, {source.predictions.string(), line});
                     });
    if (source.record && rows != source.record->rows) {
      throw Error(Place{source.predictions.string()},
                  fmt::format("it has {}, but the run made {}", counted(rows, "row"),
                              with_commas(source.record->rows)),
                  {"restore the file"});
    }
    std::ranges::sort(cases_, {}, &RepeatedCase::id);
  }

 private:
  RepeatedCase& case_named(std::string_view id, const Place& place) {
    if (id.empty())
      throw Error(place, "this row has no id",
                  {"an `id` tells which rows are repeats of one case"});
    const std::uint32_t number = ids_.add(id);
    if (number == cases_.size()) cases_.push_back({.id = std::string(id)});
    return cases_[number];
  }

  // The first spelling met stands for the others.
  const std::string& spelled(const std::string& label) {
    return spellings_.try_emplace(label_key(label), label).first->second;
  }

  void add_prediction(const Prediction& row, const Place& place) {
    RepeatedCase& item = case_named(row.id, place);
    const std::string& gold = spelled(row.label);
    if (!item.label.empty() && item.label != gold) {
      throw Error(
          place,
          fmt::format(R"(case {} has the gold labels "{}" and "{}")", item.id, item.label, gold),
          {"give different cases different ids"});
    }
    item.label = gold;
    const std::string& answer = spelled(row.predicted);
    ++item.answers[answer];
    ++(answer == gold ? item.passed : item.failed);
  }

  void add_value(RepeatedCase& item, const Json& value) const {
    if (value.is_number()) {
      item.scores.push_back(value.get<double>());
    } else {
      add_pass(item, value.is_string() ? value.get<std::string>() : dump_json(value), place_);
    }
  }

  void add_list(RepeatedCase& item, const Json& list) const {
    if (!list.is_array() || list.empty()) {
      throw Error(place_, fmt::format("case {} is not a list of repeats", item.id),
                  {"write one list a case, such as [true, false, true]"});
    }
    for (const Json& repeat : list) {
      const Json& passed = member_of(repeat, "passed");
      const Json& score = member_of(repeat, "score");
      if (!passed.is_null())
        add_pass(item, passed.is_string() ? passed.get<std::string>() : dump_json(passed), place_);
      if (!score.is_null()) add_value(item, score);
      if (passed.is_null() && score.is_null()) add_value(item, repeat);
    }
  }

  // A case goes by the id that its repeats carry, if that is its own; else by its place.
  void add_numbered(const Json& list) {
    const std::string id = list.is_array() && !list.empty() ? text_in(list.front(), "id") : "";
    const bool named = !id.empty() && !ids_.find(id);
    cases_.push_back({.id = named ? id : std::to_string(cases_.size() + 1)});
    ids_.add(id);
    add_list(cases_.back(), list);
  }

  void add_score(RepeatedCase& item, const Field& score) const {
    if (score.type == Field::Type::list)
      return add_list(item, parse_json(score.value, place_, options_.limits));
    const std::optional<double> number = number_in(score);
    if (!number) {
      throw Error(place_,
                  fmt::format(R"(case {}: the score "{}" is not a number)", item.id,
                              utf8_prefix(score.value, 40)),
                  {"mend it, or remove the row"});
    }
    item.scores.push_back(*number);
  }

  void add_row(const Record& record) {
    place_.line = record.line;
    const Field* passed = field_among(record, {"passed", "pass", "success"});
    const Field* score = field_among(record, {"score", "scores"});
    const auto is_answer = [](const Field& field) {
      return prediction_column(field.name).role == Use::predicted;
    };
    const bool answered =
        !options_.predicted_column.empty() || std::ranges::any_of(record.fields, is_answer);
    if (cases_.empty() && passed == nullptr &&
        (answered || (score == nullptr && field_among(record, {"error"}) != nullptr))) {
      throw HoldsPredictions();
    }
    if (passed == nullptr && score == nullptr) {
      throw Error(place_, "this row has no `passed`, `score` or `predicted`",
                  {R"(write rows such as {"id": "a", "passed": true}, or one JSON list a case)"});
    }
    const Field* id = field_among(record, {"id", "case_id", "test_id", "case", "test", "name"});
    RepeatedCase& item =
        case_named(id == nullptr || id->type == Field::Type::null ? "" : trim(id->value), place_);
    if (passed != nullptr) {
      for (const std::string& text : texts_or_blank(*passed)) add_pass(item, text, place_);
    }
    if (score != nullptr && (passed == nullptr || score->type != Field::Type::null))
      add_score(item, *score);
    if (const auto answer = std::ranges::find_if(record.fields, is_answer);
        answer != record.fields.end()) {
      ++item.answers[spelled(std::string(trim(answer->value)))];
    }
  }

  std::vector<std::string> texts_or_blank(const Field& field) const {
    if (field.type != Field::Type::list) return {std::string(field.value)};
    std::vector<std::string> texts;
    for (const Json& value : parse_json(field.value, place_, options_.limits)) {
      texts.push_back(value.is_string() ? value.get<std::string>() : dump_json(value));
    }
    return texts;
  }

  Place place_;
  const PredictionFileOptions& options_;
  NameTable ids_;
  std::vector<RepeatedCase> cases_;
  std::map<std::string, std::string> spellings_;
};

// A list that opens with anything but an object.
bool holds_lists(std::string_view text) {
  text = trim(text);
  return text.starts_with('[') && trim(text.substr(1)).find_first_of("{]") != 0;
}

std::string start_of(const Path& file, const Limits& limits) {
  std::string start(4096, ' ');
  start.resize(decode_text(open_bytes(file, limits), file, TextKind::log, limits)->read(start));
  return start;
}

}  // namespace

std::vector<RepeatedCase> read_repeats(const Path& path, const PredictionFileOptions& options,
                                       bool numbers_are_scores) {
  const RunSource source = find_run(path);
  RepeatsReader reader(path, options);
  if (source.record || !runs_in_tool_log(path).empty()) {
    reader.read_run(source);
    return reader.take();
  }
  // A pipe can be read only once, so all of it is kept.
  std::error_code absent;
  const bool is_file = std::filesystem::is_regular_file(path, absent);
  const std::string text =
      is_file ? start_of(path, options.limits) : read_text(path, options.limits, TextKind::data);
  try {
    if (holds_lists(text)) {
      reader.read_lists(is_file ? read_text(path, options.limits, TextKind::data) : text,
                        numbers_are_scores);
    } else {
      reader.read_rows(is_file ? open_bytes(path, options.limits) : memory_bytes(text));
    }
  } catch (const HoldsPredictions&) {
    if (!is_file)
      throw Error(Place{input_name(path)}, "predictions cannot come through a pipe here",
                  {"save them to a file"});
    reader.read_run(source);
  }
  return reader.take();
}

}  // namespace assay
