#include "harness/report/screen.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "support/text/display.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Holds = TableColumn::Holds;

constexpr std::size_t column_gap = 2;
constexpr std::size_t narrowest_column = 6;

// Takes room from the widest column that may be cut, until the table fits.
std::vector<std::size_t> column_widths(const Table& table, std::size_t room) {
  std::vector<std::size_t> widths;
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    std::size_t widest = display_width(printable(table.columns[at].title));
    for (const std::vector<Cell>& row : table.rows) {
      widest = std::max(widest, display_width(printable(row[at].text)));
    }
    widths.push_back(std::min(widest, room));
  }
  const auto slack = [&](std::size_t at) {
    return table.columns[at].holds == Holds::figure ? 0 : widths[at];
  };
  const std::size_t gaps = column_gap * (widths.size() - 1);
  while (std::accumulate(widths.begin(), widths.end(), gaps) > room) {
    std::size_t widest = 0;
    for (std::size_t at = 1; at < widths.size(); ++at) {
      if (slack(at) > slack(widest)) widest = at;
    }
    if (slack(widest) <= narrowest_column) break;
    --widths[widest];
  }
  return widths;
}

// As many columns to a part as fit beside the first, which may lose some of its width.
std::vector<Table> parts_that_fit(const Table& table, std::size_t room) {
  constexpr std::size_t widest_name = 28;
  const std::vector<std::size_t> widths = column_widths(table, SIZE_MAX);
  std::vector<Table> parts;
  const auto add_column = [&](std::size_t at) {
    parts.back().columns.push_back(table.columns[at]);
    for (std::size_t row = 0; row < table.rows.size(); ++row)
      parts.back().rows[row].push_back(table.rows[row][at]);
  };
  for (std::size_t at = 1, used = room; at < widths.size(); ++at) {
    used += column_gap + widths[at];
    if (used > room) {
      parts.emplace_back().rows.resize(table.rows.size());
      add_column(0);
      used = std::min(widths[0], widest_name) + column_gap + widths[at];
    }
    add_column(at);
  }
  return parts;
}

}  // namespace

std::string Screen::painted(std::string_view text, Tone tone) const {
  if (!colour_ || tone == Tone::plain || text.empty()) return std::string(text);
  constexpr std::array codes{"", "\x1b[1m", "\x1b[2m", "\x1b[32m", "\x1b[31m"};
  return codes.at(static_cast<std::size_t>(tone)) + std::string(text) + "\x1b[0m";
}

void Screen::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Screen::section(std::string_view title) {
  gap();
  const std::string name = fit(printable(title), width - 8);
  std::string rule;
  for (std::size_t at = display_width(name) + 4; at < width; ++at) rule += "─";
  text_ += painted("──", Tone::faint) + " " + painted(name, Tone::strong) + " " +
           painted(rule, Tone::faint) + "\n";
}

void Screen::heading(std::string_view title) {
  gap();
  paragraph(title, Tone::strong);
}

void Screen::add_paragraph(std::string_view text, Tone tone, std::size_t indent) {
  const std::string shown = printable(text);
  std::string_view rest = shown;
  for (std::size_t margin = indent; !rest.empty(); margin = indent + 2) {
    std::size_t end = bytes_within(rest, width - margin);
    if (const std::size_t space = rest.rfind(' ', end);
        end < rest.size() && space != rest.npos && space > 0) {
      end = space;
    }
    text_ += std::string(margin, ' ') + painted(rest.substr(0, end), tone) + "\n";
    rest = trim(rest.substr(end));
  }
}

void Screen::verbatim(std::string_view text) { text_ += printable(text) + "\n"; }

void Screen::table(const Table& table) {
  constexpr std::size_t indent = 2;
  if (table.may_be_split) {
    for (bool is_first = true; const Table& part : parts_that_fit(table, width - indent)) {
      if (!std::exchange(is_first, false)) gap();
      this->table(part);
    }
    return;
  }
  const std::vector<std::size_t> widths = column_widths(table, width - indent);
  // Shortened, two names may come out alike. Those then get a line of their own, whole.
  std::map<std::string, std::set<std::string>> by_short_name;
  const auto short_name = [&](const std::vector<Cell>& row) {
    std::string name = printable(row.front().text);
    if (display_width(name) <= widths.front()) return name;
    // The mark of a tie does not tell two names apart.
    return fit_middle(name.substr(0, name.rfind(" ≈")), widths.front() - 2);
  };
  for (const std::vector<Cell>& row : table.rows)
    by_short_name[short_name(row)].insert(row.front().text);
  const auto add_row = [&](std::vector<Cell> row) {
    if (table.columns.front().holds == Holds::name && by_short_name[short_name(row)].size() > 1) {
      paragraph(std::exchange(row.front().text, ""), row.front().tone, indent);
    }
    std::string line(indent, ' ');
    for (std::size_t at = 0; at < row.size(); ++at) {
      const Holds holds = table.columns[at].holds;
      const std::string whole = printable(row[at].text);
      const std::string text =
          holds == Holds::name ? fit_middle(whole, widths[at]) : fit(whole, widths[at]);
      const std::string padding(widths[at] - display_width(text), ' ');
      const std::string cell = painted(text, row[at].tone);
      line +=
          (holds == Holds::figure ? padding + cell : cell + padding) + std::string(column_gap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text_ += line + "\n";
  };
  std::vector<Cell> titles;
  titles.reserve(table.columns.size());
  for (const TableColumn& column : table.columns) titles.emplace_back(column.title, Tone::faint);
  if (std::ranges::any_of(titles, [](const Cell& title) { return !title.text.empty(); })) {
    add_row(titles);
  }
  for (const std::vector<Cell>& row : table.rows) add_row(row);
}

}  // namespace assay
