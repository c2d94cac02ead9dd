#include "cli/arguments/command.h"

#include <map>

#include "support/text/text.h"

namespace assay::cli {

std::string commands_in_group(const std::string& group, const std::vector<Command>& commands) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name.starts_with(group + " "))
      names.push_back(command.name.substr(group.size() + 1));
  }
  return join(names, ", ");
}

std::string group_summary(const std::string& group, const std::vector<Command>& commands) {
  static const std::map<std::string, std::string> subjects{{"corpus", "Labelled cases"},
                                                           {"ci", "Flaky GitHub Actions jobs"},
                                                           {"tests", "Flaky tests in JUnit XML"},
                                                           {"cache", "Stored replies and models"}};
  return subjects.at(group) + ": " + commands_in_group(group, commands);
}

}  // namespace assay::cli
