#pragma once

#include <string>
#include <string_view>

#include "support/io/files.h"

namespace assay {

// A writer holds the lock on its unfinished file or folder, and a kill frees that lock. So what a
// kill left behind can be told from the work of a process that still runs.

// A name that starts with `prefix`, and that no other process has, on any machine.
std::string unique_name(std::string_view prefix);

// Removes each file or folder whose name starts with `prefix`, unless it is locked.
void remove_leftovers(const Path& folder, std::string_view prefix);

// Locks what was just made. False if `remove_leftovers` came first: make another.
bool claim_unfinished(const Descriptor& made, const Path& path);

}  // namespace assay
