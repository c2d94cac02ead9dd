#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include "corpus/formats/read_corpus.h"
#include "corpus/formats/records.h"

namespace assay {
namespace {

enum class Form { json_lines, csv };

std::string make_rows(Form form, std::int64_t count) {
  std::string content = form == Form::csv ? "text,label,predicted,confidence\n" : "";
  for (std::int64_t row = 0; row < count; ++row) {
    content +=
        fmt::format(fmt::runtime(form == Form::csv
                                     ? R"("My card, number {}, has still not arrived",c{},c{},0.{})"
                                     : R"({{"text":"My card, number {}, has still not arrived",)"
                                       R"("label":"c{}","predicted":"c{}","confidence":0.{}}})"),
                    row, row % 77, row % 70, row % 997);
    content += '\n';
  }
  return content;
}

void stream_rows(benchmark::State& state, Form form) {
  const std::string content = make_rows(form, state.range(0));
  for ([[maybe_unused]] auto round : state) {
    read_records(memory_bytes(content), "rows", {},
                 [](const Record& record) { benchmark::DoNotOptimize(record.fields.data()); });
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(content));
}

void read_cases(benchmark::State& state, Form form) {
  const Path path =
      std::filesystem::temp_directory_path() / fmt::format("assay-reading-{}", ::getpid());
  write_atomically(path, make_rows(form, state.range(0)));
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(read_corpus(path, {}));
  std::filesystem::remove(path);
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void tenfold(benchmark::internal::Benchmark* bench) {
  bench->Arg(100'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(stream_rows, json_lines, Form::json_lines)->Apply(tenfold);
BENCHMARK_CAPTURE(stream_rows, csv, Form::csv)->Apply(tenfold);
BENCHMARK_CAPTURE(read_cases, json_lines, Form::json_lines)->Apply(tenfold);
BENCHMARK_CAPTURE(read_cases, csv, Form::csv)->Apply(tenfold);

}  // namespace
}  // namespace assay
