// What nvcc's results, before and after an edit, can say against it.
#ifndef CUAHEAD_PLAN_OBJECTIONS_H
#define CUAHEAD_PLAN_OBJECTIONS_H

#include "Plan/Trials.h"
#include "Rules/Candidate.h"
#include "Rules/Occupancy.h"

namespace cuahead {

/// An error, or a new warning.
std::optional<Reason> complaint(const Compiled &Before, const Compiled &After,
                                llvm::StringRef Compiler = "nvcc");
/// More local memory, or a launch that may fail.
std::optional<std::string> harm(const Resources &Before, const Resources &After,
                                const LaunchSize &Size);
/// A budget that lets a kernel take so many registers that a launch may fail.
std::optional<std::string> overrun(const Candidate &Budget,
                                   const Resources &Original);
/// What is safe, but should not pay.
std::optional<std::string> cost(const Candidate &Edit, const Resources &Before,
                                const Resources &After, const LaunchSize &Size);
/// Whether the edit brought what it was made for.
bool shows(const Candidate &Edit, const Resources &Before,
           const Resources &After);

} // namespace cuahead

#endif
