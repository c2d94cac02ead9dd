#include "corpus/formats/arrow_records.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "support/io/whole_file.h"
#include "support/text/text.h"

namespace assay {
namespace {

const ArrowModule& arrow_module() {
  static const ArrowModule* const module = [] {
    void* const library = ::dlopen(arrow_module_file, RTLD_LAZY | RTLD_LOCAL);
    void* const found = library == nullptr ? nullptr : ::dlsym(library, arrow_module_symbol);
    if (found == nullptr) {
      throw Error(fmt::format("Parquet and Arrow need a part of assay that cannot be loaded: {}",
                              ::dlerror()),
                  {"install assay whole, or build it with ASSAY_ARROW=ON and a network",
                   "or use CSV or JSON Lines"});
    }
    return static_cast<const ArrowModule*>(found);
  }();
  return *module;
}

auto with_faults_named(const std::string& file, const Limits& limits, const auto& act) {
  try {
    return act();
  } catch (const ArrowFault& fault) {
    if (fault.is_too_large) {
      throw Error(Place{file},
                  fmt::format("it unpacks to more than {}, or than memory holds",
                              describe_size(limits.archive_bytes)),
                  {"raise the limit with --max-archive-size"});
    }
    throw Error(Place{file},
                fmt::format("the file is damaged or cut short: {}",
                            utf8_prefix(as_utf8(fault.what()), 200)),
                {"copy or download it again"});
  }
}

}  // namespace

bool is_arrow_signature(std::string_view start) {
  // A table's first name may start with PAR1 too.
  const bool is_text =
      start.find('\n') < 200 && start.find('\0') == start.npos && !start.starts_with("PAR1\x15");
  return (start.starts_with("PAR1") && !is_text) ||
         start.starts_with(std::string_view("ARROW1\0", 7)) ||
         start.starts_with("\xFF\xFF\xFF\xFF");
}

NextRows arrow_batches(std::string_view bytes, const std::string& file,
                       const RecordOptions& options) {
  const Limits& limits = options.limits;
  const std::shared_ptr<ArrowFile> table =
      with_faults_named(file, limits, [&] { return arrow_module().open(bytes, options); });
  if (table->stated_bytes() > limits.archive_bytes)
    throw archive_too_large(file, "what it unpacks to", limits);
  if (options.most_rows && table->stated_rows() > *options.most_rows)
    throw too_many_rows({file}, *options.most_rows);
  return [&file, &limits, table, unpacked = std::size_t{0}]() mutable -> SomeRows {
    ArrowBatch batch = with_faults_named(file, limits, [&] { return table->next(); });
    if (batch.rows == 0) return {};
    unpacked += batch.bytes;
    if (unpacked > limits.archive_bytes)
      throw archive_too_large(file, "what it unpacks to", limits);
    return [&file, &limits, batch = std::move(batch)](const TakeRecord& take) {
      const auto checked = [&](const Record& record) {
        std::size_t size = 0;
        for (const Field& field : record.fields) size += field.value.size();
        if (size > limits.case_bytes) throw case_too_large({file, record.line}, "the row", limits);
        take(record);
      };
      with_faults_named(file, limits,
                        [&] { batch.each_row(batch.bytes > limits.case_bytes ? checked : take); });
    };
  };
}

std::size_t stated_rows(std::string_view bytes, const std::string& file, const Limits& limits) {
  return with_faults_named(
      file, limits, [&] { return arrow_module().open(bytes, {.limits = limits})->stated_rows(); });
}

MemoryTable arrow_table(void* stream, const std::string& name) {
  const auto named = [name](const auto& act) {
    try {
      return act();
    } catch (const ArrowFault& fault) {
      throw Error(Place{name}, "the table cannot be read: " + as_utf8(fault.what()));
    }
  };
  const OpenArrow open = named([&] { return arrow_module().import_stream(stream); });
  const auto batches = [=](const RecordOptions& options) -> NextRows {
    return [=, table = std::shared_ptr(open(options))]() -> SomeRows {
      const ArrowBatch batch = named([&] { return table->next(); });
      if (batch.rows == 0) return {};
      return [=](const TakeRecord& take) { named([&] { batch.each_row(take); }); };
    };
  };
  return {name, named([&] { return open({})->stated_rows(); }), batches};
}

std::string parquet_bytes(const TextTable& table) {
  try {
    return arrow_module().to_parquet(table);
  } catch (const ArrowFault& fault) {
    throw Error(fmt::format("cannot write Parquet: {}", fault.what()));
  }
}

}  // namespace assay
