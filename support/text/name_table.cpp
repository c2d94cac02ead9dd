#include "support/text/name_table.h"

#include <bit>

namespace assay {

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

std::uint32_t NameTable::add_new(std::string_view name, std::uint32_t hash) {
  if (3 * size() >= 2 * slots_.size()) grow(2 * slots_.size());
  slots_[slot_of(name, hash)] = {hash, static_cast<std::uint32_t>(size())};
  bytes_ += name;
  starts_.push_back(bytes_.size());
  return size() - 1;
}

}  // namespace assay
