// The parts of the rule that read the AST.
#ifndef CUAHEAD_RULES_COARSEN_READ_H
#define CUAHEAD_RULES_COARSEN_READ_H

#include "Rules/Coarsen/Kernel.h"
#include "Rules/Context.h"

namespace cuahead {

// Head.cpp

/// Sets `Found`, or says why the declaration cannot be written again for a
/// twin.
std::optional<Reason> describeHead(const clang::FunctionDecl &Declaration,
                                   const SourceText &Source, Head &Found);
/// Why the names of the twin and of the thread function cannot be used.
std::optional<Reason> findNameClash(const clang::FunctionDecl &Kernel,
                                    const SourceText &Source);

// Independence.cpp

/// Whether the loop may make more than a few trips.
bool isLongLoop(const clang::Stmt *Loop, const Body &Code);

/// Why another thread could not do a thread's work. Otherwise it sets what the
/// draft knows of barriers, atomics and the grid.
std::optional<Reason> findTieToLaunch(const Body &Kernel, KernelDraft &Drafted);

// Packs.cpp and Loads.cpp

std::variant<Reason, PackPlan> planPacks(const RuleContext &Context);
std::variant<Reason, LoadPlan> planLoads(const RuleContext &Context,
                                         const KernelDraft &Drafted);

} // namespace cuahead

#endif
