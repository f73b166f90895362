// Finds where the preprocessor puts a statement together, so that another build
// may parse the compiled text around it otherwise:
//
//   #ifdef MASKED                      #ifdef HALO
//   if (active)                        #define EXTRA + 1
//   #endif                             #else
//     x = *p++;                        #define EXTRA
//                                      #endif
//                                      ... i < n EXTRA ...
#ifndef CUAHEAD_ANALYSIS_FRAGMENTS_H
#define CUAHEAD_ANALYSIS_FRAGMENTS_H

#include "Analysis/Macros.h"

namespace cuahead {

/// Part of a statement, under an `#if` or in a macro that one defines.
struct Fragment {
  Location Where;
  /// The compiled text that it joins, as far as the next `;`, `{` or `}`.
  Span Joined;
  /// It may decide whether, or how often, what follows it runs.
  bool Governs = false;
  /// It opens or closes a block.
  bool Unbalanced = false;
  /// It has an operator, which changes what the names around it do.
  bool Operates = false;
  /// It includes a file that was not read.
  bool Includes = false;
};

/// `Text` is a whole file, `Compiled` its code that is not skipped, and
/// `Branches` those of its `#if`s.
std::vector<Fragment> findFragments(Words Text, Words Compiled,
                                    llvm::ArrayRef<Span> Branches,
                                    const Macros &Defined);

} // namespace cuahead

#endif
