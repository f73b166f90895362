// Reads what nvcc produces: PTX, ptxas's figures and diagnostics.
#ifndef CUAHEAD_NVCC_OUTPUT_H
#define CUAHEAD_NVCC_OUTPUT_H

#include "Nvcc/Trial.h"

namespace cuahead {

/// `Log` is what `ptxas -v` printed for `Ptx`. `FileOf` maps a printed path to
/// the user's.
std::vector<CompiledKernel>
readKernels(llvm::StringRef Ptx, llvm::StringRef Log, unsigned Architecture,
            llvm::function_ref<Name(llvm::StringRef)> FileOf);

/// Adds each error and warning that `Result` lacks.
void readDiagnostics(llvm::StringRef Log,
                     llvm::function_ref<Name(llvm::StringRef)> FileOf,
                     Compiled &Result);

/// Why a run that failed did, if the source is not to blame. `Read` holds its
/// diagnostics.
std::optional<std::string> findBreakdown(llvm::StringRef Log,
                                         const Compiled &Read);

} // namespace cuahead

#endif
