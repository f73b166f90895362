#include "Edit/Layout.h"
#include "clang/Format/Format.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using clang::format::FormatStyle;

namespace cuahead {

static void replace(Splice &In, size_t Offset, size_t Length, StringRef Space) {
  ByteOrigin Near{In.Origins[std::min(Offset, In.Origins.size() - 1)].Offset};
  In.Text.replace(Offset, Length, Space);
  auto At = In.Origins.begin() + static_cast<ptrdiff_t>(Offset);
  In.Origins.insert(In.Origins.erase(At, At + static_cast<ptrdiff_t>(Length)),
                    Space.size(), Near);
}

void indent(Splice &Copy, StringRef Source, StringRef By) {
  if (By.empty() || Source.slice(Copy.Begin, Copy.End).contains("R\""))
    return;
  for (size_t Offset = Copy.Text.size(); Offset-- > 0;) {
    StringRef Before = Offset ? StringRef(Copy.Text).take_front(Offset)
                              : Source.take_front(Copy.Begin);
    StringRef Line = StringRef(Copy.Text).substr(Offset),
              Code = Line.ltrim(" \t");
    if (Before.ends_with("\n") && !Before.rtrim("\r\n").ends_with("\\") &&
        !Line.starts_with("#") && !Code.starts_with("\n") &&
        !Code.starts_with("\r"))
      replace(Copy, Offset, 0, By);
  }
}

static StringRef indentationAt(StringRef Text, size_t Offset) {
  return Text.substr(Text.take_front(Offset).rfind('\n') + 1)
      .take_while([](char Each) { return Each == ' ' || Each == '\t'; });
}

/// Reformats the bytes [Begin, End), which start a line that has `Indent`.
/// `OnlyBreaks`: the spaces that the user wrote within a line stay.
static void format(Splice &In, size_t Begin, size_t End, StringRef Indent,
                   const FormatStyle &Style, bool OnlyBreaks) {
  StringRef Newline = StringRef(In.Text).contains("\r\n") ? "\r\n" : "\n";
  // clang-format takes its indentation from a line that it is not asked to
  // touch.
  std::string Lead =
      ("void f() {" + Newline + Indent + "f();" + Newline + Indent).str();
  std::string Code = Lead + In.Text.substr(Begin, End - Begin) + Newline.str();
  clang::tooling::Replacements Changes =
      clang::format::reformat(Style, Code,
                              {{static_cast<unsigned>(Lead.size()),
                                static_cast<unsigned>(End - Begin)}},
                              "a.cu");
  for (const clang::tooling::Replacement &Each : reverse(Changes)) {
    StringRef Old = StringRef(Code).substr(Each.getOffset(), Each.getLength()),
              New = Each.getReplacementText();
    if (Each.getOffset() > Lead.size() &&
        Each.getOffset() + Old.size() < Lead.size() + End - Begin &&
        Old.trim().empty() && New.trim().empty() &&
        (!OnlyBreaks || New.contains('\n')))
      replace(In, Begin + Each.getOffset() - Lead.size(), Old.size(), New);
  }
}

size_t columnsOf(StringRef Source) {
  constexpr size_t Narrowest = 80, Widest = 120;
  size_t Longest = 0;
  for (StringRef Line : split(Source, '\n'))
    Longest = std::max(Longest, Line.rtrim().size());
  return std::clamp(Longest, Narrowest, Widest);
}

static FormatStyle plainStyle(size_t Columns) {
  FormatStyle Style = clang::format::getLLVMStyle();
  Style.ColumnLimit = Columns;
  Style.TabWidth = 4;
  Style.AlignAfterOpenBracket = false;
  Style.AlignOperands = FormatStyle::OAS_DontAlign;
  return Style;
}

/// Only white space between tokens may change.
static FormatStyle keepingTokens(FormatStyle Style) {
  Style.InsertBraces = Style.RemoveBracesLLVM = Style.RemoveSemicolon = false;
  Style.BreakStringLiterals = Style.FixNamespaceComments = false;
  Style.RemoveParentheses = FormatStyle::RPS_Leave;
  Style.QualifierAlignment = FormatStyle::QAS_Leave;
  Style.ReflowComments = FormatStyle::RCS_Never;
  Style.LineEnding = FormatStyle::LE_DeriveLF;
  return Style;
}

void layOut(Splice &Statements, Name File, StringRef Source, size_t Columns) {
  StringRef Outer = indentationAt(Source, Statements.Begin);
  Expected<FormatStyle> Project = clang::format::getStyle(
      "file", File.text(), "none", "", nullptr, /*AllowUnknownOptions=*/true,
      [](const SMDiagnostic &, void *) {});
  // A style that cannot be read is no reason to lose the edit.
  if (!Project)
    consumeError(Project.takeError());
  else if (!Project->DisableFormat)
    return format(Statements, 0, Statements.Text.size(), Outer,
                  keepingTokens(*Project), false);

  FormatStyle Style = keepingTokens(plainStyle(Columns));
  for (size_t End = Statements.Text.size(), Start = End; Start > 0;
       End = Start - 1) {
    StringRef Text = Statements.Text;
    Start = Text.take_front(End).rfind('\n') + 1;
    std::string Indent = (Start ? indentationAt(Text, Start) : Outer).str();
    size_t Begin = Start + (Start ? Indent.size() : 0);
    StringRef Line = Text.slice(Begin, End).rtrim();
    Style.UseTab = StringRef(Indent).contains('\t')
                       ? FormatStyle::UT_ForContinuationAndIndentation
                       : FormatStyle::UT_Never;
    bool IsNew = !Line.empty() && !Statements.Origins[Begin].Copied &&
                 (Start == 0 || !Statements.Origins[Start - 1].Copied);
    if (IsNew && Indent.size() + Line.size() > Style.ColumnLimit)
      format(Statements, Begin, Begin + Line.size(), Indent, Style, true);
  }
}

} // namespace cuahead
