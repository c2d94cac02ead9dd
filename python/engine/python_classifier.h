#pragma once

#include <map>
#include <string>

#include "classifiers/registry.h"
#include "python/engine/caller.h"

namespace assay::python {

// The kind `python:NAME`, of the call's own models, each a `Model` of _models.py. They and the
// caller must outlive its classifiers.
Kind python_kind(const std::map<std::string, nb::handle>& models, Caller& caller);

}  // namespace assay::python
