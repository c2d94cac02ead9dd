#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "corpus/formats/workbook.h"
#include "tests/fuzz/targets.h"

namespace assay::fuzz {

// The XML of a sheet, its shared strings and its styles, with a line "--" between them. They are
// zipped here, since a changed zip would fail its checksums before any parser saw it.
void workbook(std::string_view input) {
  std::string zip(input.size() + 4096, '\0');
  std::size_t size = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(writer.get());
  archive_write_zip_set_compression_store(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  archive_write_open_memory(writer.get(), zip.data(), zip.size(), &size);
  const auto add = [&](const char* name, std::string_view xml) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), name);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(xml));
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), xml.data(), xml.size());
  };
  add("xl/workbook.xml", R"(<workbook><sheet name="a" id="1"/></workbook>)");
  add("xl/_rels/workbook.xml.rels", R"(<Relationship Id="1" Target="sheet.xml"/>)");
  for (const char* name : {"xl/sheet.xml", "xl/sharedStrings.xml", "xl/styles.xml"}) {
    const std::string_view xml = input.substr(0, input.find("\n--\n"));
    input.remove_prefix(std::min(xml.size() + 4, input.size()));
    if (!xml.empty()) add(name, xml);
  }
  archive_write_close(writer.get());
  zip.resize(size);

  std::size_t width = 0;
  read_workbook(zip, "book.xlsx", {{"text", "label"}, small_limits}, [&](const Record& record) {
    require(width == 0 || width == record.fields.size());
    width = record.fields.size();
    for (const Field& field : record.fields)
      require(is_utf8(field.name) && is_utf8(field.value) && !std::isinf(field.number));
  });
}

}  // namespace assay::fuzz
