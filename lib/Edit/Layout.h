// White space for new statements.
#ifndef CUAHEAD_EDIT_LAYOUT_H
#define CUAHEAD_EDIT_LAYOUT_H

#include "Edit/Apply.h"

namespace cuahead {

/// Puts `By` before each line that starts in the copy. Blank lines, directives
/// at the margin and text whose meaning would change stay as they are.
void indent(Splice &Copy, llvm::StringRef Source, llvm::StringRef By);

/// Formats the statements as the file's `.clang-format` says. With none, it
/// only breaks new lines that are wider than `Columns`.
void layOut(Splice &Statements, Name File, llvm::StringRef Source,
            size_t Columns);

/// How wide a new line may be in the file.
size_t columnsOf(llvm::StringRef Source);

} // namespace cuahead

#endif
