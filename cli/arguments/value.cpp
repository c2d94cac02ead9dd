#include "cli/arguments/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "harness/run/scheduler_shard.h"
#include "support/text/text.h"

namespace assay::cli {

double number_between(const std::string& text, double least, double most) {
  const std::optional<double> number = parse_number(text);
  if (!number || *number < least || *number > most) {
    throw Error(fmt::format("takes a number from {} to {}, not \"{}\"", least, most, text));
  }
  return *number;
}

std::uint64_t whole_number_between(const std::string& text, std::uint64_t least,
                                   std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault != std::errc{} || end != text.data() + text.size() || number < least || number > most) {
    const std::string range = most == UINT64_MAX ? fmt::format("{} or more", least)
                                                 : fmt::format("{} to {}", least, most);
    throw Error(fmt::format("takes a whole number, {}, not \"{}\"", range, text));
  }
  return number;
}

std::size_t index_among(const std::string& text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    throw Error(fmt::format("does not take \"{}\"", text), {suggest(text, choices)});
  }
  return found - choices.begin();
}

Value switch_value(bool& field) {
  return {"", [&field](const std::string& text) {
            const std::optional<bool> flag = parse_flag(text);
            if (!flag) throw Error(fmt::format("takes true or false, not \"{}\"", text));
            field = *flag;
          }};
}

Value text_value(std::string& field, std::string placeholder) {
  return {std::move(placeholder), [&field](const std::string& text) { field = text; }};
}

Value texts_value(std::vector<std::string>& field, std::string placeholder) {
  return {.placeholder = std::move(placeholder),
          .take = [&field](const std::string& text) { field.push_back(text); },
          .repeatable = true};
}

Value path_value(Path& field, std::string placeholder) {
  return {.placeholder = std::move(placeholder),
          .take =
              [&field](const std::string& text) {
                if (text.empty()) throw Error("takes a path, and this one is empty");
                field = text;
              },
          .refers = Value::Refers::to_path};
}

Value page_value(Path& field, const std::string& usual) {
  const auto take = [&field, usual](const std::string& text) {
    field = text.empty() ? usual : text;
    if (field.extension() == ".html" || field.extension() == ".htm") return;
    throw Error("takes a file that ends in .html, not \"" + text + "\"",
                {"for " + usual + ", put the flag last"});
  };
  return {.placeholder = "[FILE]", .take = take, .may_be_bare = true};
}

Value path_or_name_value(std::string& field, std::string placeholder) {
  Value value = text_value(field, std::move(placeholder));
  value.refers = Value::Refers::to_path_or_name;
  return value;
}

Value size_value(std::size_t& field) {
  return {"SIZE", [&field](const std::string& text) {
            const std::string lower = ascii_lower(text);
            const std::size_t digits =
                std::min(lower.find_first_not_of("0123456789. "), lower.size());
            std::string_view unit = std::string_view(lower).substr(digits);
            if (unit.ends_with('b')) unit.remove_suffix(unit.ends_with("ib") ? 2 : 1);
            const std::size_t power = unit.empty() ? 0 : std::string_view(" kmgt").find(unit);
            const std::optional<double> number = parse_number(lower.substr(0, digits));
            if (!number || *number <= 0 || unit.size() > 1 || power == std::string_view::npos) {
              throw Error(fmt::format("takes a size such as 512MiB or 4GiB, not \"{}\"", text));
            }
            field = static_cast<std::size_t>(
                std::min(std::ldexp(*number, 10 * static_cast<int>(power)), 0x1p62));
          }};
}

Value shard_value(std::optional<Shard>& field) {
  return {
      "I/N|auto", [&field](const std::string& text) {
        const std::vector<std::string_view> parts = split(text, '/');
        const bool automatic = parts.front() == "auto";
        std::optional<std::size_t> count;
        try {
          if (text != "auto") {
            if (parts.size() != 2) throw Error("");
            count = whole_number_between(std::string(parts.back()), 1, 1'000'000);
          }
          if (!automatic)
            field = Shard{whole_number_between(std::string(parts.front()), 1, *count), *count};
        } catch (const Error&) {
          throw Error(fmt::format(
              "takes I/N with I from 1 to N, such as 2/8, or auto or auto/N, not \"{}\"", text));
        }
        if (automatic) field = scheduler_shard(count);
      }};
}

}  // namespace assay::cli
