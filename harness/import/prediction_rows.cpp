#include "harness/import/prediction_rows.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "corpus/formats/case_values.h"
#include "corpus/formats/label_cells.h"
#include "corpus/formats/records.h"
#include "corpus/formats/row_shaper.h"
#include "corpus/label_sets.h"
#include "corpus/logs/log_names.h"
#include "harness/import/score_cells.h"
#include "harness/metrics/outcomes.h"
#include "harness/store/prediction_columns.h"
#include "support/text/name_table.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

// Tools fill the error column of a good row in many ways.
bool reports_error(std::string_view text) {
  return !text.empty() && !means_nothing(text) && text != "{}" && text != "[]" &&
         parse_flag(text) != false && parse_number(text) != 0.0;
}

// The commonest spelling, "0.83", exactly: both numbers fit a double. NaN for any other.
inline double plain_fraction(std::string_view text) {
  static constexpr std::array<double, 16> tens{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (text.size() - 2 >= tens.size() || text[0] != '0' || text[1] != '.') return NAN;
  std::int64_t digits = 0;
  for (const char c : text.substr(2)) {
    if (!is_digit(c)) return NAN;
    digits = 10 * digits + (c - '0');
  }
  return static_cast<double>(digits) / tens[text.size() - 2];
}

// Whether it is "0." and six digits or more, which it tests eight bytes at a time.
inline bool is_long_fraction(std::string_view text) {
  if (text.size() < 8 || text[0] != '0' || text[1] != '.') return false;
  const auto non_digits = [&](std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, &text[at], sizeof word);
    word ^= 0x3030303030303030;
    return (word | (word + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0;
  };
  std::uint64_t found = non_digits(0) >> 16;
  for (std::size_t at = 8; at < text.size(); at += 8)
    found |= non_digits(std::min(at, text.size() - 8)) >> (text.size() == 9 ? 8 : 0);
  return found == 0;
}

std::string stored_label(const Field& field) {
  return field.type == Field::Type::list ? dump_json(Json::parse(field.value, nullptr, false))
                                         : std::string(field.value);
}

constexpr auto single_roles = static_cast<std::size_t>(Use::one_probability);
constexpr std::size_t no_place = SIZE_MAX;

struct NamedPlace {
  std::size_t place;
  std::string name;
  bool is_log = false;
};

// Where in a row each thing stands.
struct RowLayout {
  std::vector<std::string> names;
  std::array<std::size_t, single_roles> places{};
  std::array<std::size_t, single_roles> ranks{};
  std::vector<NamedPlace> chances;
  NameTable chance_names;
  std::vector<NamedPlace> slices;
  bool has_details = false;  // Whether there is more than an id, an answer, chances and slices.
};

class RowReader final : public PieceReader {
 public:
  RowReader(const Path& file, const PredictionFileOptions& options, const SurveyedColumns& surveyed,
            std::unique_ptr<PredictionSink> sink, std::size_t& all_blank_answers)
      : place_{file.string()},
        options_(options),
        surveyed_(surveyed),
        shaper_(prediction_shaper(place_.file, options)),
        sink_(std::move(sink)),
        all_blank_answers_(all_blank_answers) {}

  void start(bool has_first_row) override {
    first_row_ = has_first_row;
    blank_answers_ = 0;
    sink_->start();
  }

  void take(const Record& given) override {
    const Record record = shaper_.shaped(given);
    place_.line = record.line;
    const bool had_details = layout_.has_details;
    if (layout_.names.empty() ||
        (!record.has_header &&
         !std::ranges::equal(record.fields, layout_.names, is_same_text, &Field::name)))
      lay_out(record);
    fields_ = record.fields;
    read_slices();
    if (!read_two_chances()) read_chances();
    read_answer(record);
    read_confidence();
    row_.id = trim(text(Use::id));
    if ((row_.id == "Total" || row_.id == "TOTAL") && parse_number(row_.label))
      throw Error(place_, "this looks like a row of totals", {"delete it, or give it another id"});
    if (layout_.has_details || had_details) read_details(record.delimiter);
    first_row_ = false;
    sink_->add(row_, record.line);
  }

  void finish() override {
    all_blank_answers_ += blank_answers_;
    sink_->finish();
  }

 private:
  const Column& column_named(std::string_view name) {
    const std::uint32_t number = names_.add(name);
    if (number < columns_.size()) return columns_[number];
    return columns_.emplace_back(surveyed_.column(name, options_));
  }

  // Rows mostly have the same fields in the same order, so this is seldom done.
  void lay_out(const Record& record) {
    layout_ = {};
    layout_.places.fill(no_place);
    for (const Field& field : record.fields) {
      const std::size_t place = layout_.names.size();
      layout_.names.emplace_back(field.name);
      const Column& column = column_named(field.name);
      const auto role = static_cast<std::size_t>(column.role);
      if (role < single_roles &&
          (layout_.places[role] == no_place || column.rank < layout_.ranks[role])) {
        layout_.places[role] = place;
        layout_.ranks[role] = column.rank;
        layout_.has_details |= column.role > Use::probabilities || column.role == Use::repeat;
      }
      if (column.role == Use::one_probability) {
        layout_.chances.push_back({place, column.subject});
        layout_.chance_names.add(column.subject);
      }
      if (column.role == Use::one_slice)
        layout_.slices.push_back({place, column.subject, is_log_column(column.subject)});
    }
  }

  // Entries are written over in place, so that a name which stays is not copied again.
  template <typename Entries>
  static auto& value_named(Entries& entries, std::size_t at, std::string_view name) {
    if (at == entries.size()) entries.emplace_back();
    if (!is_same_text(entries[at].first, name)) entries[at].first = name;
    return entries[at].second;
  }

  void read_slices() {
    std::size_t count = 0;
    for (const NamedPlace& column : layout_.slices) {
      const Field& given = fields_[column.place];
      if (given.type == Field::Type::null) continue;
      std::string& value = value_named(row_.slices, count++, column.name);
      value = given.value;
      if (column.is_log) value = redact_secrets(value);
    }
    row_.slices.resize(count);
  }

  // Parsing is most of the work on a wide table, so what the sink does not need is only checked.
  bool read_two_chances() {
    if (layout_.chances.size() < 3 || surveyed_.has_sets ||
        layout_.chances.size() != layout_.chance_names.size() ||
        surveyed_.scale != ScoreScale::chances || sink_->needs_every_probability() ||
        field(Use::raw_predicted) != nullptr || field(Use::probabilities) != nullptr)
      return false;
    for (const NamedPlace& column : layout_.chances) {
      const Field& given = fields_[column.place];
      if (!(given.number >= 0 && given.number <= 1) && !is_long_fraction(given.value) &&
          std::isnan(chance_in(given)))
        return false;
    }
    for (std::size_t at = 0; const Use role : {Use::label, Use::predicted}) {
      const std::optional<std::uint32_t> number = layout_.chance_names.find(text(role));
      if (!number) return false;
      value_named(row_.probabilities, at++, text(role)) =
          chance_in(fields_[layout_.chances[*number].place]);
    }
    row_.probabilities.resize(2);
    return implies_confidence_ = true;
  }

  double score_in(const Field& given) const {
    if (surveyed_.scale != ScoreScale::logits ||
        (std::isnan(given.number) && means_nothing(trim(given.value))))
      return chance_in(given);
    if (const std::optional<double> logit = number_in(given)) return *logit;
    throw Error(place_, fmt::format("\"{}\" must be a number, not {}", given.name,
                                    utf8_prefix(given.value, 40)));
  }

  // An object by label, or a list by the labels' numbers.
  void read_cell_of_chances(const Field& cell, std::size_t& count) {
    const bool is_object = members_in(cell, [&](const Field& each) {
      const double chance = score_in(each);
      value_named(row_.probabilities, count++, each.name) =
          std::isnan(chance) ? checked_chance({}, each.name, each.value) : chance;
    });
    if (is_object) return;
    for (const auto& [label, score] : pipeline_scores(cell))
      value_named(row_.probabilities, count++, label) =
          checked_chance(score, cell.name, cell.value);
    if (count > 0) return;
    const std::vector<double> scores = numbers_in_list(cell);
    const std::optional<double> gold = parse_number(label_key(text(Use::label)));
    const Field* label = field(Use::label);
    const std::vector<std::string>* names = label == nullptr ? nullptr : label->class_names;
    if (names != nullptr && names->size() != scores.size()) names = nullptr;
    const bool is_numbered = names != nullptr || is_listed(Use::label) ||
                             options_.labels.maps_any() || means_nothing(trim(text(Use::label))) ||
                             (gold && *gold < scores.size());
    if (scores.empty() || !is_numbered) {
      throw Error(place_, "the probabilities must name their labels, unless those count from 0",
                  {R"(write {"LABEL": 0.8, ...}, or a column a label, called prob_LABEL)",
                   "or give --predicted-map 0=LABEL and so on"});
    }
    for (const double score : scores) {
      value_named(row_.probabilities, count,
                  names != nullptr ? (*names)[count] : std::to_string(count)) =
          score_in({cell.name, Field::Type::number, cell.value, score});
      ++count;
    }
  }

  void read_chances() {
    std::size_t count = 0;
    for (const NamedPlace& column : layout_.chances) {
      const double chance = score_in(fields_[column.place]);
      if (!std::isnan(chance)) value_named(row_.probabilities, count++, column.name) = chance;
    }
    implies_confidence_ = count > 0;
    if (const Field* cell = field(Use::probabilities);
        cell != nullptr && !means_nothing(trim(cell->value))) {
      read_cell_of_chances(*cell, count);
      implies_confidence_ = implies_confidence_ || !trim(cell->value).starts_with('{');
    }
    row_.probabilities.resize(count);
    if (surveyed_.has_sets) return make_chances(row_.probabilities, surveyed_.scale);
    if (count == 1 && implies_confidence_ && !surveyed_.other_label.empty()) {
      const double rest =
          surveyed_.scale == ScoreScale::logits ? 0 : 1 - row_.probabilities.front().second;
      row_.probabilities.emplace(row_.probabilities.begin(), surveyed_.other_label, rest);
    } else if (count == 1 && surveyed_.scale == ScoreScale::logits) {
      throw Error(place_, "the row has the logit of one label alone",
                  {"give each label's, or a probability"});
    }
    if (!surveyed_.is_of_a_run) normalise(row_.probabilities, surveyed_.scale);
  }

  // False if the column of predictions holds no answer of a pipeline's.
  bool read_pipeline_answer() {
    const std::string_view cell = trim(text(Use::predicted));
    if (cell.size() < 9 || (cell.front() != '[' && cell.front() != '{') || surveyed_.is_of_a_run)
      return false;
    Probabilities scores = pipeline_scores(*field(Use::predicted));
    if (scores.empty()) return false;
    const auto is_unscored = [](const auto& entry) { return std::isnan(entry.second); };
    if (scores.size() > 1 && std::ranges::any_of(scores, is_unscored)) return false;
    const bool are_logits = std::ranges::any_of(
        scores, [](const auto& entry) { return entry.second < 0 || entry.second > 1 + 1e-6; });
    if (surveyed_.has_sets) {
      make_chances(scores, are_logits ? ScoreScale::logits : ScoreScale::chances);
      row_.predicted = likely_set(scores);
      if (!is_unscored(scores.front())) row_.probabilities = std::move(scores);
      return true;
    }
    normalise(scores, are_logits ? ScoreScale::logits : ScoreScale::chances);
    const auto& [label, chance] =
        *std::ranges::max_element(scores, {}, &Probabilities::value_type::second);
    row_.predicted = label;
    if (chance >= 0 && chance <= 1 + 1e-6) stated_confidence_ = std::min(chance, 1.0);
    if (scores.size() > 1) row_.probabilities = std::move(scores);
    return true;
  }

  const Field* field(Use role) const {
    const std::size_t place = layout_.places[static_cast<std::size_t>(role)];
    return place == no_place ? nullptr : &fields_[place];
  }

  std::string_view text(Use role) const {
    const Field* found = field(role);
    return found == nullptr || found->type == Field::Type::null ? "" : found->value;
  }

  // False if the row has no such list or object.
  bool for_each_in(Use role, char opening, const std::function<void(const Field&)>& take) const {
    if (means_nothing(trim(text(role)))) return false;
    if (opening == '{' ? members_in(*field(role), take) : items_in(*field(role), take)) return true;
    throw Error(place_,
                fmt::format("\"{}\" must be a JSON {}", field(role)->name,
                            opening == '{' ? "object" : "list"),
                {"rename the column if it means something else"});
  }

  bool is_listed(Use role) const {
    const std::string_view cell = trim(text(role));
    return !cell.empty() &&
           (cell.front() == '[' || cell.front() == '(' || cell.front() == '{' || cell == "set()");
  }

  // Beside a plain gold label, an answer that looks like a list is a text like any other.
  std::string_view one_label(Use role) {
    const Field* given = field(role);
    if (given == nullptr) return "";
    const bool may_be_set =
        !surveyed_.is_of_a_run &&
        (surveyed_.has_sets || !options_.labels.separator.empty() || is_listed(Use::label));
    if (given->type < Field::Type::list &&
        (!may_be_set || text(role) == error_column || text(role) == abstain_column))
      return trim(text(role));
    only_label_ = surveyed_.is_of_a_run ? label_set(texts_in(*given, place_))
                                        : label_in(*given, place_, options_.labels);
    return trim(only_label_);
  }

  Error missing(const Record& record, std::string_view what, std::string_view flag,
                const std::string& chosen) const {
    std::vector<std::string> names;
    for (const Field& each : record.fields) names.emplace_back(each.name);
    if (!first_row_) {
      return {place_,
              fmt::format("this row has no {}", what),
              {"its keys: " + join_some(names, 30), "add it, or remove the row"}};
    }
    const auto is_chosen = [&](const std::string& name) {
      return column_key(name) == column_key(chosen);
    };
    if (!chosen.empty() && std::ranges::none_of(names, is_chosen)) {
      return {place_,
              fmt::format("there is no column \"{}\", which {} names", chosen, flag),
              {"columns: " + join_some(names, 30),
               parse_number(chosen) && !options_.table.no_header ? no_header_hint : ""}};
    }
    return {
        place_,
        fmt::format("cannot tell which column holds the {}", what),
        {"columns: " + join_some(names, 30), fmt::format("choose one with {}", flag),
         record.has_header && !options_.table.no_header && flag == "--label-column" ? no_header_hint
                                                                                    : ""}};
  }

  void read_answer(const Record& record) {
    if (field(Use::label) == nullptr && first_row_ && !options_.labels.skip_unlabelled) {
      throw missing(record, "gold label", "--label-column", options_.label_column);
    }
    row_.label = one_label(Use::label);
    const std::string_view error = trim(text(Use::error));
    stated_confidence_.reset();
    if (!read_pipeline_answer()) row_.predicted = one_label(Use::predicted);
    row_.raw_predicted.clear();
    if (field(Use::raw_predicted) != nullptr) row_.raw_predicted = one_label(Use::raw_predicted);
    row_.error.reset();
    // A classifier's own message may read like no error at all: "no", "0".
    const bool only_a_failure = field(Use::predicted) == nullptr && !text(Use::error_kind).empty();
    if (reports_error(error) || only_a_failure || row_.predicted == error_column) {
      const std::string_view kind = text(Use::error_kind);
      row_.error = Failure{std::string(kind.empty() ? "reported" : kind), std::string(error)};
      row_.predicted = error_column;
      row_.raw_predicted.clear();
    } else if (field(Use::predicted) == nullptr) {
      if (row_.probabilities.size() < 2 || (!options_.predicted_column.empty() &&
                                            !surveyed_.names_scores(options_.predicted_column))) {
        throw missing(record, "prediction", "--predicted-column", options_.predicted_column);
      }
      row_.predicted =
          surveyed_.has_sets
              ? likely_set(row_.probabilities)
              : std::ranges::max_element(row_.probabilities, {}, &Probabilities::value_type::second)
                    ->first;
      implies_confidence_ = true;
    } else if (row_.predicted.empty() && surveyed_.has_sets && !is_listed(Use::label)) {
      row_.predicted = empty_set;
    } else if (row_.predicted.empty()) {
      row_.predicted = abstain_column;
      ++blank_answers_;
    }
  }

  // NaN if there is none.
  double chance_in(const Field& given) const {
    if (given.type == Field::Type::null) return NAN;
    const double plain = std::isnan(given.number) ? plain_fraction(given.value) : given.number;
    if (plain > 0 && plain <= 1) return plain;
    const std::optional<double> chance = number_in(given);
    // A formula's error, such as #DIV/0!, is a slip.
    if (!chance && means_nothing(trim(given.value)) && !given.value.ends_with('!')) return NAN;
    return checked_chance(chance, given.name, given.value);
  }

  double checked_chance(std::optional<double> chance, std::string_view name,
                        std::string_view spelled) const {
    constexpr double rounding = 1e-6;
    if (chance && *chance >= 0 && *chance <= 1 + rounding) return std::min(std::abs(*chance), 1.0);
    throw Error(
        place_,
        fmt::format("\"{}\" must be a number from 0 to 1, not {}", name, utf8_prefix(spelled, 40)),
        {"write a percentage as 0.85 or 85%"});
  }

  std::optional<double> chance_of_answer() const {
    const Probabilities& given = row_.probabilities;
    const std::string& answer = row_.raw_predicted.empty() ? row_.predicted : row_.raw_predicted;
    auto found = std::ranges::find_if(
        given, [&](const auto& each) { return is_same_text(each.first, answer); });
    if (found == given.end()) {
      found = std::ranges::find(given, label_key(answer),
                                [](const auto& each) { return label_key(each.first); });
    }
    return found == given.end() ? std::nullopt : std::optional(found->second);
  }

  void read_confidence() {
    row_.confidence = stated_confidence_;
    if (const Field* given = field(Use::confidence)) {
      if (const double chance = chance_in(*given); !std::isnan(chance)) row_.confidence = chance;
    } else if (implies_confidence_ && !stated_confidence_ && !surveyed_.has_sets) {
      row_.confidence = chance_of_answer();
    }
    if (row_.error) {
      row_.confidence.reset();
      row_.probabilities.clear();
    }
  }

  std::vector<std::string> quotes(Use role) const {
    if (text(role).empty()) return {};
    // Some tools give only how many quotes were dropped.
    const std::optional<double> count =
        role == Use::citations ? std::nullopt : parse_number(text(role));
    if (count && *count >= 0 && *count <= 10'000) {
      return std::vector<std::string>(static_cast<std::size_t>(*count), "(not recorded)");
    }
    std::vector<std::string> texts = texts_in(*field(role), place_);
    std::erase_if(texts, [](const std::string& quote) { return trim(quote).empty(); });
    return texts;
  }

  std::optional<std::uint32_t> repeat() const {
    if (text(Use::repeat).empty()) return std::nullopt;
    const std::optional<double> number = number_in(*field(Use::repeat));
    if (!number || *number < 0 || *number > 1e9 || *number != std::floor(*number)) {
      throw Error(place_, "\"repeat\" must be a whole number, 0 or more");
    }
    return static_cast<std::uint32_t>(*number);
  }

  std::optional<bool> flag(Use role) const {
    return text(role).empty() ? std::nullopt : parse_flag(text(role));
  }

  void read_weight(char delimiter) {
    row_.weight.reset();
    const Field* given = field(Use::weight);
    if (given == nullptr || given->type == Field::Type::null) return;
    // A run stores a slice as a text, under any name.
    if (surveyed_.is_of_a_run && given->type == Field::Type::text) {
      row_.slices.emplace_back(given->name, given->value);
    } else {
      row_.weight = weight_in(*given, place_, delimiter);
    }
  }

  void read_details(char delimiter) {
    read_weight(delimiter);
    row_.repeat = repeat();
    row_.group = trim(text(Use::group));
    if (!surveyed_.is_of_a_run && means_nothing(row_.group)) row_.group.clear();
    row_.text = text(Use::text);
    row_.explanation = text(Use::explanation);
    row_.raw_reply = text(Use::raw_reply);
    row_.repaired = text(Use::repaired).empty() ? std::vector<std::string>()
                                                : texts_in(*field(Use::repaired), place_);
    row_.citations = quotes(Use::citations);
    row_.dropped_citations = quotes(Use::dropped_citations);
    row_.evidence_hit = flag(Use::evidence_hit);
    row_.must_pass = flag(Use::must_pass).value_or(false);
    row_.shortened = flag(Use::shortened).value_or(false);
    row_.seconds = text(Use::seconds).empty() ? std::nullopt : number_in(*field(Use::seconds));
    for_each_in(Use::slices, '{', [&](const Field& slice) {
      if (slice.type != Field::Type::null) row_.slices.emplace_back(slice.name, slice.value);
    });
    row_.time = trim(text(Use::time));
    row_.perturbed.clear();
    for_each_in(Use::perturbed, '{', [&](const Field& answer) {
      row_.perturbed.emplace_back(answer.name, stored_label(answer));
    });
    read_neighbours();
    read_usage();
  }

  void read_neighbours() {
    row_.neighbours.clear();
    for_each_in(Use::neighbours, '[', [&](const Field& item) {
      Neighbour& near = row_.neighbours.emplace_back();
      for (const Field& member : item.members) {
        if (member.name == "id") near.id = member.value;
        if (member.name == "label") near.label = stored_label(member);
        if (member.name == "similarity") near.similarity = number_in(member).value_or(0);
      }
    });
  }

  void read_usage() {
    Usage usage;
    const bool has_usage = for_each_in(Use::usage, '{', [&](const Field& member) {
      const std::optional<double> number = number_in(member);
      const auto count = static_cast<std::int64_t>(std::clamp(number.value_or(0), 0.0, 0x1p53));
      if (member.name == "requests") usage.requests = count;
      if (member.name == "cached_replies") usage.cached_replies = count;
      if (member.name == "repairs") usage.repairs = count;
      if (member.name == "input_tokens") usage.input_tokens = count;
      if (member.name == "output_tokens") usage.output_tokens = count;
      if (member.name == "cost_usd") usage.cost_usd = number;
      if (member.name == "full_cost_usd") usage.full_cost_usd = number;
      if (member.name == "cache_age_seconds") usage.cache_age_seconds = number;
    });
    if (!usage.full_cost_usd && usage.cached_replies == 0) usage.full_cost_usd = usage.cost_usd;
    row_.usage = has_usage ? std::optional(usage) : std::nullopt;
  }

  Place place_;
  const PredictionFileOptions& options_;
  const SurveyedColumns& surveyed_;
  RowShaper shaper_;
  std::unique_ptr<PredictionSink> sink_;
  std::size_t& all_blank_answers_;
  NameTable names_;
  std::vector<Column> columns_;
  RowLayout layout_;
  std::span<const Field> fields_;
  std::string only_label_;
  Prediction row_;
  std::optional<double> stated_confidence_;  // Within the answer.
  std::size_t blank_answers_ = 0;
  bool first_row_ = true;
  bool implies_confidence_ = false;  // Whether the probabilities may stand in for a confidence.
};

}  // namespace

std::unique_ptr<PieceReader> prediction_row_reader(const Path& file,
                                                   const PredictionFileOptions& options,
                                                   const SurveyedColumns& surveyed,
                                                   std::unique_ptr<PredictionSink> sink,
                                                   std::size_t& blank_answers) {
  return std::make_unique<RowReader>(file, options, surveyed, std::move(sink), blank_answers);
}

}  // namespace assay
