#include "corpus/logs/log_names.h"

#include "support/text/text.h"

namespace assay {

bool is_log_column(std::string_view name) {
  name = trim(name);
  if (!name.starts_with('l') && !name.starts_with('L')) return false;
  std::string letters = ascii_lower(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters == "log" || letters == "logs" || letters == "logfile" || letters == "logpath";
}

bool is_log_file(const Path& file) {
  return (ascii_lower(file.filename().string()) + ".").find(".log.") != std::string::npos;
}

}  // namespace assay
