#include "support/text/name_table.h"

#include <array>
#include <bit>
#include <cstring>

#include "support/hash.h"
#include "support/text/text.h"

namespace assay {

std::uint32_t NameTable::hash_of(std::string_view name) {
  if (name.size() > 16) return std::hash<std::string_view>{}(name);
  std::array<std::uint64_t, 2> ends{};
  if (name.size() < 8) {
    for (const unsigned char c : name) ends[0] = (ends[0] << 8) | c;
  } else {
    std::memcpy(&ends[0], &name[0], 8);
    std::memcpy(&ends[1], &name[name.size() - 8], 8);
  }
  return mix(ends[0] * 0x9E3779B97F4A7C15 + ends[1] + name.size());
}

inline std::size_t NameTable::slot_of(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.number == vacant || (slot.hash == hash && is_same_text((*this)[slot.number], name)))
      return at;
  }
}

void NameTable::grow(std::size_t slots) {
  std::vector<Slot> wider(slots);
  const std::size_t mask = wider.size() - 1;
  for (const Slot slot : slots_) {
    if (slot.number == vacant) continue;
    std::size_t at = slot.hash & mask;
    while (wider[at].number != vacant) at = (at + 1) & mask;
    wider[at] = slot;
  }
  slots_ = std::move(wider);
}

void NameTable::reserve(std::size_t names) {
  starts_.reserve(names + 1);
  if (3 * names / 2 > slots_.size()) grow(std::bit_ceil(3 * names / 2));
}

std::uint32_t NameTable::add(std::string_view name, std::uint32_t hash) {
  if (3 * size() >= 2 * slots_.size()) grow(2 * slots_.size());
  Slot& slot = slots_[slot_of(name, hash)];
  if (slot.number == vacant) {
    slot = {hash, static_cast<std::uint32_t>(size())};
    bytes_ += name;
    starts_.push_back(bytes_.size());
  }
  return slot.number;
}

std::optional<std::uint32_t> NameTable::find(std::string_view name) const {
  const Slot slot = slots_[slot_of(name, hash_of(name))];
  if (slot.number == vacant) return std::nullopt;
  return slot.number;
}

}  // namespace assay
