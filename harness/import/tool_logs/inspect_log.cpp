#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "corpus/logs/zip.h"
#include "harness/import/tool_logs/logged_run.h"
#include "support/io/whole_file.h"
#include "support/text/text.h"

namespace assay {
namespace {

struct InspectScore {
  std::string scorer;
  std::optional<std::string> answer;
  std::optional<bool> passed;
};

// What is kept of a sample until the whole log is known.
struct InspectSample {
  Prediction row;
  std::vector<std::string> targets;
  std::vector<std::string> choices;
  std::vector<InspectScore> scores;
};

// A text, or a list of parts of which some are texts.
std::string content_text(const LooseJson& content) {
  if (!content.is_list()) return std::string(content.text());
  std::vector<std::string> parts;
  for (const LooseJson& part : content.children()) {
    if (part["type"].text() == "text") parts.emplace_back(part["text"].text());
  }
  return join(parts, "\n");
}

std::string input_text(const LooseJson& input) {
  std::string text = input.is_list() ? "" : std::string(input.text());
  for (const LooseJson& message : input.children()) {
    if (message["role"].text() == "user") text = content_text(message["content"]);
  }
  return text;
}

std::string completion_text(const LooseJson& output) {
  const std::vector<LooseJson>& choices = output["choices"].children();
  if (!output["completion"].text().empty() || choices.empty()) {
    return std::string(output["completion"].text());
  }
  return content_text(choices.front()["message"]["content"]);
}

std::vector<std::string> one_or_many(const LooseJson& value) {
  std::vector<std::string> texts;
  if (value.is_plain()) texts.emplace_back(trim(value.text()));
  for (const LooseJson& item : value.children()) texts.emplace_back(trim(item.text()));
  std::erase(texts, "");
  return texts;
}

// Nothing for partial credit.
std::optional<bool> score_as_verdict(const LooseJson& value) {
  if (value.text() == "C" || value.number() == 1.0) return true;
  if (value.text() == "I" || value.text() == "N" || value.number() == 0.0) return false;
  return parse_flag(value.text());
}

// Of the model under test alone, if the log tells it from a grader.
std::optional<Usage> sample_usage(const LooseJson& sample) {
  const std::vector<LooseJson>& by_model = sample["model_usage"].children();
  const LooseJson& used = by_model.size() == 1 ? by_model.front() : sample["output"]["usage"];
  if (!used.is_object()) return std::nullopt;
  const auto count = [&](std::string_view key) {
    return static_cast<std::int64_t>(std::clamp(used[key].number().value_or(0), 0.0, 1e12));
  };
  return Usage{.requests = 1,
               .input_tokens = count("input_tokens") + count("input_tokens_cache_read") +
                               count("input_tokens_cache_write"),
               .output_tokens = count("output_tokens"),
               .cost_usd = used["total_cost"].number(),
               .full_cost_usd = used["total_cost"].number()};
}

// What follows the last "ANSWER:", or else all of the reply.
std::string letters_in(std::string reply) {
  static const RE2 stated(R"((?is).*\banswer[*_ ]*:([^\n]*).*)");
  RE2::FullMatch(std::string(reply), stated, &reply);
  return reply;
}

// "A, C" as the choices that it stands for, or as letters in order. Nothing if it is not letters.
std::optional<std::string> spelled_choices(std::string_view letters,
                                           const std::vector<std::string>& choices, bool by_text) {
  std::set<std::string> chosen;
  for (const std::string_view part : split(letters, ',')) {
    const std::string letter = ascii_lower(without_marks(part));
    const std::size_t at = letter.size() == 1 ? letter.front() - 'a' : choices.size();
    if (at >= choices.size()) return std::nullopt;
    chosen.insert(by_text ? choices[at] : std::string(1, static_cast<char>('A' + at)));
  }
  return join(std::vector(chosen.begin(), chosen.end()), ", ");
}

// An unfinished log has only the first of these, which states no status.
bool is_inspect_header(std::string_view entry) {
  return entry == "_journal/start.json" || entry == "header.json";
}

class InspectReader {
 public:
  InspectReader(const std::string& file, const PredictionFileOptions& options)
      : place_{file}, options_(options) {}

