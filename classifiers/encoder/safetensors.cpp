#include "classifiers/encoder/safetensors.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>

#include "support/json/json.h"

namespace assay {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

// BERT-large's header has 50 KiB.
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;
constexpr std::size_t size_bytes = sizeof(std::uint64_t);

float from_float16(std::uint32_t bits) {
  const std::uint32_t rest = (bits & 0x7FFF) << 13;
  const bool finite = (bits & 0x7C00) != 0x7C00;
  // The factor makes up for the exponents' different biases, and is right for subnormals too.
  const float size =
      finite ? std::bit_cast<float>(rest) * 0x1p112F : std::bit_cast<float>(rest | 0x7F800000);
  return (bits & 0x8000) != 0 ? -size : size;
}

std::optional<Shape> whole_numbers(const Json& list) {
  if (!list.is_array()) return std::nullopt;
  Shape numbers;
  for (const Json& number : list) {
    if (!number.is_number_unsigned()) return std::nullopt;
    numbers.push_back(number.get<std::size_t>());
  }
  return numbers;
}

// By division, since a damaged shape's product may overflow.
bool fills(const Shape& shape, std::size_t value_bytes, std::size_t bytes) {
  for (const std::size_t extent : shape) {
    if (extent == 0 || bytes % extent != 0) return false;
    bytes /= extent;
  }
  return bytes == value_bytes;
}

}  // namespace

void Tensor::read_row(std::size_t row, std::span<float> out) const {
  const std::size_t row_bytes = out.size() * (type_ == Type::float32 ? 4 : 2);
  if ((row + 1) * row_bytes > bytes_.size()) throw std::out_of_range("a row past a tensor's end");
  const char* from = bytes_.data() + row * row_bytes;
  if (type_ == Type::float32) {
    std::memcpy(out.data(), from, row_bytes);
    return;
  }
  for (std::size_t at = 0; at < out.size(); ++at) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, from + 2 * at, 2);
    out[at] = type_ == Type::float16 ? from_float16(bits)
                                     : std::bit_cast<float>(std::uint32_t{bits} << 16);
  }
}

SafetensorsFile::SafetensorsFile(const Path& path) : path_(path), file_(path) {
  const std::string_view text = header();
  const std::string_view data = file_.bytes().substr(size_bytes + text.size());
  const Json listed = object_in(text);
  if (!listed.is_object()) throw damaged("its header is not a JSON object");
  for (const auto& [name, entry] : listed.items()) {
    if (name == "__metadata__") continue;
    const std::optional<Shape> shape = whole_numbers(member_of(entry, "shape"));
    const std::optional<Shape> range = whole_numbers(member_of(entry, "data_offsets"));
    if (!shape || !range || range->size() != 2 || range->front() > range->back()) {
      throw damaged(fmt::format("its header gives {} no proper shape and place", name));
    }
    if (range->back() > data.size()) throw damaged(fmt::format("it ends before {} does", name));
    entries_[name] = {text_in(entry, "dtype"), *shape,
                      data.substr(range->front(), range->back() - range->front())};
  }
  // Tensors that shared bytes would let a small file fill any amount of memory.
  std::size_t claimed = 0;
  for (const auto& [name, entry] : entries_) claimed += entry.bytes.size();
  if (claimed > data.size()) throw damaged("its tensors overlap");
}

std::string_view SafetensorsFile::header() const {
  const std::string_view bytes = file_.bytes();
  if (bytes.starts_with("version https://git-lfs")) {
    throw Error({path_.string()}, "this is a Git LFS pointer, not the weights",
                {"run `git lfs pull` in the model's folder"});
  }
  if (bytes.size() < size_bytes) throw damaged("it ends before its header does");
  std::uint64_t size = 0;
  std::memcpy(&size, bytes.data(), size_bytes);
  if (size > max_header_bytes) throw damaged(fmt::format("it claims a header of {} bytes", size));
  if (size > bytes.size() - size_bytes) throw damaged("it ends before its header does");
  return bytes.substr(size_bytes, size);
}

Tensor SafetensorsFile::tensor(const std::string& name, const Shape& shape) const {
  const std::string mend = "take config.json and model.safetensors from the same model";
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw Error({path_.string()}, "there is no tensor " + name, {mend});
  const Entry& entry = found->second;
  if (entry.shape != shape) {
    throw Error({path_.string()},
                fmt::format("{} has the shape [{}], but the model needs [{}]", name,
                            fmt::join(entry.shape, ", "), fmt::join(shape, ", ")),
                {mend});
  }
  if (entry.type != "F32" && entry.type != "F16" && entry.type != "BF16") {
    throw Error({path_.string()}, fmt::format("{} holds numbers of type '{}'", name, entry.type),
                {"use weights saved as F32, F16 or BF16"});
  }
  if (!fills(shape, entry.type == "F32" ? 4 : 2, entry.bytes.size())) {
    throw damaged(fmt::format("the size of {} does not match its shape", name));
  }
  if (entry.type == "F32") return {Tensor::Type::float32, entry.bytes};
  return {entry.type == "F16" ? Tensor::Type::float16 : Tensor::Type::bfloat16, entry.bytes};
}

Error SafetensorsFile::damaged(const std::string& fault) const {
  return Error({path_.string()}, "the weights are damaged: " + fault,
               {"delete the file, and download or copy it again"});
}

}  // namespace assay
