#include "corpus/label_sets.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "support/json/json_string.h"
#include "support/text/text.h"

namespace assay {

std::string label_set(std::vector<std::string> members) {
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  std::string set = "[";
  for (const std::string& member : members) {
    const auto is_plain = [](char c) { return c >= ' ' && c != '"' && c != '\\'; };
    if (set.size() > 1) set += ',';
    set += std::ranges::all_of(member, is_plain) ? '"' + member + '"' : dump_json(member);
  }
  return set + ']';
}

std::vector<std::string> members_of(std::string_view label) {
  if (!is_label_set(label)) return {std::string(label)};
  std::vector<std::string> members;
  for (std::size_t start = 1; start + 1 < label.size();) {
    const std::size_t end = std::min(closing_quote(label, start), label.size() - 2);
    const std::string_view quoted = label.substr(start, end + 1 - start);
    const Json escaped =
        quoted.find('\\') == quoted.npos ? Json() : Json::parse(quoted, nullptr, false);
    members.push_back(escaped.is_string() ? escaped.get<std::string>()
                                          : std::string(quoted.substr(1, quoted.size() - 2)));
    start = end + 2;
  }
  return members;
}

std::string map_members(std::string_view label,
                        const std::function<std::string(const std::string&)>& replacement) {
  std::vector<std::string> members = members_of(label);
  for (std::string& member : members) member = replacement(member);
  return is_label_set(label) ? label_set(std::move(members)) : members.front();
}

Json label_json(std::string_view label) {
  return is_label_set(label) ? Json(members_of(label)) : Json(label);
}

std::string label_words(std::string_view label) {
  return label == empty_set ? no_label_words : join(members_of(label), ", ");
}

}  // namespace assay
