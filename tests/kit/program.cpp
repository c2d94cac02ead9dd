#include "tests/kit/program.h"

#include <fmt/core.h>

#include <array>
#include <thread>

#include "support/text/text.h"

namespace assay {

using namespace std::chrono_literals;

Program::Program() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string setting = *entry;
    for (const char* prefix :
         {"ASSAY_", "OLLAMA_", "ANTHROPIC_", "OPENAI_", "GITHUB_", "GH_", "HF_"}) {
      if (setting.starts_with(prefix))
        isolation_.push_back(setting.substr(0, setting.find('=') + 1));
    }
  }
  isolation_.push_back("ASSAY_CACHE_DIR=" + (path() / "cache").string());
  isolation_.emplace_back("HF_HUB_OFFLINE=1");
  isolation_.emplace_back("no_proxy=127.0.0.1");
}

std::unique_ptr<Subprocess> Program::start(const Arguments& arguments) const {
  // Through `env`, so that a later setting of a variable wins over an earlier one.
  Arguments command{"/bin/sh", "-c", R"(exec env "$@" 2>.stderr)", "sh"};
  command.insert(command.end(), isolation_.begin(), isolation_.end());
  command.insert(command.end(), environment.begin(), environment.end());
  command.insert(command.end(), wrapper.begin(), wrapper.end());
  command.emplace_back(ASSAY_PROGRAM);
  command.insert(command.end(), arguments.begin(), arguments.end());
  return std::make_unique<Subprocess>(SubprocessOptions{.arguments = command, .folder = path()});
}

Finished Program::run(const Arguments& arguments, const std::string& input) const {
  const std::unique_ptr<Subprocess> program = start(arguments);
  program->send(input);
  program->end_input();
  Finished finished;
  while (const std::optional<std::string> bytes = program->exchange(100ms)) finished.out += *bytes;
  finished.status = program->finish(60s);
  finished.err = read(".stderr");
  return finished;
}

Json Program::json(Arguments arguments, int status) const {
  arguments.emplace_back("--json");
  const Finished finished = run(arguments);
  if (finished.status != status) {
    throw std::runtime_error(fmt::format("exit status {}: {}", finished.status, finished.err));
  }
  return Json::parse(finished.out);
}

std::string Program::write_rows(const std::string& name, const Rows& rows) const {
  std::string lines;
  for (const Json& row : rows) lines += dump_json(row) + "\n";
  write(name, lines);
  return name;
}

Rows Program::read_rows(const Path& name) const {
  const std::string lines = read(name);
  Rows rows;
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) rows.push_back(Json::parse(line));
  }
  return rows;
}

Rows Program::predictions_of(const Json& run) const {
  return read_rows(Path(run.at("path").get<std::string>()) / "predictions.jsonl");
}

Rows tickets(int count) {
  constexpr std::array labels{"billing", "delivery", "refund"};
  Rows rows;
  for (int at = 0; at < count; ++at) {
    rows.push_back({{"id", fmt::format("t{}", at)},
                    {"text", fmt::format("About ticket-{0}\nthe parcel number {0} never came", at)},
                    {"label", labels.at(at % labels.size())}});
  }
  return rows;
}

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

}  // namespace assay
