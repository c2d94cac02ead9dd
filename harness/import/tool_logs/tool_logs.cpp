#include "harness/import/tool_logs/tool_logs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "corpus/logs/zip.h"
#include "harness/import/tool_logs/logged_run.h"
#include "harness/store/prediction_columns.h"
#include "support/io/read_buffer.h"
#include "support/io/whole_file.h"
#include "support/text/text.h"

namespace assay {
namespace {

// The keys of the first object in `text`, which may be cut short, and as "OUTER.INNER" those of the
// objects that are its members or in its lists.
std::set<std::string> opening_keys(std::string_view text) {
  std::set<std::string> keys;
  std::string outer;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && depth-- <= 1) break;
    if (text[at] != '"') continue;
    const std::size_t start = ++at;
    while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
    const std::size_t next = text.find_first_not_of(" \t\r\n", at + 1);
    if (next == text.npos || text[next] != ':') continue;
    const std::string_view key = text.substr(start, at - start);
    if (depth == 1) keys.insert(outer = key);
    if (depth == 2) keys.insert(fmt::format("{}.{}", outer, key));
  }
  return keys;
}

ToolLog kind_of_json(std::string_view start) {
  const std::set<std::string> keys = opening_keys(start);
  const auto has = [&](auto... names) { return (keys.contains(names) && ...); };
  const auto is_prediction = [](const std::string& key) {
    return prediction_column(key).role == Use::predicted;
  };
  if (std::ranges::any_of(keys, is_prediction)) return ToolLog::none;
  if (has("eval.task") || has("eval.run_id") || has("eval.created")) return ToolLog::inspect_json;
  const bool is_summary = has("evalId", "results") || has("results.version", "results.results") ||
                          has("results.version", "results.prompts") ||
                          has("results.provider", "results.prompt") ||
                          has("version", "timestamp", "prompts.provider");
  const bool is_result = has("promptIdx", "testIdx") || has("provider.id", "prompt.raw");
  return is_summary || is_result ? ToolLog::promptfoo : ToolLog::none;
}

std::vector<NamedRun> addressed_runs(const std::vector<std::string>& names,
                                     const RunAddress& address) {
  std::vector<NamedRun> runs;
  runs.reserve(names.size());
  for (const std::string& name : names) {
    runs.push_back({name.empty() ? address.file.stem().string() : name,
                    names.size() == 1 ? address.file : Path(address.file) += "#" + name});
  }
  if (address.run.empty()) return runs;
  const auto named = std::ranges::find(runs, address.run, &NamedRun::name);
  if (named != runs.end()) return {*named};
  for (std::size_t at = 0; at < runs.size(); ++at) {
    if (address.run == std::to_string(at + 1)) return {runs[at]};
  }
  throw Error(Place{input_name(address.file)}, fmt::format("it holds no run \"{}\"", address.run),
              {"its runs: " + join_some(names)});
}

}  // namespace

ToolLog tool_log_kind(std::string_view start) {
  start = start.substr(0, tool_log_sample_bytes);
  if (is_zip_signature(start.substr(0, zip_signature_bytes))) {
    constexpr std::size_t first_name_at = 30;
    const std::string_view name = start.substr(std::min(first_name_at, start.size()));
    for (const std::string_view of_a_workbook :
         {"[Content_Types]", "[trash]", "_rels", "docProps", "xl/", "customXml", "mimetype"}) {
      if (name.starts_with(of_a_workbook)) return ToolLog::none;
    }
    return ToolLog::inspect_zip;
  }
  ReadBuffer decoded(decode_text(memory_bytes(start), "", TextKind::log));
  if (trim(decoded.peek(256)).find_first_of("{[") != 0) return ToolLog::none;
  return kind_of_json(decoded.peek(start.size()));
}

RunAddress run_address(const Path& path) {
  const std::string& text = path.native();
  std::error_code absent;
  if (text.find('#') == text.npos || std::filesystem::exists(path, absent)) return {path};
  for (std::size_t at = text.find('#'); at != text.npos; at = text.find('#', at + 1)) {
    const Path file = text.substr(0, at);
    if (std::filesystem::is_regular_file(file, absent)) return {file, text.substr(at + 1)};
  }
  return {path};
}

std::vector<NamedRun> runs_in_tool_log(const Path& path) {
  const RunAddress address = run_address(path);
  std::error_code absent;
  if (path == "-" || !std::filesystem::is_regular_file(address.file, absent)) return {};
  ReadBuffer bytes(open_bytes(address.file, {}));
  const ToolLog kind = tool_log_kind(bytes.peek(tool_log_sample_bytes));
  if (kind == ToolLog::none) return {};
  const std::string file = address.file.string();
  if (kind == ToolLog::promptfoo) {
    return addressed_runs(promptfoo_run_names(decode_all(open_bytes(address.file, {}), file), file),
                          address);
  }
  const bool zipped = kind == ToolLog::inspect_zip;
  return addressed_runs({inspect_model(bytes, zipped, file)}, address);
}

NamedRun only_run(const std::vector<NamedRun>& runs, const Path& path) {
  if (runs.size() == 1) return runs.front();
  std::vector<std::string> hints;
  hints.reserve(runs.size() + 1);
  for (const NamedRun& run : runs)
    hints.push_back(fmt::format("#{}: {}", hints.size() + 1, run.name));
  hints.push_back(path == "-" ? "save it to a file, and choose one as FILE#1"
                              : fmt::format("choose one, such as '{}#1'", path.string()));
  throw Error(Place{input_name(path)},
              fmt::format("it holds {}, and one is wanted here", counted(runs.size(), "run")),
              hints);
}

void read_tool_log(ToolLog kind, std::unique_ptr<ReadBuffer> bytes, const RunAddress& address,
                   const PredictionFileOptions& options,
                   const std::function<void(const Prediction&, std::size_t line)>& take) {
  const std::string file = input_name(address.file);
  std::vector<LoggedRun> runs;
  if (kind == ToolLog::promptfoo) {
    runs = read_promptfoo(decode_all(std::move(bytes), file), file, options);
  } else {
    runs.push_back(
        kind == ToolLog::inspect_zip
            ? read_inspect_zip(WholeFile(*bytes, file, options.limits).bytes(), file, options)
            : read_inspect_json(decode_all(std::move(bytes), file), file, options));
  }
  std::vector<std::string> names;
  names.reserve(runs.size());
  for (const LoggedRun& run : runs) names.push_back(run.name);
  const NamedRun chosen = only_run(addressed_runs(names, address), address.file);
  const LoggedRun& run =
      runs.size() == 1 ? runs.front() : *std::ranges::find(runs, chosen.name, &LoggedRun::name);
  for (const std::string& warning : run.warnings) {
    options.notify(fmt::format("{}: {}", input_name(chosen.path), warning));
  }
  for (const LoggedCase& logged : run.cases) take(logged.row, 0);
}

}  // namespace assay
