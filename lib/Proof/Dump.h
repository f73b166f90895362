// What the proof works from, as text for tests and for those who change it.
#ifndef CUAHEAD_PROOF_DUMP_H
#define CUAHEAD_PROOF_DUMP_H

#include "Proof/Proof.h"

namespace cuahead {

/// Of the user's functions. Model/Code.h says what each instruction means.
void dumpInstructions(const Module &Pass, llvm::raw_ostream &Out);

/// Of each kernel, and each device function that has unknown callers.
void dumpEffects(const Proof &Prover, llvm::raw_ostream &Out);

} // namespace cuahead

#endif
