#include "flaky/junit/junit_text.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "corpus/logs/clean_line.h"
#include "support/io/byte_source.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr std::size_t longest_text = 16384;

// XML cannot hold ESC, so pytest, Surefire, RSpec, .NET and Go each write something in its place.
void remove_escaped_codes(std::string& text) {
  static const RE2 code(
      R"((?:\x1B|&?#x1[Bb];?|&(?:amp)?#27;|\\e|\\x1[Bb]|\\u001[Bb]|\x{FFFD}|\x{241B})\[[0-9;]*[mK])");
  if (text.find('[') != text.npos) RE2::GlobalReplace(&text, code, "");
}

bool is_in_identifier(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; }

bool may_be_token(std::string_view name) { return !name.starts_with("test") && holds_key(name); }

std::string without_middle(std::string text) {
  if (text.size() <= longest_text) return text;
  const std::size_t tail = utf8_prefix(text, text.size() - longest_text / 2).size();
  return std::string(utf8_prefix(text, longest_text / 2)) + "\n[...]\n" + text.substr(tail);
}

// Letters and digits only, so that App\CartTest, App.CartTest and app/cart_test compare equal.
std::string letters_of(std::string_view text) {
  std::string letters;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80 || std::isalnum(byte) != 0) letters += static_cast<char>(std::tolower(byte));
  }
  return letters;
}

bool says(std::string_view text, std::string_view part) {
  return letters_of(text).find(letters_of(part)) != std::string::npos;
}

std::string without_time(std::string text) {
  static const RE2 time(
      R"([-_ ]*\(?20\d\d(?:\d{10}|-\d\d-\d\d[T _]\d\d[:-]\d\d(?:[:-]\d\d)?(?:\.\d+)?Z?)\)?$)");
  if (text.find("20") != text.npos) RE2::Replace(&text, time, "");
  return text;
}

}  // namespace

std::string clean_report_text(std::string_view text) {
  std::string plain = as_utf8(text);
  remove_escaped_codes(plain);
  std::string cleaned;
  std::string scratch;
  for (const std::string_view line : split(plain, '\n')) {
    cleaned += clean_line(line, scratch);
    cleaned += '\n';
  }
  return without_middle(redact_secrets(trim(cleaned)));
}

std::string_view clean_report_name(std::string_view name, std::string& scratch) {
  unsigned odd = 0;
  // From 0xED on, a character reference may have named what is no character.
  for (const unsigned char c : name) odd |= static_cast<unsigned>(c < ' ' || c >= 0xED);
  if (odd != 0 || name.find_first_of("mK", name.find('[')) != name.npos) {
    scratch = as_utf8(name);
    remove_escaped_codes(scratch);
    std::ranges::replace_if(scratch, [](unsigned char c) { return c < ' '; }, ' ');
    name = scratch;
  }
  name = trim(name);
  // Secrets come with a test's parameters, and a bare identifier has none.
  if (std::ranges::all_of(name, is_in_identifier) && !may_be_token(name)) return name;
  return scratch = redact_name(name);
}

bool is_script_file(std::string_view path) {
  static const RE2 script(R"(.*\.[cm]?[jt]sx?)");
  return RE2::FullMatch(path, script);
}

std::string without_machine_path(std::string_view text) {
  if (text.starts_with("./")) text.remove_prefix(2);
  const bool absolute = text.starts_with('/') || text.starts_with("file://") ||
                        (text.size() > 2 && text[1] == ':' && (text[2] == '\\' || text[2] == '/'));
  if (!absolute) return std::string(text);
  static const RE2 source(
      R"(.*\.(?:[cm]?[jt]sx?|py|rb|phpt?|dll|exe|xml|dist|cs|java|kt|go|rs|c|cc|cpp|feature|bats|sh))");
  static const RE2 from_tests(R"((?i).*/((?:tests?|specs?|src|e2e)/.*))");
  if (!RE2::FullMatch(text, source)) return std::string(text);
  std::string path(text);
  std::ranges::replace(path, '\\', '/');
  std::string rest;
  // An assembly's folders name the build's configuration.
  if (!path.ends_with(".dll") && RE2::FullMatch(path, from_tests, &rest)) return rest;
  return path.substr(path.rfind('/') + 1);
}

std::string test_id_prefix(std::string_view project, std::string_view file, std::string_view suite,
                           std::string_view class_name) {
  const std::string in_class = without_time(without_machine_path(class_name));
  const std::string in_suite = without_time(std::string(suite));
  std::string prefix = project.empty() ? "" : "[" + std::string(project) + "] ";
  if (!file.empty()) {
    const std::string in_file = without_machine_path(file);
    const std::string stem = Path(in_file).stem().string();
    // Scripts have no classes, so a like title says nothing of the file.
    const std::string& mark = is_script_file(in_file) ? in_file : stem;
    if (!says(in_class, mark) && !says(in_suite, mark)) prefix += in_file + "::";
  }
  if (in_suite != in_class && !says(in_class, in_suite)) prefix += in_suite + "::";
  if (!in_class.empty()) prefix += in_class + "::";
  return prefix;
}

void append_stable_name(std::string& id, std::string_view name) {
  const bool may_be_path = name.starts_with('/') || name.find(":\\") == 1;
  if (!may_be_path && name.find('@') == name.npos && name.find(" at 0x") == name.npos) {
    id += name;
    return;
  }
  static const RE2 address(R"(([\w;]@)[0-9a-f]{6,8}([\]),]|$)|( at 0x)[0-9A-Fa-f]{6,16})");
  std::string stable = without_machine_path(name);
  RE2::GlobalReplace(&stable, address, R"(\1\3...\2)");
  id += stable;
}

}  // namespace assay::flaky
