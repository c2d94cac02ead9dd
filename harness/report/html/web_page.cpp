#include "harness/report/html/web_page.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>
#include <map>
#include <set>
#include <utility>

#include "support/io/files.h"
#include "support/json/json.h"
#include "support/text/display.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::string_view web_file(const std::string& name, EmbeddedFiles own = {}) {
  const std::optional<std::string_view> found = find_embedded(own, "web/" + name);
  return found ? *found : find_embedded(harness_data(), "web/" + name).value();
}

// A key may stand in a comment, which goes with it, so that the form is valid as it is.
constexpr std::array<std::pair<std::string_view, std::string_view>, 2> comment_marks{
    {{"/*", "*/"}, {"<!--", "-->"}}};

// Replaces each {{key}} in one pass, so that a value which holds such a mark stays as it is.
std::string filled(std::string_view form,
                   const std::map<std::string_view, std::string_view>& values) {
  std::string text;
  for (std::size_t open = 0; (open = form.find("{{")) != std::string_view::npos;) {
    const std::size_t close = form.find("}}", open);
    std::string_view before = form.substr(0, open);
    const std::string_view key = trim(form.substr(open + 2, close - open - 2));
    form.remove_prefix(close + 2);
    for (const auto& [start, end] : comment_marks) {
      if (!before.ends_with(start)) continue;
      before.remove_suffix(start.size());
      form.remove_prefix(end.size());
    }
    text.append(before).append(values.at(key));
  }
  return text.append(form);
}

std::string replaced(std::string_view text, std::string_view characters, const auto& spelling) {
  std::string safe;
  safe.reserve(text.size());
  for (std::size_t at = 0; (at = text.find_first_of(characters)) != std::string_view::npos;) {
    safe.append(text.substr(0, at)).append(spelling(text[at]));
    text.remove_prefix(at + 1);
  }
  return safe.append(text);
}

// A page opened from disk cannot import files, so modules are joined into one script. They may use
// `import { names } from "path";` and `export function|const|class`, each at the start of a line.
class Bundle {
 public:
  explicit Bundle(EmbeddedFiles own) : own_(own) {}

  void add(const std::string& name) {
    if (!added_.insert(name).second) return;
    std::string body;
    std::vector<std::string> exports;
    std::string import;
    for (std::string_view line : split(web_file(name, own_), '\n')) {
      if (line.starts_with("import ") || !import.empty()) {
        import += line;
        if (line.ends_with(";")) body += binding_for(std::exchange(import, {}), name);
        continue;
      }
      if (line.starts_with("export ")) {
        line.remove_prefix(line.find(' ') + 1);
        const std::string_view declared = line.substr(line.find(' ') + 1);
        exports.emplace_back(declared.substr(0, declared.find_first_of(" (")));
      }
      body.append(line) += '\n';
    }
    text_ += fmt::format("modules[\"{}\"] = (() => {{\n{}return {{ {} }};\n}})();\n", name, body,
                         join(exports, ", "));
  }

  const std::string& text() const { return text_; }

 private:
  std::string binding_for(const std::string& import, const std::string& importer) {
    const std::size_t open = import.find('{');
    const Path relative(split(import, '"').at(1));
    const Path file = (Path(importer).parent_path() / relative).lexically_normal();
    const std::string name = file.parent_path().filename() / file.filename();
    add(name);
    return fmt::format("const {} = modules[\"{}\"];\n",
                       import.substr(open, import.find('}') + 1 - open), name);
  }

  EmbeddedFiles own_;
  std::set<std::string> added_;
  std::string text_ = "const modules = {};\n";
};

std::string without_keys(const std::string& text) {
  if (!holds_key(text)) return text;
  Json json = Json::parse(text);
  redact_keys_in(json);
  return dump_json(json);
}

std::string styles_in(EmbeddedFiles files, const std::string& folder) {
  std::string styles;
  for (const EmbeddedFile& file : files) {
    if (file.path.starts_with("web/" + folder + "/") && file.path.ends_with(".css")) {
      styles += file.content;
    }
  }
  return styles;
}

}  // namespace

std::string page_html(const WebPage& page) {
  Bundle scripts(page.files);
  scripts.add(page.folder + "/main.js");
  std::string blocks;
  for (const DataBlock& block : page.blocks) {
    // In JSON this character occurs only in strings, and without it nothing can end the block.
    const std::string json =
        replaced(without_keys(block.json), "<", [](char) { return "\\u003c"; });
    blocks += filled(web_file("block.html.in"), {{"name", block.name}, {"json", json}});
  }
  const std::string title = replaced(printable(page.title), "<>&", [](char c) {
    return fmt::format("&#{};", static_cast<int>(c));
  });
  const std::string styles =
      styles_in(harness_data(), "parts") + styles_in(page.files, page.folder);
  return filled(
      web_file("page.html"),
      {{"title", title}, {"styles", styles}, {"blocks", blocks}, {"scripts", scripts.text()}});
}

}  // namespace assay
