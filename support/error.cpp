#include "support/error.h"

#include <utility>

namespace assay {

std::string to_string(const Place& place) {
  return place.line == 0 ? place.file : place.file + ":" + std::to_string(place.line);
}

Error::Error(const std::string& message, std::vector<std::string> hints)
    : std::runtime_error(message), hints_(std::move(hints)) {
  std::erase(hints_, "");
}

Error::Error(const Place& place, const std::string& message, std::vector<std::string> hints)
    : Error(place.file.empty() ? message : to_string(place) + ": " + message, std::move(hints)) {}

}  // namespace assay
