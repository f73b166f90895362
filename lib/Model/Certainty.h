// Whether what is constant here is the same wherever the text is compiled.
#ifndef CUAHEAD_MODEL_CERTAINTY_H
#define CUAHEAD_MODEL_CERTAINTY_H

#include <cstdint>

namespace cuahead {

enum class Certainty : uint8_t {
  Fixed,
  PerInstance, ///< A template's argument decides it.
  PerBuild,    ///< A flag or an `#if` decides it.
};

/// The less certain of the two.
inline Certainty operator|(Certainty First, Certainty Second) {
  return First == Certainty::PerBuild || Second == Certainty::Fixed ? First
                                                                    : Second;
}

inline bool holdsEverywhere(Certainty Level, bool InstancesKnown) {
  return Level == Certainty::Fixed ||
         (Level == Certainty::PerInstance && InstancesKnown);
}

} // namespace cuahead

#endif
