#include "harness/monitor/traffic.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "corpus/formats/label_cells.h"
#include "corpus/label_sets.h"
#include "harness/import/prediction_reader.h"
#include "support/hash.h"
#include "support/io/pipe_copy.h"
#include "support/text/csv_writer.h"
#include "support/text/name_table.h"
#include "support/text/redact.h"
#include "support/text/text.h"
#include "support/text/timestamp.h"

namespace assay {
namespace {

constexpr std::size_t most_periods = 400;
constexpr std::size_t kept_text_bytes = 600;

struct GivenLabel {
  std::string label;
  Place place;
  bool is_used = false;
};

std::map<std::string, GivenLabel> labels_by_id(const TrafficOptions& options) {
  std::map<std::string, GivenLabel> labels;
  if (options.labels.empty()) return labels;
  const RecordOptions records{.known_columns = prediction_column_names(),
                              .limits = options.file.limits,
                              .notify = options.file.notify};
  read_records(options.labels, records, [&](const Record& record) {
    const Place place{options.labels.string(), record.line};
    const auto column = [&](Use role) {
      return std::ranges::find(record.fields, role, [](const Field& field) {
        return prediction_column(field.name).role;
      });
    };
    if (column(Use::id) == record.fields.end() || column(Use::label) == record.fields.end())
      throw Error(place, "the row needs an id and a label",
                  {"fill in the file that --sample wrote"});
    const GivenLabel given{
        std::string(trim(label_in(*column(Use::label), place, options.file.labels))), place};
    std::string_view id = trim(column(Use::id)->value);
    if (id.starts_with('\'') && would_run_as_formula(id.substr(1))) id.remove_prefix(1);
    if (labels.emplace(id, given).first->second.label != given.label)
      throw Error(place, fmt::format("\"{}\" has another label further up", id), {"keep one"});
  });
  return labels;
}

std::string_view cell_of(const Prediction& row, const std::string& column) {
  if (column == "time") return row.time;
  const auto found = std::ranges::find(row.slices, column,
                                       [](const auto& slice) { return column_key(slice.first); });
  return found == row.slices.end() ? std::string_view() : trim(found->second);
}

// Finds what the reader of predictions leaves among a row's slices.
class OwnColumn {
 public:
  OwnColumn(const std::string& chosen, const char* usual_names, const char* flag)
      : chosen_(column_key(chosen)), usual_(usual_names), flag_(flag) {}

  // Nothing if the row lacks it. A name that is recognised needs no search.
  std::optional<std::string_view> in(const Prediction& row, bool is_recognised,
                                     const Place& place) {
    std::optional<std::string_view> found;
    for (const auto& [name, value] : row.slices) {
      const auto [known, is_new] = fits_.try_emplace(name);
      if (is_new)
        known->second = column_key(name) == chosen_                ? Fit::chosen
                        : RE2::FullMatch(column_key(name), usual_) ? Fit::usual
                                                                   : Fit::none;
      if (known->second == Fit::chosen) return value;
    }
    for (const auto& [name, value] : row.slices) {
      if (is_recognised || fits_[name] != Fit::usual) continue;
      if (found)
        throw Error(place, fmt::format("\"{}\" is one of several columns that may be meant", name),
                    {"choose with " + flag_});
      found = value;
    }
    return found;
  }

  // Once all is read, since the reference may call its column otherwise.
  void refuse_if_never_seen() const {
    if (prediction_column(chosen_).role != Use::one_slice) return;
    std::vector<std::string> seen;
    for (const auto& [name, fit] : fits_) {
      if (fit == Fit::chosen) return;
      seen.push_back(name);
    }
    throw Error(fmt::format("{}: no row has a value for \"{}\"", flag_, chosen_),
                {suggest(chosen_, seen)});
  }

 private:
  enum class Fit : std::uint8_t { none, usual, chosen };

