// What happens next to an object, or to a pointer into one. Every analysis that
// follows either forwards is built from this one step.
#ifndef CUAHEAD_ANALYSIS_USE_H
#define CUAHEAD_ANALYSIS_USE_H

#include "Analysis/Body.h"

namespace cuahead {

struct Use {
  enum Kind : uint8_t {
    Unknown, ///< Anything may happen to it.
    Ignored, ///< It is discarded, tested or not evaluated.
    Read,    ///< Its value is loaded, and is `Next` if that is known.
    Write,   ///< It is written, and is `Next` again if that is set.
    Part,    ///< `Next` is it, a part of it or a pointer into it.
    Bind,    ///< The pointer or reference `Variable` gets it.
    Pass,    ///< `Call` hands it to `Callee`.
    Return,
    Compare,
    Capture, ///< A lambda captures it under its own name.
  };
  Kind Is = Unknown;
  const clang::Expr *Next = nullptr;
  const clang::VarDecl *Variable = nullptr;
  const clang::Expr *Call = nullptr;
  /// Null for a call through a pointer.
  const clang::FunctionDecl *Callee = nullptr;
  /// That of a parameter, or nothing for `this`.
  std::optional<unsigned> Position;
  /// It is unknown only because of another build or instance.
  bool OnlyElsewhere = false;

  /// The value is loaded at once, not by a callee.
  bool loadsValue() const { return Is == Read && Next; }
};

/// `Value` is the object if it is a glvalue, and otherwise the pointer.
Use useOf(const clang::Expr *Value, const Body &Code);

/// Whether the object is loaded here, and nothing else is done with it.
bool isRead(const clang::Expr *Object, const Body &Code);

/// The places where a pointer variable's value is taken. Nothing, if it may be
/// used in another way.
std::optional<Expressions> valuesOf(const clang::VarDecl *Pointer,
                                    const Body &Code);

} // namespace cuahead

#endif