  // A later copy of a sample replaces an earlier one, as it does for Inspect after a retry.
  void add(const LooseJson& sample) {
    InspectSample kept;
    Prediction& row = kept.row;
    row.id = trim(sample["id"].text());
    row.repeat =
        static_cast<std::uint32_t>(std::clamp(sample["epoch"].number().value_or(1), 1.0, 1e9)) - 1;
    row.text = input_text(sample["input"]);
    row.raw_reply = completion_text(sample["output"]);
    row.usage = sample_usage(sample);
    row.seconds = sample["working_time"].or_else(sample["output"]["time"]).number();
    if (const LooseJson& error = sample["error"].or_else(sample["output"]["error"]);
        !error.text().empty()) {
      row.error = Failure{"reported", std::string(error["message"].or_else(error).text())};
    }
    const std::string& column = options_.label_column;
    const bool from_target = column.empty() || column == "target";
    kept.targets =
        one_or_many(from_target ? sample["target"] : stated_label(sample["metadata"], column));
    if (kept.targets.empty() && options_.labels.skip_unlabelled) kept.targets = {""};
    if (kept.targets.empty() || row.id.empty()) refuse_sample(sample, from_target);
    for (const LooseJson& choice : sample["choices"].children()) {
      kept.choices.emplace_back(trim(choice.text()));
    }
    add_logged_slices(sample["metadata"], column, row);
    for (const LooseJson& score : sample["scores"].children()) {
      const LooseJson& answer = score["answer"];
      kept.scores.push_back(
          {score.name(),
           answer.is_null() ? std::nullopt : std::optional(std::string(answer.text())),
           score_as_verdict(score["value"])});
    }
    const auto [known, added] = places_.try_emplace({row.id, *row.repeat}, samples_.size());
    if (added) samples_.emplace_back();
    samples_[known->second] = std::move(kept);
  }

  LoggedRun finish(const LooseJson& header) {
    if (samples_.empty()) {
      if (header.is_null())
        throw Error(place_, "this is a zip archive, but neither an Inspect log nor a workbook",
                    {"unpack it first"});
      throw Error(place_, "this log of Inspect's holds no samples",
                  {"let the evaluation finish some, and run it without --no-log-samples"});
    }
    if (std::ranges::none_of(samples_,
                             [](const InspectSample& sample) { return sample.row.repeat != 0U; })) {
      for (InspectSample& sample : samples_) sample.row.repeat.reset();
    }
    const std::vector<std::string> scorers = possible_scorers(header);
    LoggedRun run = run_by(scorers.front(), header);
    for (const std::string& other : std::span(scorers).subspan(1)) {
      const auto answer = [](const LoggedCase& each) { return label_key(each.row.predicted); };
      if (std::ranges::equal(run.cases, run_by(other, header).cases, {}, answer, answer)) continue;
      throw Error(place_,
                  fmt::format(R"(the scorers "{}" and "{}" found different answers)",
                              scorers.front(), other),
                  {"choose one with --predicted-column"});
    }
    return run;
  }

 private:
  [[noreturn]] void refuse_sample(const LooseJson& sample, bool from_target) const {
    if (trim(sample["id"].text()).empty()) throw Error(place_, "a sample has no id");
    std::vector<std::string> keys;
    for (const LooseJson& member : sample["metadata"].children()) keys.push_back(member.name());
    throw Error(
        place_,
        fmt::format("the sample {} has no {}", sample["id"].text(),
                    from_target ? "target" : '"' + options_.label_column + '"'),
        {"its metadata: " + (keys.empty() ? "none" : join_some(keys)),
         "name the one that holds the gold label with --label-column, or give --skip-unlabelled"});
  }

  LoggedRun run_by(const std::string& scorer, const LooseJson& header) const {
    LoggedRun run{.tool = "Inspect", .name = std::string(header["eval"]["model"].text())};
    const bool by_text = choices_are_classes();
    for (const InspectSample& sample : samples_)
      run.cases.push_back(logged_case(sample, scorer, by_text));
    warn_of_gaps(header, run);
    settle_answers(run, "");
    return run;
  }

  // The one that the user or the log names, else all.
  std::vector<std::string> possible_scorers(const LooseJson& header) const {
    std::vector<std::string> scorers;
    for (const InspectSample& sample : samples_) {
      for (const InspectScore& score : sample.scores) {
        if (std::ranges::count(scorers, score.scorer) == 0) scorers.push_back(score.scorer);
      }
    }
    if (const std::string& chosen = options_.predicted_column; !chosen.empty()) {
      if (std::ranges::count(scorers, chosen) > 0) return {chosen};
      throw Error(place_,
                  fmt::format("there is no scorer \"{}\", which --predicted-column names", chosen),
                  {"scorers: " + join_some(scorers)});
    }
    const std::string headline(header["results"]["headline"]["scorer"].text());
    return scorers.empty() || std::ranges::count(scorers, headline) > 0 ? std::vector{headline}
                                                                        : scorers;
  }

