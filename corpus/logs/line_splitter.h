#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace assay {

// Turns the bytes of a log into cleaned lines, in bounded memory. A progress bar that redraws
// itself with carriage returns leaves only its last state.
class LineSplitter {
 public:
  using TakeLine = std::function<void(std::string_view line)>;

  // A line longer than `longest` bytes loses parts of its middle.
  LineSplitter(std::size_t longest, TakeLine take);

  void feed(std::string_view bytes);
  void finish();

 private:
  void hold(std::string_view part);
  void end_part(std::string_view text, bool ends_line);

  std::size_t longest_;
  TakeLine take_;
  std::string unfinished_;
  std::string drawn_;  // What stood before a carriage return, and may yet be drawn over.
  bool line_taken_ = false;
  std::string scratch_;
};

}  // namespace assay
