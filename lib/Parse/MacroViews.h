// The platform's headers parse only with Clang's predefined macros, and all
// other text must take the branches that it takes under nvcc. So each has its
// own view of the macros.
#ifndef CUAHEAD_PARSE_MACROVIEWS_H
#define CUAHEAD_PARSE_MACROVIEWS_H

#include "Nvcc/Toolkit.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace cuahead {

/// Whether a flag's macro is meant for the headers that every CUDA file starts
/// with. The others, such as `-DN=1024`, are hidden from Clang's share of them.
bool configuresPlatform(llvm::StringRef Macro);

/// Call it before the first file is entered.
void separateMacroViews(clang::Preprocessor &Reader, const Toolkit &Cuda);

} // namespace cuahead

#endif