  // Whether every sample offers the same choices, in any order.
  bool choices_are_classes() const {
    const std::vector<std::string>& first = samples_.front().choices;
    return std::ranges::count(first, "") == 0 &&
           std::ranges::all_of(samples_, [&](const InspectSample& sample) {
             return std::ranges::is_permutation(sample.choices, first);
           });
  }

  LoggedCase logged_case(InspectSample sample, const std::string& scorer, bool by_text) const {
    LoggedCase logged{.row = std::move(sample.row)};
    logged.answer = logged.row.raw_reply;
    const auto score = std::ranges::find(sample.scores, scorer, &InspectScore::scorer);
    if (score != sample.scores.end()) {
      if (score->answer && !score->answer->empty()) logged.answer = *score->answer;
      if (options_.label_column.empty()) logged.passed = score->passed;
      // Other scorers look for the target within the answer, and find "safe" in "unsafe".
      if (scorer.starts_with("model_graded")) logged.names_gold = logged.passed;
    }
    if (const auto gold = spelled_choices(join(sample.targets, ","), sample.choices, by_text)) {
      sample.targets = {*gold};
    }
    logged.answer =
        spelled_choices(letters_in(logged.answer), sample.choices, by_text).value_or(logged.answer);
    logged.row.label = sample.targets.front();
    logged.also_right.assign(sample.targets.begin() + 1, sample.targets.end());
    return logged;
  }

  static void warn_of_gaps(const LooseJson& header, LoggedRun& run) {
    const std::string_view status = header["status"].text();
    if (status != "success") {
      run.warnings.push_back(fmt::format(
          "the evaluation did not finish (its status is \"{}\"); the figures are of the {} logged",
          status.empty() ? "started" : status, counted(run.cases.size(), "sample")));
    }
    const std::size_t errors = std::ranges::count_if(
        run.cases, [](const LoggedCase& each) { return each.row.error && !each.passed; });
    if (errors > 0) {
      run.warnings.push_back(
          fmt::format("{} with an error, left out of Inspect's accuracy and counted as wrong here",
                      counted(errors, "sample")));
    }
  }

  Place place_;
  const PredictionFileOptions& options_;
  std::vector<InspectSample> samples_;
  std::map<std::pair<std::string, std::uint32_t>, std::size_t> places_;
};

}  // namespace

std::string inspect_model(ReadBuffer& log, bool zipped, const std::string& file) {
  std::string model;
  const auto read_model = [&](std::unique_ptr<ByteSource> json) {
    model = LooseJson::parse(decode_all(std::move(json), file))["eval"]["model"].text();
  };
  const WholeFile whole(log, file, {});
  if (!zipped) read_model(memory_bytes(whole.bytes()));
  if (zipped)
    read_zip(whole.bytes(), file, {}, [&](ZipEntry entry) {
      if (model.empty() && is_inspect_header(entry.name)) read_model(std::move(entry.bytes));
    });
  return model;
}

LoggedRun read_inspect_json(std::string text, const std::string& file,
                            const PredictionFileOptions& options) {
  const LooseJson log = LooseJson::parse_or_refuse(std::move(text), {file, 1}, options.limits);
  InspectReader reader(file, options);
  for (const LooseJson& sample : log["samples"].children()) reader.add(sample);
  return reader.finish(log);
}

LoggedRun read_inspect_zip(std::string_view zip, const std::string& file,
                           const PredictionFileOptions& options) {
  InspectReader reader(file, options);
  LooseJson header;
  read_zip(zip, file, options.limits, [&](ZipEntry entry) {
    const auto parsed = [&] {
      return LooseJson::parse_or_refuse(decode_all(std::move(entry.bytes), file),
                                        {fmt::format("{} ({})", file, entry.name), 1},
                                        options.limits);
    };
    if (entry.name.starts_with("samples/") && entry.name.ends_with(".json")) {
      reader.add(parsed());
    } else if (is_inspect_header(entry.name) && header["status"].is_null()) {
      header = parsed();
    }
  });
  return reader.finish(header);
}

}  // namespace assay
