#include "Edit/Apply.h"
#include "Edit/Helpers.h"
#include "Edit/Layout.h"
#include "Support/Path.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {
namespace {

bool overlaps(const Span &Range, unsigned Begin, unsigned End) {
  return std::max(Range.Begin, Begin) < std::min(Range.End, End);
}

/// Whether `Outer` copies all of `Inner`'s bytes, and never only some of them.
bool carries(const Edit &Outer, const Edit &Inner) {
  bool Copied = false;
  for (const Piece &Each : Outer.Replacement.Pieces) {
    if (!overlaps(Inner.Range, Each.Begin, Each.End))
      continue;
    if (Inner.Range.Begin < Each.Begin || Each.End < Inner.Range.End)
      return false;
    Copied = true;
  }
  return Copied && Outer.Range.contains(Inner.Range);
}

/// The line ending in use at `Offset`.
StringRef newlineAt(StringRef Source, unsigned Offset) {
  size_t End = Source.find('\n', Offset);
  if (End == StringRef::npos)
    End = Source.rfind('\n');
  return End != StringRef::npos && End > 0 && Source[End - 1] == '\r' ? "\r\n"
                                                                      : "\n";
}

void append(Splice &Whole, const Splice &Part) {
  Whole.Text += Part.Text;
  append_range(Whole.Origins, Part.Origins);
}

/// An insertion, with the line endings of the file.
Splice literalAt(StringRef Source, unsigned Offset, StringRef Literal) {
  Splice Result{Offset, Offset};
  for (char Letter : Literal)
    if (Letter == '\n' && !Result.Text.ends_with('\r'))
      Result.Text += newlineAt(Source, Offset);
    else
      Result.Text += Letter;
  Result.Origins.assign(Result.Text.size(), {Offset});
  return Result;
}

/// The edits of one file.
class Renderer {
public:
  Renderer(StringRef Source, const std::set<Edit> &Changes)
      : Source(Source), Columns(columnsOf(Source)) {
    append_range(Sorted, make_pointer_range(Changes));
    // An edit comes before those that it carries.
    auto Rank = [](const Edit *Each) {
      return std::make_tuple(Each->Range.Begin, -int64_t{Each->Range.End},
                             !carries(*Each, *Each), std::cref(*Each));
    };
    sort(Sorted, [&](const Edit *Left, const Edit *Right) {
      return Rank(Left) < Rank(Right);
    });
  }

  /// An edit that lies outside the file, or that conflicts with another.
  const Edit *findBadEdit() const {
    for (size_t First = 0; First < Sorted.size(); ++First) {
      const Edit &Each = *Sorted[First];
      if (Each.Range.Begin >= Each.Range.End ||
          Each.Range.End > Source.size() ||
          any_of(Each.Replacement.Pieces,
                 [&](const Piece &Part) { return Part.End > Source.size(); }))
        return &Each;
      for (size_t Next = First + 1;
           Next < Sorted.size() && Sorted[Next]->Range.Begin < Each.Range.End;
           ++Next)
        if (conflict(Each, *Sorted[Next]))
          return Sorted[Next];
    }
    return nullptr;
  }

  std::vector<Splice> splices() {
    return splicesIn(0, static_cast<unsigned>(Source.size()));
  }

private:
  std::vector<Splice> splicesIn(unsigned Begin, unsigned End) {
    std::vector<Splice> Found;
    auto Next = partition_point(
        Sorted, [&](const Edit *Each) { return Each->Range.Begin < Begin; });
    for (; Next != Sorted.end() && (*Next)->Range.Begin < End; ++Next) {
      const Span &Range = (*Next)->Range;
      if (Range.Begin < Begin || Range.End > End || is_contained(Open, *Next))
        continue;
      Found.push_back(render(**Next));
      Begin = Range.End;
    }
    return Found;
  }

  /// Whether a letter that takes the place of the byte at `Edge` would join the
  /// word at `Beside`.
  bool fuses(unsigned Beside, unsigned Edge, char Letter,
             ByteOrigin From) const {
    auto InWord = [](char Each) { return isAlnum(Each) || Each == '_'; };
    return Beside < Source.size() && InWord(Source[Beside]) && InWord(Letter) &&
           !(From.Copied && From.Offset == Edge);
  }

  Splice render(const Edit &Change) {
    Open.push_back(&Change);
    Splice Result{Change.Range.Begin, Change.Range.End};
    for (const Piece &Part : Change.Replacement.Pieces) {
      append(Result, literalAt(Source, Result.Begin, Part.Literal));
      Splice Copy = joinSplices(Source, splicesIn(Part.Begin, Part.End),
                                Part.Begin, Part.End);
      indent(Copy, Source, Part.Indent);
      append(Result, Copy);
    }
    if (Change.LaidOut)
      layOut(Result, Change.Range.File, Source, Columns);
    Open.pop_back();
    // `return(&v.x)[j]` needs a space once its parenthesis is gone.
    if (!Result.Text.empty() &&
        fuses(Result.Begin - 1, Result.Begin, Result.Text.front(),
              Result.Origins.front())) {
      Result.Text.insert(0, " ");
      Result.Origins.insert(Result.Origins.begin(), {Result.Begin});
    }
    if (!Result.Text.empty() &&
        fuses(Result.End, Result.End - 1, Result.Text.back(),
              Result.Origins.back()))
      append(Result, literalAt(Source, Result.Begin, " "));
    return Result;
  }

