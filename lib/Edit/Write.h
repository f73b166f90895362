// Changes several files in place, all of them or none.
//
// The new texts are staged beside their files and listed in a journal, then
// renamed. Whatever stops that part-way, `recoverWrites` undoes or finishes it.
#ifndef CUAHEAD_EDIT_WRITE_H
#define CUAHEAD_EDIT_WRITE_H

#include "Model/Finding.h"
#include "llvm/Support/Error.h"

namespace cuahead {

inline constexpr llvm::StringLiteral JournalName = ".cuahead-journal";

/// Whether the file, or the folder that it would be staged in, is protected.
bool isReadOnly(llvm::StringRef File);

/// Keeps permissions and symbolic links. Writes nothing if any of `Originals`
/// is no longer what the disk holds. The journal goes in `Folder`.
llvm::Error writeInPlace(const Files &Originals, const Files &Changed,
                         llvm::StringRef Folder);

enum class Recovery : uint8_t { None, Undone, Finished };

/// Deals with the journal in `Folder`, if an interrupted run left one.
llvm::Expected<Recovery> recoverWrites(llvm::StringRef Folder);

} // namespace cuahead

#endif
