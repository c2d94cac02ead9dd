#include <re2/re2.h>

#include "flaky/quarantine/script_scanner.h"
#include "flaky/quarantine/source_lines.h"
#include "flaky/quarantine/tags.h"

namespace assay::flaky {
namespace {

// What is inserted, by what the call has already. The tag is never put in the title, where it
// would change the test's name in reports.
struct Insertions {
  Insertions(const std::string& key, char quote) {
    const std::string comment = "/* " + quarantine_comment(key) + " */";
    const std::string tag = quote + std::string("@quarantined") + quote;
    details = ", { tag: " + tag + " " + comment + " }";
    property = " tag: " + tag + " " + comment + ",";
    item = tag + " " + comment + ", ";
    list_start = "[" + item;
    list_end = " " + comment + "]";
  }

  std::string details, property, item, list_start, list_end;
};

std::size_t offset_of(std::string_view source, const ListedTest& test) {
  // Playwright counts a byte order mark as a column.
  std::size_t at = test.line == 1 ? 0 : start_of_line(source, test.line);
  for (std::size_t column = 1; column < test.column && at < source.size();) {
    const auto lead = static_cast<unsigned char>(source[at++]);
    column += lead >= 0xF0 ? 2 : 1;
    while (lead >= 0xC0 && at < source.size() && (source[at] & 0xC0) == 0x80) ++at;
  }
  return at;
}

bool is_plain_string(std::string_view token) {
  return token.starts_with('"') || token.starts_with('\'') ||
         (token.starts_with('`') && token.find("${") == std::string_view::npos);
}

// Whether the argument that comes next is the test's body, and not details held in a variable.
bool body_is_next(ScriptScanner call) {
  ScriptScanner ahead = call;
  const std::string_view first = ahead.take();
  if (first == "async" || first == "function" || ahead.take() == "=") return true;
  call.skip_expression();
  return call.take() == ")" || call.take() == ")";
}

// `details` stands just inside the brace.
void add_to_details(std::string& source, ScriptScanner details, const Insertions& insertions) {
  const std::size_t start = details.at();
  const char* const computed = "its tags are computed";
  for (std::string_view name = details.take(); name != "}"; name = details.take()) {
    if (name == ",") continue;
    if (name == "." || name.starts_with('[')) throw Error(computed);
    if (name != "tag" && name != "'tag'" && name != "\"tag\"") {
      details.skip_expression();
      continue;
    }
    if (details.take() != ":") throw Error(computed);
    if (details.enter('[')) {
      source.insert(details.at(), insertions.item);
      return;
    }
    const std::string_view tag = details.take();
    if (!is_plain_string(tag) || (details.peek() != "," && details.peek() != "}")) {
      throw Error(computed);
    }
    source.insert(details.at(), insertions.list_end);
    source.insert(details.at() - tag.size(), insertions.list_start);
    return;
  }
  source.insert(start, insertions.property);
}

bool erase_exactly(std::string& source, const std::string& text) {
  const std::size_t at = source.find(text);
  // A property that has left the brace was reformatted, and may be all of the details.
  if (at == std::string::npos || (text.ends_with(',') && !source.substr(0, at).ends_with('{'))) {
    return false;
  }
  source.erase(at, text.size());
  return true;
}

// As a formatter may have left it: with other spacing, and a comma before the brace.
bool erase_reformatted(std::string& source, const std::string& text) {
  std::string pattern;
  for (const char c : text) {
    pattern += c == ' ' ? "\\s*" : c == '}' ? ",?\\s*\\}" : RE2::QuoteMeta(std::string(1, c));
  }
  return RE2::Replace(&source, RE2(pattern, RE2::Latin1), "");
}

}  // namespace

std::string with_playwright_tag(std::string source, const ListedTest& test,
                                const std::string& key) {
  // The place is that of the call's bracket, or of the name just before it.
  ScriptScanner call(source, offset_of(source, test));
  if (!call.enter('(')) {
    call.take();
    if (!call.enter('(')) throw Error("no call stands where Playwright says that it is declared");
  }
  const std::string_view title = call.take();
  const std::size_t after_title = call.at();
  if (!is_plain_string(title) || call.take() != ",") throw Error("its title is computed");
  const Insertions insertions(key, title.starts_with('"') ? '"' : '\'');
  if (call.enter('{')) {
    add_to_details(source, call, insertions);
  } else if (body_is_next(call)) {
    source.insert(after_title, insertions.details);
  } else {
    throw Error("its details are computed");
  }
  return source;
}

std::string without_playwright_tag(const std::string& source, const std::string& key) {
  const std::string comment = quarantine_comment(key);
  const bool made_a_list = source.find(comment) != source.rfind(comment);
  for (const auto erase : {erase_exactly, erase_reformatted}) {
    for (const char quote : {'\'', '"'}) {
      const Insertions added(key, quote);
      std::string rest = source;
      const bool erased = made_a_list ? erase(rest, added.list_start) && erase(rest, added.list_end)
                                      : erase(rest, added.details) || erase(rest, added.property) ||
                                            erase(rest, added.item);
      if (erased) return rest;
    }
  }
  throw Error("its tag was rewritten; remove it and its comment by hand");
}

}  // namespace assay::flaky
