#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace assay {

// `size` default items, on huge pages where the system grants them: faulting in megabytes a small
// page at a time takes longer than filling them.
template <typename Item>
std::vector<Item> large_vector(std::size_t size) {
  std::vector<Item> items;
  items.reserve(size);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  void* start = items.data();
  std::size_t bytes = size * sizeof(Item);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    ::madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  items.resize(size);
  return items;
}

}  // namespace assay
