#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/io/mapped_file.h"

namespace assay {

using Shape = std::vector<std::size_t>;

// Numbers in a mapped file, row after row. Valid while their SafetensorsFile is.
class Tensor {
 public:
  enum class Type { float32, float16, bfloat16 };

  Tensor() = default;
  Tensor(Type type, std::string_view bytes) : type_(type), bytes_(bytes) {}

  // Reads row `row`, where rows are as long as `out`.
  void read_row(std::size_t row, std::span<float> out) const;

 private:
  Type type_ = Type::float32;
  std::string_view bytes_;
};

// The size of a JSON header, the header, then the bytes of the tensors that it lists.
class SafetensorsFile {
 public:
  explicit SafetensorsFile(const Path& path);

  bool contains(const std::string& name) const { return entries_.contains(name); }

  // An Error if it is absent, of another shape, or not of floating-point numbers.
  Tensor tensor(const std::string& name, const Shape& shape) const;

  void release_pages() const { file_.release_pages(); }

  // "PATH is damaged: FAULT", with the mend.
  Error damaged(const std::string& fault) const;

 private:
  struct Entry {
    std::string type;
    Shape shape;
    std::string_view bytes;
  };

  std::string_view header() const;

  Path path_;
  MappedFile file_;
  std::map<std::string, Entry> entries_;
};

}  // namespace assay