  StringRef Source;
  size_t Columns;
  std::vector<const Edit *> Sorted;
  /// Those whose replacements are being written.
  std::vector<const Edit *> Open;
};

} // namespace

bool conflict(const Edit &First, const Edit &Second) {
  return First.Range.File == Second.Range.File &&
         overlaps(First.Range, Second.Range.Begin, Second.Range.End) &&
         First != Second && !carries(First, Second) && !carries(Second, First);
}

Splice joinSplices(StringRef Source, ArrayRef<Splice> Splices, unsigned Begin,
                   unsigned End) {
  Splice Result{Begin, End};
  auto CopyUpTo = [&](unsigned Limit) {
    Result.Text += Source.slice(Begin, Limit);
    for (; Begin < Limit; ++Begin)
      Result.Origins.push_back({Begin, /*Copied=*/true});
  };
  for (const Splice &Each : Splices) {
    CopyUpTo(Each.Begin);
    append(Result, Each);
    Begin = Each.End;
  }
  CopyUpTo(End);
  return Result;
}

Expected<Splicing> spliceEdits(const Files &Originals, const Edits &Changes) {
  std::map<Name, std::set<Edit>> ByFile;
  for (const Edit &Each : Changes)
    ByFile[Each.Range.File].insert(Each);

  Splicing Result;
  for (const auto &[File, Own] : ByFile) {
    auto Original = Originals.find(File);
    if (Original == Originals.end())
      return createStringError("an edit is in " + displayPath(File.text()) +
                               ", which was not read");
    StringRef Source = Original->second;
    Renderer Rendered(Source, Own);
    if (const Edit *Bad = Rendered.findBadEdit())
      return createStringError(
          formatv("{0}:{1}: edits conflict here", displayPath(File.text()),
                  Source.take_front(Bad->Range.Begin).count('\n') + 1));
    std::vector<Splice> &Splices = Result.Changed[File] = Rendered.splices();

    std::vector<unsigned> Uses;
    for (const Edit &Each : Own)
      if (Each.UsesHelpers)
        Uses.push_back(Each.Range.Begin);
    if (Uses.empty())
      continue;
    auto [Line, Beside] = includeHelpers(Source, Uses.front(), Uses.back());
    if (Line) {
      auto Next = partition_point(Splices, [&](const Splice &Each) {
        return Each.End <= Line->Offset;
      });
      unsigned At = std::min(Line->Offset, Next->Begin);
      Splices.insert(Next, literalAt(Source, At, Line->Text));
    }
    if (Beside)
      if (Error Failure =
              provideHelpers(sys::path::parent_path(File.text()), Result.Added))
        return Failure;
  }
  return Result;
}

Expected<Edits> settleLayout(const Files &Originals, const Edits &Changes) {
  Edits Bare = Changes, Settled;
  for (Edit &Each : Bare)
    Each.UsesHelpers = false;
  auto Spliced = spliceEdits(Originals, Bare);
  if (!Spliced)
    return Spliced.takeError();
  for (const auto &[File, Splices] : Spliced->Changed)
    for (const Splice &Each : Splices) {
      Edit &Made = Settled.emplace_back(Span{File, Each.Begin, Each.End});
      Made.UsesHelpers = any_of(Changes, [&](const Edit &Own) {
        return Own.UsesHelpers && Made.Range.contains(Own.Range);
      });
      std::vector<Piece> &Pieces = Made.Replacement.Pieces = {Piece()};
      for (auto [Letter, From] : zip(Each.Text, Each.Origins)) {
        bool Copying = Pieces.back().Begin != Pieces.back().End;
        if (Copying && (!From.Copied || From.Offset != Pieces.back().End))
          Pieces.emplace_back();
        Piece &Last = Pieces.back();
        if (!From.Copied) {
          Last.Literal += Letter;
          continue;
        }
        if (Last.Begin == Last.End)
          Last.Begin = From.Offset;
        Last.End = From.Offset + 1;
      }
    }
  return Settled;
}

Expected<Files> applyEdits(const Files &Originals, const Edits &Changes) {
  auto Spliced = spliceEdits(Originals, Changes);
  if (!Spliced)
    return Spliced.takeError();
  Files Result = std::move(Spliced->Added);
  for (const auto &[File, Splices] : Spliced->Changed) {
    StringRef Source = Originals.at(File);
    std::string Text = joinSplices(Source, Splices, 0, Source.size()).Text;
    if (Text != Source)
      Result[File] = std::move(Text);
  }
  return Result;
}

} // namespace cuahead
