#include <algorithm>
#include <array>

#include "flaky/quarantine/source_lines.h"
#include "flaky/quarantine/tags.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

constexpr auto nowhere = std::string::npos;

// The ways to register the marker, the longest first. A newline stands for the file's own.
enum Registration : std::uint8_t {
  ini_section,
  toml_table,
  ini_key,
  toml_key,
  ini_item,
  toml_item
};

std::string registration(Registration form, const std::string& ending) {
  const std::string marker = "quarantined: flaky, so run in a lane of its own (assay-quarantine)";
  const std::string ini = ending + "markers =" + ending + "    " + marker;
  const std::string toml = ending + "markers = [\"" + marker + "\"]";
  const std::string note = "  # assay-quarantine";
  const std::array forms{ending + "[pytest]" + note + ini + ending,
                         ending + "[tool.pytest.ini_options]" + note + toml + ending,
                         ini,
                         toml,
                         ending + "    " + marker,
                         "\"" + marker + "\", "};
  return forms.at(form);
}

std::string new_config() {
  return "# Made by `assay tests quarantine`, which removes it with the last marker." +
         registration(ini_section, "\n");
}

}  // namespace

std::string with_pytest_marker(std::string source, const ListedTest& test, const std::string& key) {
  const std::size_t start = start_of_line(source, test.line);
  const std::size_t code = source.find_first_not_of(" \t\f", start);
  const std::string_view rest = std::string_view(source).substr(std::min(code, source.size()));
  if (!rest.starts_with('@') && !rest.starts_with("def") && !rest.starts_with("async")) {
    throw Error("its definition does not start a line");
  }
  // One line that needs no other is one line to take out again.
  const std::string module =
      test.pytest_module.empty() ? "__import__(\"pytest\")" : test.pytest_module;
  source.insert(start, source.substr(start, code - start) + "@" + module + ".mark.quarantined  # " +
                           quarantine_comment(key) + line_ending_near(source, start));
  return source;
}

std::string without_pytest_marker(const std::string& source, const std::string& key) {
  const std::string comment = quarantine_comment(key);
  for (std::size_t at = start_of_line(source, 1); at < source.size();) {
    const std::size_t next = next_line_start(source, at);
    const std::string line = squeeze_space(std::string_view(source).substr(at, next - at));
    if (line.starts_with('@') && line.find(".mark.quarantined # " + comment) != nowhere) {
      return source.substr(0, at) + source.substr(next);
    }
    at = next;
  }
  throw Error("its marker was rewritten; remove it and its comment by hand");
}

std::string with_marker_registered(const std::optional<std::string>& config, const Path& file) {
  if (!config) return new_config();
  std::string text = *config;
  const bool toml = file.extension() == ".toml";
  const std::string ending = line_ending_near(text, 0);
  std::size_t header_end = nowhere;
  bool inside = false;
  for (std::size_t at = start_of_line(text, 1); at < text.size(); at = next_line_start(text, at)) {
    const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    std::string line = text.substr(at, end - at);
    std::erase_if(line, is_space);
    if (line.starts_with('[')) {
      const std::string section = line.substr(1, line.find(']') - 1);
      inside = section == "pytest" || section == "tool:pytest" ||
               section == "tool.pytest.ini_options" || section == "tool.pytest";
      if (inside) header_end = end;
    } else if (inside && toml && line.starts_with("markers=[")) {
      return text.insert(text.find('[', at) + 1, registration(toml_item, ending));
    } else if (inside && !toml && (line.starts_with("markers=") || line.starts_with("markers:"))) {
      return text.insert(end, registration(ini_item, ending));
    }
  }
  if (header_end == nowhere) return text + registration(toml ? toml_table : ini_section, ending);
  return text.insert(header_end, registration(toml ? toml_key : ini_key, ending));
}

std::optional<std::string> without_marker_registered(std::string config) {
  std::string plain = config;
  std::erase(plain, '\r');
  if (plain == new_config()) return std::nullopt;
  for (const Registration form :
       {ini_section, toml_table, ini_key, toml_key, ini_item, toml_item}) {
    for (const std::string ending : {"\r\n", "\n"}) {
      const std::string added = registration(form, ending);
      const std::size_t at = config.find(added);
      if (at == nowhere) continue;
      // A section or a key that has gained other lines has become the user's.
      const std::string rest = config.substr(at + added.size());
      const bool adopted = (form == ini_section || form == toml_table)
                               ? !trim(rest).empty() && !trim(rest).starts_with('[')
                               : form == ini_key && (rest.starts_with(ending + " ") ||
                                                     rest.starts_with(ending + "\t"));
      if (!adopted) return config.erase(at, added.size());
    }
  }
  return config;
}

}  // namespace assay::flaky
