#pragma once

#include <nanobind/nanobind.h>

namespace assay::python {

// evaluate, score, compare and gate, with the program's own flags as their options.
void bind_calls(nanobind::module_& module);

}  // namespace assay::python
