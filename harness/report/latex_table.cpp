#include "harness/report/latex_table.h"

#include <fmt/core.h>

#include "harness/report/latex_text.h"
#include "harness/report/numbers.h"
#include "support/text/display.h"
#include "support/text/text.h"

namespace assay {

std::string bold_if(bool best, const std::string& latex) {
  return best ? R"(\textbf{)" + latex + "}" : latex;
}

std::string unitless_percent(double share) {
  std::string text = percent(share);
  text.pop_back();
  return text;
}

std::string latex_number(const Figure& figure, double value) {
  return figure.is_percentage ? unitless_percent(value) : decimal(value);
}

std::string latex_interval(const Figure& figure, const Estimate& value) {
  return fmt::format(R"({{\scriptsize [{}, {}]}})", latex_number(figure, value.low),
                     latex_number(figure, value.high));
}

std::string latex_name(const std::string& name, const std::string& mark) {
  constexpr std::size_t widest_unwrapped = 32;
  if (latex_width(name) <= widest_unwrapped) return latex_text(name) + mark;
  return R"(\parbox[t]{16em}{\raggedright\hangindent=1em )" + breakable_latex_text(name) + mark +
         R"(\strut})";
}

std::string latex_row(std::span<const std::string> cells) {
  return "    " + join(cells, " & ") + " \\\\\n";
}

std::string latex_table(const std::string& caption, const std::string& tabular,
                        std::span<const std::string> warnings,
                        std::span<const std::string> comments) {
  const std::string body = fmt::format(R"(  \caption{{{}}}
  \medskip
  \small
  \setlength{{\tabcolsep}}{{4pt}}
  \providecommand{{\resizebox}}[3]{{#3}}
  \resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
{}}}
)",
                                       caption, tabular);
  std::string text =
      "% Needs \\usepackage{booktabs}. With graphicx too, a table that is too wide shrinks to "
      "fit.\n";
  for (const std::string& warning : warnings) text += "% Warning: " + printable(warning) + "\n";
  for (const std::string& comment : comments) text += "% " + printable(comment) + "\n";
  text += "\\begin{table}\n  \\centering\n";
  if (body.find(latex_character_command) != body.npos) {
    text +=
        R"(  % pdfLaTeX prints the code points of characters that it lacks. To see the characters, use
  % LuaLaTeX or XeLaTeX with a font that has them.
  \providecommand{\assaychar}[2]{\ifdefined\Umathchar#1\else{[U+#2]}\allowbreak{}\fi}
)";
  }
  return text + body + "\\end{table}\n";
}

}  // namespace assay
