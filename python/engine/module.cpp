#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "cli/arguments/console.h"
#include "cli/command_line.h"
#include "corpus/formats/arrow_records.h"
#include "corpus/formats/columns.h"
#include "corpus/tools/prepare.h"
#include "python/engine/calls.h"
#include "python/engine/results.h"
#include "python/engine/tables.h"
#include "support/version.h"

namespace assay::python {
namespace {

namespace nb = nanobind;

void raise_in_python(const Error& error) {
  std::vector<std::string> hints;
  for (const std::string& hint : error.hints()) hints.push_back(printable(hint));
  const nb::object type = nb::module_::import_("assay._errors").attr("Error");
  PyErr_SetObject(type.ptr(), type(printable(error.what()), hints).ptr());
}

void translate(const std::exception_ptr& fault, void* /*payload*/) {
  try {
    std::rethrow_exception(fault);
  } catch (const Error& error) {
    raise_in_python(error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise_in_python(file_error(error.path1(), "use it", error.code().value()));
  }
}

CorpusTables corpus_of_tables(std::string name,
                              const std::vector<std::pair<std::string, MemoryTable>>& parts) {
  CorpusTables corpus{std::move(name)};
  for (const auto& [split, table] : parts)
    corpus.parts.emplace_back(split_named(split).value_or(Split::none), table);
  return corpus;
}

MemoryTable table_of_stream(const std::string& name, const nb::capsule& stream) {
  return arrow_table(stream.data("arrow_array_stream"), name);
}

int run_program(const std::vector<nb::bytes>& words) {
  std::vector<const char*> arguments;
  arguments.reserve(words.size());
  for (const nb::bytes& word : words) arguments.push_back(word.c_str());
  return run_command_line(static_cast<int>(arguments.size()), arguments.data(),
                          built_in_classifiers());
}

}  // namespace
}  // namespace assay::python

// _engine.pyi gives the types.
NB_MODULE(_engine, module) {
  using namespace assay;
  using namespace assay::python;
  nanobind::set_leak_warnings(false);  // A notebook's kernel ends with its variables alive.
  nanobind::register_exception_translator(translate);
  module.attr("version") = std::string(version());
  module.attr("default_corpus") = default_corpus;
  const nanobind::class_<MemoryTable> table(module, "Table");
  const nanobind::class_<CorpusTables> corpus(module, "Corpus");
  nanobind::class_<cli::Console>(module, "Terminal")
      .def(nanobind::init<>())
      .def("progress", [](cli::Console& console, const std::string& work, std::size_t done,
                          std::size_t total) { console.progress(work, done, total); });
  module.def("table_of_columns", table_of_columns);
  module.def("table_of_stream", table_of_stream);
  module.def("corpus_of_tables", corpus_of_tables);
  module.def("names_a_split",
             [](const std::string& word) { return split_named(word).has_value(); });
  module.def("printable", [](const std::string& text) { return printable(text); });
  module.def("run_program", run_program);
  bind_results(module);
  bind_calls(module);
}
