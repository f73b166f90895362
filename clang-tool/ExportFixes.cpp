// Writes edits as YAML for clang-apply-replacements.
#include "Edit/Apply.h"
#include "Report.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace cuahead {

/// LLVM's YAML writer would damage bytes that are not UTF-8; its reader keeps
/// them.
static void printQuoted(raw_ostream &Out, StringRef Bytes) {
  Out << '"';
  for (unsigned char Byte : Bytes)
    if (Byte < ' ' || Byte == '"' || Byte == '\\')
      Out << format("\\x%02x", Byte);
    else
      Out << Byte;
  Out << "\"\n";
}

Expected<Files> exportFixes(const Report &Found, raw_ostream &Out) {
  auto Spliced = spliceEdits(Found.Request.Originals, Found.Planned.changes());
  if (!Spliced)
    return Spliced.takeError();
  Out << "---\nMainSourceFile: ''\nReplacements:"
      << (Spliced->Changed.empty() ? " []\n" : "\n");
  for (const auto &[File, Splices] : Spliced->Changed)
    for (const Splice &Each : Splices) {
      printQuoted(Out << "  - FilePath: ", File.text());
      Out << "    Offset: " << Each.Begin
          << "\n    Length: " << Each.End - Each.Begin << '\n';
      printQuoted(Out << "    ReplacementText: ", Each.Text);
    }
  Out << "...\n";
  return std::move(Spliced->Added);
}

} // namespace cuahead
