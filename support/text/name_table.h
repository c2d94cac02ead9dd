#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Numbers names from 0 in the order first seen, in a few bytes more than the names themselves.
class NameTable {
 public:
  std::uint32_t add(std::string_view name) { return add(name, hash_of(name)); }

  // For many names: the hashes can be made on another thread, and their slots fetched ahead.
  static std::uint32_t hash_of(std::string_view name);
  std::uint32_t add(std::string_view name, std::uint32_t hash);
  void prefetch(std::uint32_t hash) const {
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }
  void reserve(std::size_t names);

  std::optional<std::uint32_t> find(std::string_view name) const;

  // Valid until the next `add`.
  std::string_view operator[](std::uint32_t number) const {
    return {bytes_.data() + starts_[number], starts_[number + 1] - starts_[number]};
  }
  std::size_t size() const { return starts_.size() - 1; }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = vacant;
  };

  std::size_t slot_of(std::string_view name, std::uint32_t hash) const;
  void grow(std::size_t slots);

  std::string bytes_;
  std::vector<std::size_t> starts_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace assay
