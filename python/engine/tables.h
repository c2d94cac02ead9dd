#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "corpus/formats/memory_table.h"

namespace assay::python {

// Each of `columns` is a name, its cells, and for a matrix of 0 and 1 the names of its labels. The
// cells are an array of numbers, NumPy's texts as rows of code points, or a tuple, of which `spell`
// gives JSON for anything but a text, a number or None. The table keeps them, and copies none.
MemoryTable table_of_columns(const std::string& name, std::size_t rows,
                             const nanobind::list& columns, nanobind::handle spell,
                             bool keeps_empty_rows);

}  // namespace assay::python
