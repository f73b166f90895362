// Works around text that nvcc accepts and no header can make Clang accept.
#ifndef CUAHEAD_PARSE_RESPELL_H
#define CUAHEAD_PARSE_RESPELL_H

#include "Parse/Frontend.h"

namespace cuahead {

/// The files of a failed pass that might parse if spelled otherwise. Every
/// byte keeps its offset, so edits still apply to the real text.
Files respell(const PassRecord &Failed);

} // namespace cuahead

#endif
