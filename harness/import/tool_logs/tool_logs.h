#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/store/prediction.h"
#include "harness/store/prediction_columns.h"
#include "support/io/read_buffer.h"

namespace assay {

// The logs of promptfoo and Inspect. One file may hold several runs: FILE#NAME is one of them, and
// so is FILE#2.

// How much of a file's start tells what it is.
constexpr std::size_t tool_log_sample_bytes = mebibyte / 4;

enum class ToolLog { none, promptfoo, inspect_json, inspect_zip };

ToolLog tool_log_kind(std::string_view start);

struct RunAddress {
  Path file;
  std::string run;  // Empty if the path is the file's alone.
};

RunAddress run_address(const Path& path);

struct NamedRun {
  std::string name;
  Path path;
};

// The runs that `path` stands for. None unless it is a regular file that holds such a log.
std::vector<NamedRun> runs_in_tool_log(const Path& path);

// The first of those, or an Error that lists them if there are several.
NamedRun only_run(const std::vector<NamedRun>& runs, const Path& path);

// Rows have no line, so `take` is given 0.
void read_tool_log(ToolLog kind, std::unique_ptr<ReadBuffer> bytes, const RunAddress& address,
                   const PredictionFileOptions& options,
                   const std::function<void(const Prediction&, std::size_t line)>& take);

}  // namespace assay
