// Uses of a variable that depend on its declared type.
#ifndef CUAHEAD_ANALYSIS_TYPEQUERY_H
#define CUAHEAD_ANALYSIS_TYPEQUERY_H

#include "Analysis/SourceText.h"

namespace cuahead {

/// Where `decltype` or its kin names the local variable or the parameter.
std::optional<Reason> findTypeQuery(const clang::VarDecl &Variable,
                                    const SourceText &Source);

} // namespace cuahead

#endif
