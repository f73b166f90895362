// Reads `// cuahead:` comments.
#ifndef CUAHEAD_RULES_DIRECTIVES_H
#define CUAHEAD_RULES_DIRECTIVES_H

#include "Analysis/SourceText.h"
#include "Model/Rule.h"

namespace cuahead {

/// Adds what the comments directly above `Start`, or after it on its line, say.
/// A directive that is not understood turns every rule off.
void readDirectives(const SourceText &Source, Location Start, Directives &Into);

/// What the comments say above the function, those around it, and its
/// `Statements`, which are given from the innermost outwards.
Directives directivesOver(const SourceText &Source,
                          const clang::FunctionDecl &Function,
                          llvm::ArrayRef<const clang::Stmt *> Statements);

/// The directives in a file that are not understood.
std::vector<Reason> findBadDirectives(const SourceText &Source, Name File);

/// The first token of a definition, `template` included.
Location definitionStart(const SourceText &Source,
                         const clang::FunctionDecl &Written);

} // namespace cuahead

#endif
