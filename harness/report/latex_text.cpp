#include "harness/report/latex_text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <utility>

#include "support/text/display.h"

namespace assay {
namespace {

using Spelling = std::pair<char32_t, std::string_view>;

// Beside TeX's specials: what `\\` would take as its argument, and what the default font encoding
// lacks or prints as something else.
constexpr auto spellings = std::to_array<Spelling>({
    {U'\\', R"(\textbackslash{})"},
    {U'{', R"(\{)"},
    {U'}', R"(\})"},
    {U'$', R"(\$)"},
    {U'&', R"(\&)"},
    {U'#', R"(\#)"},
    {U'%', R"(\%)"},
    {U'_', R"(\_)"},
    {U'^', R"(\textasciicircum{})"},
    {U'~', R"(\textasciitilde{})"},
    {U'[', "{[}"},
    {U']', "{]}"},
    {U'*', "{*}"},
    {U'<', R"(\textless{})"},
    {U'>', R"(\textgreater{})"},
    {U'|', R"(\textbar{})"},
    {U'"', R"(\UseTextSymbol{T1}{\textquotedbl})"},
    {U'\'', R"(\textquotesingle{})"},
    {U'`', R"(\textasciigrave{})"},
    {U'«', R"(\UseTextSymbol{T1}{\guillemotleft})"},
    {U'»', R"(\UseTextSymbol{T1}{\guillemotright})"},
    {U'Ð', R"(\UseTextSymbol{T1}{\DH})"},
    {U'ð', R"(\UseTextSymbol{T1}{\dh})"},
    {U'Þ', R"(\UseTextSymbol{T1}{\TH})"},
    {U'þ', R"(\UseTextSymbol{T1}{\th})"},
    {U'Đ', R"(\UseTextSymbol{T1}{\DJ})"},
    {U'đ', R"(\UseTextSymbol{T1}{\dj})"},
    {U'Ŋ', R"(\UseTextSymbol{T1}{\NG})"},
    {U'ŋ', R"(\UseTextSymbol{T1}{\ng})"},
    {U'Ą', R"(\UseTextAccent{T1}{\k}{A})"},
    {U'ą', R"(\UseTextAccent{T1}{\k}{a})"},
    {U'Ę', R"(\UseTextAccent{T1}{\k}{E})"},
    {U'ę', R"(\UseTextAccent{T1}{\k}{e})"},
    {U'Į', R"(\UseTextAccent{T1}{\k}{I})"},
    {U'į', R"(\UseTextAccent{T1}{\k}{i})"},
    {U'Ų', R"(\UseTextAccent{T1}{\k}{U})"},
    {U'ų', R"(\UseTextAccent{T1}{\k}{u})"},
});

bool among(char32_t code, std::u32string_view codes) { return codes.find(code) != codes.npos; }

bool every_engine_sets(char32_t code) {
  return code <= U'ž' ? !among(code, U"ĦħĸĿŀŉŦŧ") : among(code, U"ȘșȚț–—‘’“”…€");
}

std::string spelled(char32_t code, std::string_view bytes) {
  const auto* found = std::ranges::find(spellings, code, &Spelling::first);
  if (found != spellings.end()) return std::string(found->second);
  if (every_engine_sets(code)) return std::string(bytes);
  return fmt::format("{}{{{}}}{{{:04X}}}", latex_character_command, bytes,
                     static_cast<unsigned>(code));
}

std::string escaped(std::string_view text, std::u32string_view break_after) {
  // Composed, since macOS names files with the accents apart, which pdfLaTeX cannot join.
  const std::string shown = printable(text);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> composed(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(shown.c_str())), &std::free);
  if (!composed) throw std::bad_alloc();
  std::string latex;
  char32_t previous = 0;
  for (const utf8proc_uint8_t* at = composed.get(); *at != 0;) {
    utf8proc_int32_t number = 0;
    const auto size = static_cast<std::size_t>(utf8proc_iterate(at, -1, &number));
    const auto code = static_cast<char32_t>(number);
    if (code == previous && among(code, U"-,")) latex += R"(\mbox{})";  // No ligature.
    latex += spelled(code, {reinterpret_cast<const char*>(at), size});
    if (among(code, break_after)) latex += R"(\allowbreak{})";
    previous = code;
    at += size;
  }
  return latex;
}

}  // namespace

std::string latex_text(std::string_view text) { return escaped(text, U""); }

std::string breakable_latex_text(std::string_view text) { return escaped(text, U"/:,_=-"); }

std::size_t latex_width(std::string_view text) {
  constexpr std::size_t code_point_width = 8;  // "[U+65E5]"
  const std::string latex = latex_text(text);
  std::size_t width = display_width(printable(text));
  for (std::size_t at = latex.find(latex_character_command); at != latex.npos;
       at = latex.find(latex_character_command, at + 1)) {
    width += code_point_width - 1;
  }
  return width;
}

}  // namespace assay
