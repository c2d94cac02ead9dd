#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "classifiers/llm/thinking.h"
#include "harness/import/tool_logs/logged_run.h"
#include "harness/metrics/outcomes.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t longest_unknown_label = 60;
constexpr std::size_t longest_logged_slice = 100;

// Best first.
constexpr std::string_view keys_of_a_label =
    "label predicted prediction predicted_label category class classification intent sentiment "
    "answer verdict result output";

// promptfoo puts a model's reasoning before its answer, after a word of its own.
std::string_view answer_alone(std::string_view reply) {
  reply = after_thinking(reply);
  if (!reply.starts_with("Thinking:") && !reply.starts_with("Reasoning:") &&
      !reply.starts_with("Redacted Thinking:"))
    return reply;
  const std::size_t signature = reply.rfind("\nSignature:");
  const std::size_t gap =
      signature == reply.npos ? reply.rfind("\n\n") : reply.find("\n\n", signature);
  if (gap != reply.npos) return trim(reply.substr(gap));
  return reply.find('\n') == reply.npos ? "" : trim(reply.substr(reply.rfind('\n')));
}

// What follows the last "Answer:" or the like. Empty if there is none.
std::string stated_in_prose(std::string_view text) {
  static const RE2 stated(
      R"((?is).*\b(?:answer|label|category|class|classification|verdict|intent|sentiment)[*_ ]*:\s*([^\n]+).*)");
  std::string answer;
  RE2::FullMatch(text, stated, &answer);
  return answer;
}

std::string as_words(std::string_view text) {
  std::string words = fold_case(text);
  std::ranges::replace_if(words, [](char c) { return c == '_' || c == '-'; }, ' ');
  return words;
}

