#include "tests/fuzz/targets.h"

#include <utf8proc.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

#include "support/io/environment.h"
#include "support/io/temporary_folder.h"

namespace assay::fuzz {
namespace {

constexpr std::size_t most_files = 10;
constexpr std::size_t long_file_bytes = 300'000;

// At most one folder deep, and never above the scratch folder.
bool is_safe_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzDP0123456789_./";
  return !name.empty() && name.size() < 40 && name.find_first_not_of(allowed) == name.npos &&
         name.front() != '/' && name.front() != '.' && name.back() != '/' &&
         name.find("/.") == name.npos && std::ranges::count(name, '/') <= 1;
}

const Path& empty_scratch_folder() {
  static const TemporaryFolder folder;
  for (const Path& entry : std::filesystem::directory_iterator(folder.path())) {
    std::filesystem::remove_all(entry);
  }
  return folder.path();
}

std::vector<InputFile> split_files(std::string_view input, const std::string& first_name) {
  std::vector<InputFile> files{{first_name}};
  while (!input.empty()) {
    const std::string_view line = input.substr(0, std::min(input.find('\n'), input.size() - 1) + 1);
    input.remove_prefix(line.size());
    const std::string_view name = line.starts_with("-- ") ? line.substr(3, line.size() - 4) : "";
    if (!is_safe_name(name) || files.size() == most_files) {
      files.back().content += line;
    } else if (files.size() == 1 && files.front().content.empty()) {
      files.front().path = name;
    } else {
      files.push_back({name});
    }
  }
  return files;
}

// The first line stands once, since it may be a header.
void lengthen(std::string& content) {
  const std::string rest = content.substr(content.find('\n') + 1);
  while (rest.size() > 20 && content.size() < long_file_bytes) content += rest;
}

}  // namespace

bool run_target(std::string_view name, std::string_view input) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"corpus", corpus},
      {"encoder", encoder},
      {"excerpt", excerpt},
#ifdef ASSAY_FLAKY
      {"junit", junit},
#endif
      {"model_file", model_file},
      {"predictions", predictions},
      {"replies", replies},
      {"safetensors", safetensors},
      {"spec", spec},
      {"tokeniser", tokeniser},
      {"workbook", workbook}};
  require(targets.contains(name));
  try {
    targets.at(name)(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void require(bool holds, std::source_location where) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: a property does not hold\n", where.file_name(), where.line());
  std::abort();
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    std::int32_t character = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()),
                                       std::ssize(text), &character);
    if (size <= 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

InputFile write_file(std::string content, const std::string& name) {
  InputFile file{empty_scratch_folder() / name, std::move(content)};
  std::ofstream(file.path, std::ios::binary) << file.content;
  return file;
}

std::vector<InputFile> write_files(std::string_view input, const std::string& first_name) {
  const Path& folder = empty_scratch_folder();
  std::vector<InputFile> files = split_files(input, first_name);
  for (InputFile& file : files) {
    if (file.path.string().starts_with("long")) lengthen(file.content);
    file.path = folder / file.path;
    make_folders(file.path.parent_path());
    if (std::filesystem::exists(file.path)) throw Error("two files have one name");
    std::ofstream(file.path, std::ios::binary) << file.content;
  }
  return files;
}

}  // namespace assay::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const std::string target = assay::environment("ASSAY_FUZZ_TARGET").value_or("");
  assay::fuzz::run_target(target, {bytes, size});
  return 0;
}
