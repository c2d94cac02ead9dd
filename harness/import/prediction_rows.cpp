#include "harness/import/prediction_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "corpus/formats/records.h"
#include "corpus/logs/log_names.h"
#include "harness/metrics/outcomes.h"
#include "harness/store/prediction_columns.h"
#include "support/text/name_table.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

// Tools fill the error column of a good row in many ways.
bool reports_error(std::string_view text) {
  return !means_nothing(text) && text != "{}" && text != "[]" && parse_flag(text) != false &&
         parse_number(text) != 0.0;
}

class RowReader final : public PieceReader {
 public:
  RowReader(const Path& file, const PredictionFileOptions& options,
            const ProbabilityColumns& probabilities, std::unique_ptr<PredictionSink> sink,
            std::size_t& all_blank_answers)
      : place_{file.string()},
        options_(options),
        probabilities_(probabilities),
        sink_(std::move(sink)),
        all_blank_answers_(all_blank_answers) {}

  void start(bool has_first_row) override {
    first_row_ = has_first_row;
    blank_answers_ = 0;
    sink_->start();
  }

  void take(const Record& record) override {
    place_.line = record.line;
    const bool had_details = has_details_;
    sort_fields(record);
    read_answer(record);
    read_chances();
    row_.id = trim(text(Use::id));
    if (has_details_ || had_details) read_details();
    if (first_row_) {
      warn_of_rivals(record, Use::label, "gold label", "--label-column");
      warn_of_rivals(record, Use::predicted, "prediction", "--predicted-column");
    }
    first_row_ = false;
    sink_->add(row_, record.line);
  }

  void finish() override {
    all_blank_answers_ += blank_answers_;
    sink_->finish();
  }

 private:
  const Column& column_named(std::string_view name) {
    // Rows mostly have the same fields in the same order.
    const bool is_next = next_column_ < columns_.size() && names_[next_column_] == name;
    const std::uint32_t number = is_next ? next_column_ : names_.add(name);
    next_column_ = number + 1;
    if (number < columns_.size()) return columns_[number];
    const auto surveyed = probabilities_.by_name.find(name);
    return columns_.emplace_back(surveyed == probabilities_.by_name.end()
                                     ? chosen_column(name, options_)
                                     : surveyed->second);
  }

  void sort_fields(const Record& record) {
    fields_.fill(nullptr);
    next_column_ = 0;
    has_details_ = false;
    row_.slices.clear();
    row_.probabilities.clear();
    for (const Field& field : record.fields) {
      const Column& column = column_named(field.name);
      const auto role = static_cast<std::size_t>(column.role);
      if (role < fields_.size()) {
        if (fields_[role] != nullptr && ranks_[role] <= column.rank) continue;
        fields_[role] = &field;
        ranks_[role] = column.rank;
        has_details_ =
            has_details_ || column.role > Use::probabilities || column.role == Use::repeat;
      } else if (column.role == Use::one_probability) {
        if (const auto chance = chance_in(field)) {
          row_.probabilities.emplace_back(column.subject, *chance);
        }
      } else if (column.role == Use::one_slice && field.type != Field::Type::null) {
        row_.slices.emplace_back(column.subject, field.value);
        if (is_log_column(column.subject)) row_.slices.back().second = redact_secrets(field.value);
      }
    }
    if (row_.probabilities.size() == 1 && !probabilities_.other_label.empty()) {
      row_.probabilities.emplace(row_.probabilities.begin(), probabilities_.other_label,
                                 1 - row_.probabilities.front().second);
    }
    implies_confidence_ = !row_.probabilities.empty();
  }

  // Only `label` and `predicted` are sure to be what the user means.
  void warn_of_rivals(const Record& record, Use role, std::string_view what,
                      std::string_view flag) {
    if (field(role) == nullptr || ranks_[static_cast<std::size_t>(role)] <= 1) return;
    std::vector<std::string> rivals;
    for (const Field& each : record.fields) {
      if (&each != field(role) && column_named(each.name).role == role)
        rivals.emplace_back(each.name);
    }
    if (rivals.empty()) return;
    options_.notify(fmt::format("{}: took the {} from \"{}\", not from {}; {} chooses", place_.file,
                                what, field(role)->name, join_some(rivals, 5), flag));
  }

  const Field* field(Use role) const { return fields_[static_cast<std::size_t>(role)]; }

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

