#pragma once

#include <cstdint>

namespace assay {

// Boyer and Moore's vote: if one choice has more than half of the votes, it is the leader.
struct MajorityVote {
  std::uint32_t leader = 0;
  std::uint32_t lead = 0;

  void add(std::uint32_t choice) {
    if (lead == 0) leader = choice;
    lead = choice == leader ? lead + 1 : lead - 1;
  }
};

}  // namespace assay
