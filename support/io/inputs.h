#pragma once

#include <string_view>

#include "support/io/descriptor.h"
#include "support/io/files.h"

namespace assay {

// The files that this process has read, by device and inode. A command's inputs are named by flags,
// SPECs, tasks, corpora, globs and redirections, so only the places that open files know them all.
void note_input(const Descriptor& file);

// Lets the command update this input in place.
void forget_input(const Path& file);
void forget_inputs();

// Refuses a file that has been read, or written by `write_output`, and the files of a stored run.
void refuse_to_replace_input(const Path& output);

// Writes a file that a flag names, after that check.
void write_output(const Path& output, std::string_view bytes);

}  // namespace assay
