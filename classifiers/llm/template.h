#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/task.h"
#include "support/error.h"

namespace assay {

// Text with {{placeholders}}. Braces around anything but a name, as in JSON, are plain text.
class Template {
 public:
  struct Placeholder {
    std::string name;
    Place place;
    std::size_t start = 0;
    std::size_t end = 0;
  };

  explicit Template(const TaskFile& file);

  const std::string& origin() const { return origin_; }
  const std::string& source() const { return source_; }
  const std::vector<Placeholder>& placeholders() const { return placeholders_; }
  bool has(std::string_view name) const;

  // In one pass: a value is never searched for placeholders. `value_of` is also told how many
  // bytes come before the value.
  std::string fill(
      const std::function<std::string(const std::string& name, std::size_t at)>& value_of) const;

 private:
  std::string origin_;
  std::string source_;
  std::vector<Placeholder> placeholders_;
};

}  // namespace assay
