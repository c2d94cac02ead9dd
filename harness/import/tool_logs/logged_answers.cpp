#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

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

// Without the quotes, emphasis and full stop that models put around a label.
std::string_view undressed(std::string_view text) {
  for (std::size_t before = text.npos; text.size() != before;) {
    before = text.size();
    text = trim(text);
    for (const std::string_view mark :
         {"\"", "'", "`", "*", ".", "!", "[", "]", "\u201C", "\u201D", "\u2018", "\u2019"}) {
      if (text.starts_with(mark)) text.remove_prefix(mark.size());
      if (text.ends_with(mark)) text.remove_suffix(mark.size());
    }
  }
  return text;
}

// Also in a code fence or after a few words.
LooseJson object_within(std::string_view text) {
  const std::size_t open = text.find('{');
  const std::size_t close = text.rfind('}');
  if (open == text.npos || close == text.npos || close < open) return {};
  return LooseJson::parse(std::string(text.substr(open, close + 1 - open)));
}

bool is_inside_a_word(std::string_view text, std::size_t at) {
  return at < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
}

class AnswerReader {
 public:
  AnswerReader(const std::vector<LoggedCase>& cases, std::string_view key) : key_(key) {
    for (const LoggedCase& each : cases) {
      labels_.try_emplace(label_key(each.row.label), each.row.label);
      most_spaces_ = std::max(most_spaces_, std::ranges::count(each.row.label, ' '));
    }
    for (const auto& entry : labels_) longest_first_.push_back(entry.first);
    std::ranges::stable_sort(longest_first_, std::greater(), &std::string::size);
  }

  // Empty if the answer gives no label.
  std::string label_in(LoggedCase& logged) const {
    const LooseJson object = object_within(logged.answer);
    const LooseJson& stated = label_member(object);
    const std::string_view answer = stated.is_null() ? logged.answer : stated.text();
    if (const auto confidence = object["confidence"].number();
        confidence && *confidence >= 0 && *confidence <= 1 && !stated.is_null()) {
      logged.row.confidence = confidence;
    }
    for (const std::string_view spelling : {answer, undressed(answer)}) {
      const std::string key = label_key(spelling);
      if (std::ranges::count(logged.also_right, key, label_key) > 0) return logged.row.label;
      if (const auto known = labels_.find(key); known != labels_.end()) return known->second;
    }
    // How much prose may surround the right label is for the user's own check to say.
    if (logged.names_gold == true && stated.is_null()) return logged.row.label;
    std::vector<std::string> named = labels_named_in(answer);
    if (logged.names_gold == false) std::erase(named, label_key(logged.row.label));
    if (named.size() == 1 && stated.is_null()) return labels_.at(named.front());
    const std::string_view bare = undressed(answer);
    const bool like_a_label = bare.size() <= longest_unknown_label &&
                              bare.find_first_of("\n{") == bare.npos && bare != error_column &&
                              (!stated.is_null() || std::ranges::count(bare, ' ') <= most_spaces_);
    return like_a_label ? std::string(bare) : "";
  }

 private:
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

  // As whole words, and "not spam" does not also name "spam".
  std::vector<std::string> labels_named_in(std::string_view answer) const {
    std::string text = fold_case(answer);
    std::vector<std::string> named;
    for (const std::string& key : longest_first_) {
      for (std::size_t at = text.find(key); at != text.npos; at = text.find(key, at + 1)) {
        if (is_inside_a_word(text, at - 1) || is_inside_a_word(text, at + key.size())) continue;
        if (named.empty() || named.back() != key) named.push_back(key);
        text.replace(at, key.size(), key.size(), '\n');
      }
    }
    return named;
  }

  std::string_view key_;
  std::map<std::string, std::string> labels_;  // By key.
  std::vector<std::string> longest_first_;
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
    if (logged.passed && *logged.passed != right) {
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
