#include "flaky/clusters/trace_frames.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace assay::flaky {
namespace {

// The pattern's groups are a function, a path, a function again, and a message. Any may be empty.
struct FrameForm {
  explicit FrameForm(const char* text, bool python = false)
      : pattern(text, RE2::Latin1), outermost_first(python) {}

  RE2 pattern;
  bool outermost_first;
};

re2::StringPiece piece(std::string_view text) { return {text.data(), text.size()}; }

const std::array<FrameForm, 12>& frame_forms() {
  static const std::array<FrameForm, 12> forms{
      FrameForm(R"(at ([^\s(]+) ?\(.*\)(?: \[\w+\])? in (.+):(?:line )?\d+()())"),  // .NET
      FrameForm(R"(at ([^\s(]+)\(([^:)]*)(?::\d+)?\)(?: ~?\[.*\])?()())"),          // JVM
      FrameForm(R"(at (?:async |new )?([^(]+?) \((.*?)(?::\d+){0,2}\)(?: \{)?()())"),
      FrameForm(R"((?:at|\xE2\x9D\xAF) (?:async )?(?:([\w.<>]+) )?(.+?)(?::\d+){1,2}(?: \{)?()())"),
      FrameForm(R"re(()File "(.+)", line \d+(?:, in (.+))?())re", true),
      FrameForm(R"(()(\S+\.py):\d+:(?: in (\S+)| [\w.]+)?())", true),          // pytest
      FrameForm(R"((?:# +|from )?()(\S+):\d+:in [`'](.+?)'(?:: (.*))?)"),      // Ruby
      FrameForm(R"(#\d+ ()(\S+)\(\d+\): ([^(]*).*())"),                        // PHP
      FrameForm(R"(#\d+ +0x\w+ in ([^(]+?)(?:\(.*\))? (\S+?)(?::\d+)*()())"),  // Sanitizers
      FrameForm(R"(thread .* panicked at ()(?:'.*', )?(\S+?)(?::\d+)+:?()())"),
      FrameForm(R"((?:Error Trace:\s*|# )?()(\S+\.[A-Za-z]+)(?::\d+){1,2})"
                R"((?: \+0x\w+.*|: Failure|:)?()())"),
      FrameForm(R"(()(\S+\.(?:go|cc|cpp|cxx|c|h|swift))(?::\d+){1,2}: ()(.*))"),
  };
  return forms;
}

std::string function_above(std::string_view above) {
  static const RE2 form(R"(\d+: +(\S.*?)(?:::h[0-9a-f]{16})?|(\S+)\([^()]*\))", RE2::Latin1);
  std::string rust;
  std::string go;
  return RE2::FullMatch(piece(above), form, &rust, &go) ? rust + go : "";
}

FrameOwner owner_of(const std::string& function, const std::string& path, const std::string& file) {
  static const RE2 foreign_path(
      R"((^|/)(node_modules|(site|dist)-packages|vendor|gems|\.cargo|rustc|pkg/mod|_pytest|)"
      R"(lib/(python|ruby)[\d.]*|go[-\d.]*(/[\d.]+/\w+)?/src/(runtime|testing|reflect|net|sync)|)"
      R"(googletest|usr/(include|lib))/|^(node:|internal/.*\.js|<|native$|index \d))",
      RE2::Latin1);
  static const RE2 foreign_function(
      R"(^([\w.@]*/+)?(javax?|jdk|sun|com\.sun|kotlinx?|scala|groovy|junit|reactor|okhttp3|)"
      R"(worker\.org|org\.(junit|testng|gradle|opentest4j|assertj|hamcrest|mockito|spockframework|)"
      R"(awaitility|springframework|hibernate|apache\.(maven|http|commons))|io\.netty|)"
      R"(System|Microsoft|NUnit|Xunit|FluentAssertions|Shouldly|Moq|runtime|testing|reflect)\.|)"
      R"(^<?(std|core|alloc|test|testing|tokio)::|^(rust_begin_unwind|panic)$|^__libc|)"
      R"((^|[.:#])_?([Aa]ssert|[Ee]xpect|[Ww]ait_?([Ff]or|[Uu]ntil)|[Ee]ventually)\w*$)",
      RE2::Latin1);
  static const RE2 test_file(
      R"(^tests?[_.]|[_.-](tests?|spec|cy|e2e|unittest)\.\w+$|(Tests?|Spec|IT)\.\w+$|^Test[A-Z])",
      RE2::Latin1);
  static const RE2 test_function(R"((^|::)tests::|Tests?\.\w+$)", RE2::Latin1);
  if (RE2::PartialMatch(path, foreign_path)) return FrameOwner::framework;
  if (RE2::PartialMatch(function, foreign_function)) return FrameOwner::framework;
  const bool is_test =
      RE2::PartialMatch(file, test_file) || RE2::PartialMatch(function, test_function);
  return is_test ? FrameOwner::test : FrameOwner::project;
}

// Without what a compiler or a class loader makes up.
std::string plain_function(std::string function) {
  static const RE2 nameless(R"(<anonymous>|^<\w+>$|^block |^<top |\{closure\}$)", RE2::Latin1);
  static const RE2 made_up(R"(^.*/|^(Object|Module)\.| \[as .*|\$+[0-9a-f]*\d\w*|__\d+|\.func\d.*)",
                           RE2::Latin1);
  if (RE2::PartialMatch(function, nameless)) return "";
  RE2::GlobalReplace(&function, made_up, "");
  return function;
}

std::optional<TraceFrame> read_frame(std::string_view line, std::string_view above) {
  for (const FrameForm& form : frame_forms()) {
    // Matching is far quicker without groups.
    if (!RE2::FullMatch(piece(line), form.pattern)) continue;
    std::string function;
    std::string path;
    std::string function_after;
    re2::StringPiece message;
    RE2::FullMatch(piece(line), form.pattern, &function, &path, &function_after, &message);
    function += function_after;
    if (function.empty() && message.empty() && (path.ends_with(".go") || path.ends_with(".rs"))) {
      function = function_above(above);
    }
    std::ranges::replace(path, '\\', '/');
    std::string file = path.substr(path.rfind('/') + 1);
    file = file.substr(0, file.find('?'));
    const FrameOwner owner = owner_of(function, path, file);
    return TraceFrame{.function = plain_function(std::move(function)),
                      .file = std::move(file),
                      .owner = owner,
                      .outermost_first = form.outermost_first,
                      .message = {message.data(), message.size()}};
  }
  return std::nullopt;
}

}  // namespace

std::optional<TraceFrame> trace_frame(std::string_view line, std::string_view above) {
  // Only Go and Rust name a frame's function on the line above.
  if (line.find(".go") != line.npos || line.find(".rs") != line.npos)
    return read_frame(line, above);
  // Traces that differ in one number share the rest of their lines, so recent frames are kept.
  constexpr std::size_t most_kept = 16384;
  thread_local std::unordered_map<std::string, TraceFrame> kept;
  std::string key(line);
  if (const auto known = kept.find(key); known != kept.end()) return known->second;
  std::optional<TraceFrame> frame = read_frame(line, above);
  if (frame && frame->message.empty()) {
    if (kept.size() == most_kept) kept.clear();
    frame->message = {};
    kept.emplace(std::move(key), *frame);
  }
  return frame;
}

}  // namespace assay::flaky