  std::string chosen_;
  RE2 usual_;
  std::string flag_;
  std::map<std::string, Fit> fits_;
};

// A date such as 13/03/2026 settles the order for those after it.
std::optional<double> time_in_order(std::string_view cell, DateOrder& order) {
  if (const std::optional<double> time = parse_timestamp(cell, order);
      time || order != DateOrder::unknown)
    return time;
  const std::optional<double> day_first = parse_timestamp(cell, DateOrder::day_first);
  if (day_first.has_value() == parse_timestamp(cell, DateOrder::month_first).has_value())
    return std::nullopt;
  order = day_first ? DateOrder::day_first : DateOrder::month_first;
  return parse_timestamp(cell, order);
}

// A week is named by its Monday.
std::string period_of(const Prediction& row, const TrafficOptions& options, OwnColumn& times,
                      DateOrder& order, const Place& place) {
  const std::string by = column_key(options.by);
  if (const std::string_view own = cell_of(row, by); !own.empty()) return std::string(own);
  if (by != "day" && by != "week" && by != "month")
    throw Error(place, fmt::format("the row has no \"{}\"", options.by),
                {"--by takes day, week, month or the name of a column"});
  const std::string_view cell = trim(times.in(row, !row.time.empty(), place).value_or(row.time));
  const std::optional<double> number = parse_number(cell);
  const std::optional<double> time = number > 1e8 && number < 1e13
                                         ? *number / (number > 1e11 ? 1000 : 1)
                                         : time_in_order(cell, order);
  if (!time) {
    throw Error(place,
                cell.empty() ? "the row has no time"
                             : fmt::format("cannot read the time \"{}\"", utf8_prefix(cell, 40)),
                {"give it as 2026-03-01T12:00:00Z, and name its column with --time-column",
                 "for 01/02/2026, give --date-order"});
  }
  std::chrono::sys_days day(std::chrono::days(static_cast<int>(std::floor(*time / seconds_a_day))));
  if (by == "week") day -= std::chrono::weekday(day) - std::chrono::Monday;
  return fmt::format("{:%F}", fmt::gmtime(std::chrono::system_clock::to_time_t(day)))
      .substr(0, by == "month" ? 7 : 10);
}

class TrafficReader {
 public:
  explicit TrafficReader(const TrafficOptions& options)
      : options_(options), given_(labels_by_id(options)), to_label_(options.sample) {}

  // A column such as "label" may be the traffic's verdict, and the reference's gold.
  void read_reference(const RunSource& source) {
    TrafficPeriod& period = traffic_.reference.emplace(TrafficPeriod{source.classifier});
    const TakePrediction take = [&](const Prediction& row, std::size_t) { add(row, "", period); };
    PredictionFileOptions plain = options_.file;
    plain.label_column = plain.predicted_column = "";
    if (source.record) return read(source.predictions, plain, take);
    const bool names_gold = prediction_column(options_.file.predicted_column).role == Use::label;
    try {
      read(source.predictions, names_gold ? plain : options_.file, take);
    } catch (const Error&) {
      if (options_.file.predicted_column.empty() || !period.rows.empty()) throw;
      read(source.predictions, names_gold ? options_.file : plain, take);
    }
  }

  void read_file(const std::string& name, const Path& file) {
    read(file, options_.file, [&](const Prediction& row, std::size_t line) {
      const Place place{name, line};
      if (row.weight)
        throw Error(place, "the rows have weights, which monitor cannot heed",
                    {"give --unweighted"});
      const std::string id = row.id.empty() ? id_by_text(row, place) : row.id;
      std::string gold = row.label;
      if (const auto found = given_.find(id); found != given_.end()) {
        if (found->second.is_used)
          throw Error(place, fmt::format("the id \"{}\" is repeated, so its label is in doubt", id),
                      {"give each verdict its own"});
        found->second.is_used = true;
        gold = found->second.label;
      }
      if (!is_label(gold)) to_label_.offer(lot(), [&] { return CaseToLabel{id, row.text}; });
      add(row, gold,
          period_named(
              options_.by.empty() ? name : period_of(row, options_, times_, date_order_, place),
              place));
    });
  }

  Traffic finish() && {
    texts_.refuse_if_never_seen();
    confidences_.refuse_if_never_seen();
    for (const auto& [id, given] : given_) {
      if (!given.is_used)
        throw Error(given.place, fmt::format("no verdict has the id \"{}\"", id),
                    {"name the files that the sample was drawn from"});
    }
    if (!options_.by.empty()) {
      std::ranges::sort(traffic_.periods, {}, [](const TrafficPeriod& period) {
        return std::pair(parse_number(period.name), period.name);
      });
    }
    const std::vector<TrafficPeriod>& periods = traffic_.periods;
    traffic_.ends_early = !options_.by.empty() && periods.size() > 1 &&
                          4 * periods.back().rows.size() < periods[periods.size() - 2].rows.size();
    std::ranges::copy(to_label_.items(), std::back_inserter(traffic_.to_label));
    return std::move(traffic_);
  }

 private:
  void read(const Path& file, PredictionFileOptions options, const TakePrediction& take) {
    options.labels.skip_unlabelled = options.may_lack_gold = true;
    std::error_code absent;
    if (!std::filesystem::is_regular_file(file, absent))
      options.pipe_copy = std::make_shared<PipeCopy>(file, options.limits);
    std::size_t rows = 0;
    read_predictions(file, options, [&](const Prediction& row, std::size_t line) {
      if (++rows > options.most_rows())
        throw too_many_rows({file.string(), line}, options.most_rows());
      take(row.slices.empty() ? row : with_own_columns(row, {file.string(), line}), line);
    });
    if (rows == 0) throw Error(Place{file.string()}, "there are no verdicts in it");
  }

