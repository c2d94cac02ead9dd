#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/hash.h"
#include "support/text/text.h"

namespace assay {

// Numbers names from 0 in the order first seen, in a few bytes more than the names themselves.
class NameTable {
 public:
  std::uint32_t add(std::string_view name) { return add(name, hash_of(name)); }

  // For many names: the hashes can be made on another thread, and their slots fetched ahead.
  static std::uint32_t hash_of(std::string_view name) {
    if (name.size() > 16) return std::hash<std::string_view>{}(name);
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    if (name.size() < 8) {
      for (const unsigned char c : name) first = (first << 8) | c;
    } else {
      std::memcpy(&first, &name[0], 8);
      std::memcpy(&last, &name[name.size() - 8], 8);
    }
    return mix(first * 0x9E3779B97F4A7C15 + last + name.size());
  }
  std::uint32_t add(std::string_view name, std::uint32_t hash) {
    const std::uint32_t number = slots_[slot_of(name, hash)].number;
    return number == vacant ? add_new(name, hash) : number;
  }
  void prefetch(std::uint32_t hash) const {
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }
  void reserve(std::size_t names);

  std::optional<std::uint32_t> find(std::string_view name) const {
    const std::uint32_t number = slots_[slot_of(name, hash_of(name))].number;
    return number == vacant ? std::nullopt : std::optional(number);
  }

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

  std::size_t slot_of(std::string_view name, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
      const Slot slot = slots_[at];
      if (slot.number == vacant || (slot.hash == hash && is_same_text((*this)[slot.number], name)))
        return at;
    }
  }
  std::uint32_t add_new(std::string_view name, std::uint32_t hash);
  void grow(std::size_t slots);

  std::string bytes_;
  std::vector<std::size_t> starts_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace assay
