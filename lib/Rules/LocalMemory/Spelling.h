// Writes the parts of an address as source text.
#ifndef CUAHEAD_RULES_LOCALMEMORY_SPELLING_H
#define CUAHEAD_RULES_LOCALMEMORY_SPELLING_H

#include "Rules/LocalMemory/Address.h"
#include "clang/Basic/OperatorPrecedence.h"

namespace cuahead::local {

/// The text of the sum of `First` and the terms. `Wanted` is at most additive.
std::optional<Text>
spellIndex(const SourceText &Source, const Address &Place,
           clang::prec::Level Wanted = clang::prec::Assignment);
/// Text for `Element` that holds in every instance of a template.
std::optional<Text> spellElement(const SourceText &Source,
                                 const Address &Place);
/// Turns the text of a wrapper into that of its elements, if they are public.
bool spellWrapped(const Address &Place, Text &Object);
/// Whether a constant's words could mean something else within the function.
bool mayMeanOtherwise(const clang::Expr *Bound, const Body &Code);
/// The bound in the declaration of `Array`: a variable, a member, or a row.
const clang::Expr *declaredBound(const clang::Expr *Array);
/// Text for `count()` that holds in every instance.
std::optional<Text> spellCount(const SourceText &Source, const Body &Code,
                               const Address &Place);

} // namespace cuahead::local

#endif
