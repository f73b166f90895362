// Reads the values that the command line and `.cuahead.yaml` share.
#ifndef CUAHEAD_DRIVER_SETTINGS_H
#define CUAHEAD_DRIVER_SETTINGS_H

#include "Driver/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuahead {

/// The position of `Word` in `Known`. The error calls it an unknown `Kind`, and
/// names the nearest right one.
llvm::Expected<size_t> chooseFrom(llvm::ArrayRef<llvm::StringRef> Known,
                                  llvm::StringRef Word, llvm::StringRef Kind);

/// `Key` is `rules`, whose value is a comma list, or a `prefetch-` option.
llvm::Error readSetting(llvm::StringRef Key, llvm::StringRef Value,
                        PolicySettings &Settings);

/// Overrides what `Settings` sets.
void applySettings(const PolicySettings &Settings, Policy &Result);

} // namespace cuahead

#endif