bool ends_in_a_negation(std::string_view before) {
  static const RE2 negation(
      R"((?:\b(?:not|non|no|never|neither|nor)|n(?:'|’)t)(?: (?:a|an|the|be|very|really|about|considered|at all))*[ "'*`]+$)");
  return RE2::PartialMatch(before.substr(before.size() - std::min<std::size_t>(before.size(), 40)),
                           negation);
}

// Also in a code fence or after a few words.
LooseJson object_within(std::string_view text) {
  const std::size_t open = text.find('{');
  const std::size_t close = text.rfind('}');
  if (open == text.npos || close == text.npos || close < open) return {};
  return LooseJson::parse(std::string(text.substr(open, close + 1 - open)));
}

bool is_inside_a_word(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

class AnswerReader {
 public:
  AnswerReader(const std::vector<LoggedCase>& cases, std::string_view key) : key_(key) {
    for (const LoggedCase& each : cases) {
      for (const std::string& label : {each.row.label, each.excluded}) {
        if (!label.empty()) labels_.try_emplace(label_key(label), label);
      }
      if (!each.excluded.empty()) complement_ = each.row.label;
      most_spaces_ = std::max(most_spaces_, std::ranges::count(each.row.label, ' '));
    }
    if (labels_.size() != 2) complement_.clear();
    for (const auto& entry : labels_)
      longest_first_.emplace_back(as_words(entry.second), entry.second);
    std::ranges::stable_sort(longest_first_, std::greater(),
                             [](const auto& entry) { return entry.first.size(); });
  }

  // Empty if the answer gives no label.
  std::string label_in(LoggedCase& logged) const {
    const std::string_view reply = answer_alone(logged.answer);
    std::string label = label_stated(reply, logged);
    // Where a test asks only that the answer is not one label, any other answer is right.
    const bool is_other =
        !reply.empty() && (!logged.excluded.empty() ? label_key(label) != label_key(logged.excluded)
                                                    : !labels_.contains(label_key(label)));
    if (is_other && !logged.excluded.empty()) return logged.row.label;
    return is_other && !complement_.empty() ? complement_ : label;
  }

 private:
  std::string label_stated(std::string_view reply, LoggedCase& logged) const {
    const LooseJson object = object_within(reply);
    const LooseJson& stated = label_member(object);
    const std::string_view answer = stated.is_null() ? reply : stated.text();
    if (const auto confidence = object["confidence"].number();
        confidence && *confidence >= 0 && *confidence <= 1 && !stated.is_null()) {
      logged.row.confidence = confidence;
    }
    const std::string in_prose = stated_in_prose(answer);
    for (const std::string_view spelling :
         {answer, without_marks(answer), without_marks(in_prose)}) {
      const std::string key = label_key(spelling);
      if (std::ranges::count(logged.also_right, key, label_key) > 0) return logged.row.label;
      if (const auto known = labels_.find(key); known != labels_.end()) return known->second;
    }
    if (logged.names_gold == true && stated.is_null()) return logged.row.label;
    std::vector<std::string> named = labels_named_in(answer, logged);
    if (logged.names_gold == false) std::erase(named, logged.row.label);
    if (named.size() == 1 && stated.is_null()) return named.front();
    const std::string_view bare = without_marks(answer);
    const bool like_a_label = bare.size() <= longest_unknown_label &&
                              bare.find_first_of("\n{") == bare.npos && bare != error_column &&
                              "(" + std::string(bare) + ")" != error_column &&
                              (!stated.is_null() || std::ranges::count(bare, ' ') <= most_spaces_);
    return like_a_label ? std::string(bare) : "";
  }

  const LooseJson& label_member(const LooseJson& object) const {
    const LooseJson& stated = stated_label(object, key_);
    if (!stated.is_null() || !key_.empty()) return stated;
    const auto is_label = [&](const LooseJson& member) {
      return member.is_plain() && labels_.contains(label_key(member.text()));
    };
    const std::vector<LooseJson>& members = object.children();
    return std::ranges::count_if(members, is_label) == 1 ? *std::ranges::find_if(members, is_label)
                                                         : stated;
  }

  // As whole words, and "not spam" does not name "spam".
  std::vector<std::string> labels_named_in(std::string_view answer,
                                           const LoggedCase& logged) const {
    std::string text = as_words(answer);
    std::vector<std::string> named;
    const auto find = [&](const std::string& words, const std::string& label) {
      for (std::size_t at = text.find(words); at != text.npos && !words.empty();
           at = text.find(words, at + 1)) {
        if (is_inside_a_word(text, at - 1) || is_inside_a_word(text, at + words.size())) continue;
        const bool is_denied = ends_in_a_negation(std::string_view(text).substr(0, at));
        if (!is_denied && std::ranges::count(named, label) == 0) named.push_back(label);
        text.replace(at, words.size(), words.size(), '\n');
      }
    };
    for (const auto& [words, label] : longest_first_)
      find(words, std::ranges::count(logged.also_right, label_key(label), label_key) > 0
                      ? logged.row.label
                      : label);
    for (const std::string& other : logged.also_right) find(as_words(other), logged.row.label);
    return named;
  }

  std::string_view key_;
  std::map<std::string, std::string> labels_;                       // By key.
  std::vector<std::pair<std::string, std::string>> longest_first_;  // As words, and as spelled.
  std::string complement_;  // "not X", if X is the only other label.
  std::ptrdiff_t most_spaces_ = 0;
};

std::string quoted_answer(const LoggedCase& logged) {
  return fmt::format(R"({} ("{}" for "{}"))", logged.row.id,
                     utf8_prefix(squeeze_space(logged.answer), 40), logged.row.label);
}

}  // namespace

const LooseJson& stated_label(const LooseJson& object, std::string_view key) {
  static const LooseJson absent;
  const std::vector<std::string_view> names =
      key.empty() ? split(keys_of_a_label, ' ') : std::vector{key};
  for (const std::string_view name : names) {
    for (const LooseJson& member : object.children()) {
      if (member.is_plain() && column_key(member.name()) == column_key(name)) return member;
    }
  }
  return absent;
}

void add_logged_slices(const LooseJson& object, std::string_view except, Prediction& row) {
  if (!object.is_object()) return;
  for (const LooseJson& member : object.children()) {
    const std::string& name = member.name();
    if (!member.is_plain() || name.empty() || name.starts_with('_') ||
        column_key(name) == column_key(except) || member.text().size() > longest_logged_slice ||
        std::ranges::any_of(row.slices, [&](const auto& slice) { return slice.first == name; })) {
      continue;
    }
    row.slices.emplace_back(name, member.text());
  }
}

void settle_answers(LoggedRun& run, std::string_view label_key_in_json) {
  const AnswerReader reader(run.cases, label_key_in_json);
  std::vector<std::string> unread;
  std::vector<std::string> only_there;
  std::vector<std::string> only_here;
  for (LoggedCase& logged : run.cases) {
    Prediction& row = logged.row;
    row.predicted = row.error ? error_column : reader.label_in(logged);
    if (row.predicted.empty()) {
      row.predicted = abstain_column;
      unread.push_back(quoted_answer(logged));
    }
    const bool right = label_key(row.predicted) == label_key(row.label);
    if (logged.passed && *logged.passed != right && !row.label.empty()) {
      (right ? only_here : only_there).push_back(quoted_answer(logged));
    }
  }
  const auto warn = [&](const std::vector<std::string>& answers, const std::string& what) {
    if (answers.empty()) return;
    run.warnings.push_back(
        fmt::format("{} {}: {}", counted(answers.size(), "answer"), what, join_some(answers, 3)));
  };
  warn(unread, fmt::format("with no one label, counted as wrong under {}", abstain_column));
  warn(only_here, fmt::format("that {} failed, counted as right by the label", run.tool));
  warn(only_there, fmt::format("that {} passed, counted as wrong by the label", run.tool));
}

}  // namespace assay