  std::string_view one_label(Use role) {
    if (field(role) == nullptr || field(role)->type < Field::Type::list) return trim(text(role));
    const std::vector<std::string> labels = texts_in(*field(role), place_);
    if (labels.size() > 1 || field(role)->type == Field::Type::object) {
      throw Error(place_, fmt::format("\"{}\" holds several labels", field(role)->name),
                  {"a case has one label and one prediction"});
    }
    only_label_ = labels.empty() ? "" : trim(labels.front());
    return only_label_;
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
              {"columns: " + join_some(names, 30)}};
    }
    return {place_,
            fmt::format("cannot tell which column holds the {}", what),
            {"columns: " + join_some(names, 30), fmt::format("choose one with {}", flag)}};
  }

  void read_answer(const Record& record) {
    if (field(Use::label) == nullptr) {
      throw missing(record, "gold label", "--label-column", options_.label_column);
    }
    row_.label = one_label(Use::label);
    if (row_.label.empty()) {
      throw Error(place_, "the gold label is missing", {"fill it in, or remove the row"});
    }
    const std::string_view error = trim(text(Use::error));
    row_.predicted = one_label(Use::predicted);
    row_.raw_predicted = one_label(Use::raw_predicted);
    row_.error.reset();
    // A classifier's own message may read like no error at all: "no", "0".
    const bool only_a_failure = field(Use::predicted) == nullptr && !text(Use::error_kind).empty();
    if (reports_error(error) || only_a_failure || row_.predicted == error_column) {
      const std::string_view kind = text(Use::error_kind);
      row_.error = Failure{std::string(kind.empty() ? "reported" : kind), std::string(error)};
      row_.predicted = error_column;
      row_.raw_predicted.clear();
    } else if (field(Use::predicted) == nullptr) {
      read_probabilities();
      fields_[static_cast<std::size_t>(Use::probabilities)] = nullptr;
      if (row_.probabilities.size() < 2 || !options_.predicted_column.empty()) {
        throw missing(record, "prediction", "--predicted-column", options_.predicted_column);
      }
      if (first_row_) {
        options_.notify(place_.file +
                        ": no column of predictions; took each row's likeliest label");
      }
      row_.predicted =
          std::ranges::max_element(row_.probabilities, {}, &Probabilities::value_type::second)
              ->first;
      implies_confidence_ = true;
    } else if (row_.predicted.empty()) {
      row_.predicted = abstain_column;
      ++blank_answers_;
    }
  }

  std::optional<double> chance_in(const Field& given) const {
    if (given.type == Field::Type::null) return std::nullopt;
    const std::optional<double> chance = number_in(given);
    if (!chance && means_nothing(trim(given.value))) return std::nullopt;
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

  void read_probabilities() {
    const std::string_view given = trim(text(Use::probabilities));
    if (means_nothing(given)) return;
    const bool is_object = members_in(*field(Use::probabilities), [&](const Field& each) {
      row_.probabilities.emplace_back(each.name,
                                      checked_chance(number_in(each), each.name, each.value));
    });
    if (!is_object) {
      throw Error(place_, "the probabilities must name their labels",
                  {R"(write {"LABEL": 0.8, ...}, or a column a label, called prob_LABEL)"});
    }
  }

  std::optional<double> chance_of_answer() const {
    const Probabilities& given = row_.probabilities;
    const std::string& answer = row_.raw_predicted.empty() ? row_.predicted : row_.raw_predicted;
    auto found = std::ranges::find(given, answer, &Probabilities::value_type::first);
    if (found == given.end()) {
      found = std::ranges::find(given, label_key(answer),
                                [](const auto& each) { return label_key(each.first); });
    }
    return found == given.end() ? std::nullopt : std::optional(found->second);
  }

  void read_chances() {
    read_probabilities();
    const Field* confidence = field(Use::confidence);
    row_.confidence = confidence == nullptr ? std::nullopt : chance_in(*confidence);
    if (confidence == nullptr && implies_confidence_) row_.confidence = chance_of_answer();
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

  void read_details() {
    row_.repeat = repeat();
    row_.group = trim(text(Use::group));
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
    read_neighbours();
    read_usage();
  }

  void read_neighbours() {
    row_.neighbours.clear();
    for_each_in(Use::neighbours, '[', [&](const Field& item) {
      Neighbour& near = row_.neighbours.emplace_back();
      for (const Field& member : item.members) {
        if (member.name == "id") near.id = member.value;
        if (member.name == "label") near.label = member.value;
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

  static constexpr auto single_roles = static_cast<std::size_t>(Use::one_probability);

  Place place_;
  const PredictionFileOptions& options_;
  const ProbabilityColumns& probabilities_;
  std::unique_ptr<PredictionSink> sink_;
  std::size_t& all_blank_answers_;
  NameTable names_;
  std::vector<Column> columns_;
  std::array<const Field*, single_roles> fields_{};
  std::array<std::size_t, single_roles> ranks_{};
  std::uint32_t next_column_ = 0;
  bool has_details_ = false;  // Whether the row has more than an id, an answer and its chances.
  std::string only_label_;
  Prediction row_;
  std::size_t blank_answers_ = 0;
  bool first_row_ = true;
  bool implies_confidence_ = false;  // Whether the probabilities may stand in for a confidence.
};

}  // namespace

Column chosen_column(std::string_view name, const PredictionFileOptions& options) {
  const auto chosen = [&](const std::string& choice) {
    return !choice.empty() && column_key(choice) == column_key(name);
  };
  if (chosen(options.predicted_column)) return {Use::predicted};
  if (chosen(options.label_column)) return {Use::label};
  const Column column = prediction_column(name);
  const bool displaced = (column.role == Use::label && !options.label_column.empty()) ||
                         (column.role == Use::predicted && !options.predicted_column.empty());
  return displaced ? Column{} : column;
}

std::unique_ptr<PieceReader> prediction_row_reader(const Path& file,
                                                   const PredictionFileOptions& options,
                                                   const ProbabilityColumns& probabilities,
                                                   std::unique_ptr<PredictionSink> sink,
                                                   std::size_t& blank_answers) {
  return std::make_unique<RowReader>(file, options, probabilities, std::move(sink), blank_answers);
}

}  // namespace assay
