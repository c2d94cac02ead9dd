#include "corpus/formats/workbook_parts.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "corpus/logs/zip.h"
#include "support/io/whole_file.h"
#include "support/text/text.h"

namespace assay {
namespace {

int whole_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

class PartsReader {
 public:
  PartsReader(const std::string& file, const Limits& limits) : file_(file), limits_(limits) {}

  void read(const ZipEntry& entry) {
    const std::string name = ascii_lower(entry.name);
    if (name == "xl/workbook.xml") read_sheets(*entry.bytes);
    if (name == "xl/_rels/workbook.xml.rels") read_relations(*entry.bytes);
    if (name == "xl/styles.xml") read_styles(*entry.bytes);
    if (name == "xl/sharedstrings.xml") read_strings(*entry.bytes);
  }

  WorkbookParts finish() && {
    for (WorkbookParts::Sheet& sheet : parts_.sheets) sheet.part = part_of_id_[sheet.part];
    std::erase_if(parts_.sheets, [](const auto& sheet) {
      return sheet.part.find("chartsheets/") != std::string::npos;
    });
    return std::move(parts_);
  }

 private:
  // Each entry of a list takes more memory than its XML, so their number has a limit too.
  void check_count(std::size_t count, std::size_t most) const {
    if (count >= most)
      throw Error(Place{file_}, "the workbook has too many sheets, styles or texts",
                  {"keep only the sheet of cases, or raise --max-cases"});
  }

  void read_sheets(ByteSource& xml) {
    read_xml(xml, file_, limits_, {[&](const XmlTag& tag) {
               if (tag.name == "workbookPr")
                 parts_.days_count_from_1904 = parse_flag(tag["date1904"]).value_or(false);
               if (tag.name == "calcPr")
                 parts_.awaits_calculation = parse_flag(tag["fullCalcOnLoad"]).value_or(false);
               if (tag.name != "sheet") return;
               check_count(parts_.sheets.size(), most_styles);
               parts_.sheets.push_back({std::string(tag["name"]), std::string(tag["id"]),
                                        tag["state"].ends_with("idden")});
             }});
  }

  void read_relations(ByteSource& xml) {
    read_xml(xml, file_, limits_, {[&](const XmlTag& tag) {
               check_count(part_of_id_.size(), most_styles);
               const Path part = (Path("/xl") / tag["Target"]).lexically_normal();
               part_of_id_[std::string(tag["Id"])] = part.relative_path().string();
             }});
  }

  void read_styles(ByteSource& xml) {
    std::map<int, std::string> codes;
    bool of_cells = false;
    const auto open = [&](const XmlTag& tag) {
      check_count(codes.size() + parts_.formats.size(), most_styles);
      const int id = whole_number(tag["numFmtId"]);
      if (tag.name == "numFmt") codes.try_emplace(id, tag["formatCode"].substr(0, 255));
      of_cells = of_cells || tag.name == "cellXfs";
      if (tag.name == "xf" && of_cells)
        parts_.formats.emplace_back(codes.contains(id) ? codes.at(id)
                                                       : CellFormat::built_in_code(id));
    };
    read_xml(xml, file_, limits_, {open, [&](std::string_view name, std::string_view) {
                                     of_cells = of_cells && name != "cellXfs";
                                   }});
  }

  void read_strings(ByteSource& xml) {
    std::string text;
    bool is_phonetic = false;  // A reading aid above Japanese text.
    const auto close = [&](std::string_view name, std::string_view within) {
      if (name == "t" && !is_phonetic) text += within;
      if (text.size() > limits_.case_bytes) throw case_too_large({file_}, "a cell", limits_);
      is_phonetic = is_phonetic && name != "rPh";
      if (name != "si") return;
      check_count(parts_.strings.size() / 4, limits_.cases);
      parts_.strings.push_back(cell_text(std::exchange(text, {})));
    };
    read_xml(xml, file_, limits_,
             {[&](const XmlTag& tag) { is_phonetic = is_phonetic || tag.name == "rPh"; }, close});
  }

  static constexpr std::size_t most_styles = 100'000;

  const std::string& file_;
  const Limits& limits_;
  WorkbookParts parts_;
  std::map<std::string, std::string> part_of_id_;
};

}  // namespace

WorkbookParts read_workbook_parts(std::string_view zip, const std::string& file,
                                  const Limits& limits) {
  std::size_t room = limits.archive_bytes;
  read_zip(zip, file, limits, [&](const ZipEntry& entry) {
    if (entry.size > room) throw archive_too_large(file, "what it unpacks to", limits);
    room -= entry.size;
  });
  PartsReader reader(file, limits);
  read_zip(zip, file, limits, [&](const ZipEntry& entry) { reader.read(entry); });
  return std::move(reader).finish();
}

std::string cell_text(std::string_view stored) {
  constexpr std::size_t escape_size = 7;
  std::string text;
  for (std::size_t at = 0; at < stored.size(); ++at) {
    unsigned code = 0;
    const std::string_view rest = stored.substr(at);
    const bool is_escape =
        rest.starts_with("_x00") && rest.size() >= escape_size && rest[6] == '_' &&
        std::from_chars(&rest[4], &rest[6], code, 16).ptr == &rest[6] && code < 0x80;
    const char c = is_escape ? static_cast<char>(code) : rest.front();
    if (is_escape) at += escape_size - 1;
    if (c != '\r' || !stored.substr(at + 1).starts_with('\n')) text += c == '\r' ? '\n' : c;
  }
  return text;
}

}  // namespace assay