  Prediction with_own_columns(Prediction row, const Place& place) {
    if (const auto text = texts_.in(row, !row.text.empty(), place)) row.text = *text;
    if (const auto cell = confidences_.in(row, row.confidence.has_value(), place))
      row.confidence = number_in({.type = Field::Type::text, .value = *cell});
    return row;
  }

  // Not by its place, which changes as a log rolls on. Equal texts are numbered.
  std::string id_by_text(const Prediction& row, const Place& place) {
    if (options_.sample == 0 && options_.labels.empty()) return "";
    if (row.text.empty())
      throw Error(place, "the row has neither an id nor a text to be labelled by",
                  {"name its text with --text-column"});
    const std::uint64_t hash = stable_hash(row.text);
    return fmt::format("t{:016x}-{}", hash, ++texts_seen_[hash]);
  }

  bool is_label(const std::string& gold) const {
    return !gold.empty() && (!means_nothing(gold) || label_key(gold) == "none" ||
                             mapped_label(options_.file.labels.map, gold));
  }

  std::uint64_t lot() { return mix(mix(options_.seed) + draws_++); }

  TrafficPeriod& period_named(const std::string& name, const Place& place) {
    const std::uint32_t number = period_names_.add(name);
    if (number == most_periods)
      throw Error(place, fmt::format("there are over {} periods", most_periods),
                  {"give --by week, or --by month"});
    return number < traffic_.periods.size() ? traffic_.periods[number]
                                            : traffic_.periods.emplace_back(TrafficPeriod{name});
  }

  // Each label keeps the spelling that it first came in.
  std::uint32_t number_of(const std::string& spelling, bool is_answer) {
    const auto [known, is_new] = numbers_.at(is_answer ? 1 : 0).try_emplace(spelling);
    if (!is_new) return known->second;
    const LabelOptions& options = options_.file.labels;
    const std::string label = map_members(spelling, [&](const std::string& member) {
      const std::string name = is_answer ? options.mapped_answer(member)
                                         : mapped_label(options.map, member).value_or(member);
      const std::string bare(without_marks(name));
      return spellings_.try_emplace(label_key(bare.empty() ? name : bare), name).first->second;
    });
    if (spellings_.size() > options_.file.limits.labels)
      throw Error("there are more than " + counted(options_.file.limits.labels, "distinct label"),
                  {"see --predicted-column, or raise the limit with --max-labels"});
    known->second = labels_.add(label);
    if (known->second == traffic_.labels.size()) traffic_.labels.push_back(label);
    return known->second;
  }

  void add(const Prediction& row, const std::string& gold, TrafficPeriod& period) {
    period.rows.push_back({number_of(row.predicted, true),
                           is_label(gold) ? number_of(gold, false) : TrafficRow::unlabelled,
                           static_cast<float>(row.confidence.value_or(NAN))});
    if (!row.text.empty())
      period.texts.offer(lot(),
                         [&] { return redact_keys(utf8_prefix(row.text, kept_text_bytes)); });
  }

  const TrafficOptions& options_;
  std::map<std::string, GivenLabel> given_;
  OwnColumn texts_{
      options_.text_column,
      "(?:.*_)?(?:text|message|query|utterance|prompt|content|body|question|input|review|comment)",
      "--text-column"};
  OwnColumn confidences_{
      options_.confidence_column,
      "(?:.*_)?(?:conf|confidence|confidence_score)|score|prob|proba|probability",
      "--confidence-column"};
  OwnColumn times_{options_.time_column, "@?timestamp|ts|date|datetime|created_at|event_time",
                   "--time-column"};
  std::unordered_map<std::uint64_t, std::uint32_t> texts_seen_;
  DateOrder date_order_ = options_.file.table.date_order;
  Traffic traffic_;
  Reservoir<CaseToLabel> to_label_;
  NameTable period_names_;
  NameTable labels_;
  std::map<std::string, std::string> spellings_;
  std::array<std::unordered_map<std::string, std::uint32_t>, 2> numbers_;
  std::uint64_t draws_ = 0;
};

}  // namespace

Traffic read_traffic(const std::vector<std::string>& files,
                     const std::optional<RunSource>& reference, const TrafficOptions& options) {
  TrafficReader reader(options);
  if (reference) reader.read_reference(*reference);
  for (const std::string& file : files)
    reader.read_file(file, is_run_folder(file) ? Path(file) / predictions_name : Path(file));
  return std::move(reader).finish();
}

}  // namespace assay
