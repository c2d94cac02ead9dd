#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace assay {

enum class Tone { plain, strong, faint, good, bad };

// Its text may be the user's: whatever shows a table escapes it.
struct Cell {
  Cell(std::string content, Tone emphasis = Tone::plain)
      : text(std::move(content)), tone(emphasis) {}
  Cell(const char* content, Tone emphasis = Tone::plain) : text(content), tone(emphasis) {}

  std::string text;
  Tone tone;
};

struct TableColumn {
  // Where room is short, prose loses its end and a name its middle; a figure is never cut.
  enum class Holds { figure, name, prose };

  std::string title;
  Holds holds = Holds::figure;
};

struct Table {
  std::vector<TableColumn> columns;
  std::vector<std::vector<Cell>> rows;
  bool may_be_split = false;  // Where room is short: into tables that each have the first column.
};

inline TableColumn name_column(std::string title) {
  return {std::move(title), TableColumn::Holds::name};
}

inline TableColumn prose_column(std::string title) {
  return {std::move(title), TableColumn::Holds::prose};
}

}  // namespace assay
