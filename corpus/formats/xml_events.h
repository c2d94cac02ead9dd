#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/io/byte_source.h"

namespace assay {

// An opening tag. Names are without their prefixes.
struct XmlTag {
  std::string_view name;
  const char** attributes;

  // Empty if there is none.
  std::string_view operator[](std::string_view attribute) const;
};

struct XmlHandlers {
  std::function<void(const XmlTag& tag)> open;

  // With the text since the last tag.
  std::function<void(std::string_view name, std::string_view text)> close;
};

// Streams a part of a workbook, in memory that does not grow with it. Errors name `origin`.
void read_xml(ByteSource& xml, const std::string& origin, const Limits& limits,
              const XmlHandlers& handlers);

}  // namespace assay
