#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace assay {

// Values to bytes and back. Numbers are little-endian, and a string or a list follows its length.
// A struct takes part through one function for both directions, found by its argument's namespace:
//
//   void fields(auto& archive, Either<Point> auto& point) { archive(point.x, point.y); }

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8);

template <typename Given, typename Type>
concept Either = std::same_as<std::remove_const_t<Given>, Type>;

template <typename Type>
concept PlainNumber = std::is_arithmetic_v<Type> || std::is_enum_v<Type>;

class ArchiveWriter {
 public:
  std::string bytes;

  void operator()(const auto&... values) { (put(values), ...); }

 private:
  template <typename Type>
  void put(const Type& value) {
    if constexpr (PlainNumber<Type>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      fields(*this, value);
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <typename Type>
  void put(const std::vector<Type>& values) {
    put(values.size());
    for (const Type& value : values) put(value);
  }
  template <typename Type>
  void put(const std::optional<Type>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
};

// Once the bytes have run out, all that is read is zero or empty.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (get(values), ...); }

  bool ran_out() const { return ran_out_; }
  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    ran_out_ = ran_out_ || size > rest_.size();
    if (ran_out_) return {};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename Type>
  Type next() {
    Type value{};
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  template <typename Type>
  void get(Type& value) {
    if constexpr (PlainNumber<Type>) {
      value = next<Type>();
    } else {
      fields(*this, value);
    }
  }
  void get(bool& value) { value = next<std::uint8_t>() != 0; }
  void get(std::string& text) { text = take(next<std::size_t>()); }
  template <typename Type>
  void get(std::vector<Type>& values) {
    const auto count = next<std::size_t>();
    values.clear();
    // No more is set aside than the bytes could fill, whatever the count claims.
    if (count <= rest_.size() / sizeof(Type)) values.reserve(count);
    while (values.size() < count && !ran_out_) get(values.emplace_back());
  }
  template <typename Type>
  void get(std::optional<Type>& value) {
    value.reset();
    if (next<std::uint8_t>() != 0) get(value.emplace());
  }

  std::string_view rest_;
  bool ran_out_ = false;
};

}  // namespace assay
