// What of a class skipped text, and files that were not given, can reach.
#ifndef CUAHEAD_PROOF_MODULAR_PRIVACY_H
#define CUAHEAD_PROOF_MODULAR_PRIVACY_H

#include "Proof/Linker.h"

namespace cuahead::modular {

/// Of a part of an object that such code has.
enum class Opening : uint8_t {
  Closed,
  Reached,  ///< It may read it, assign its pointers and call its methods.
  Replaced, ///< It may assign the whole of it.
};

class Privacy {
public:
  Privacy(const Program &Linked, const Linker &Links);

  /// Whether its objects change only by its methods and by its members' names.
  bool isOwner(Name Class) const;
  /// Whether such code may have objects of the class that no seen code made.
  bool isMadeOutside(Name Class) const;
  Opening openingOf(const Part &Member) const;
  /// Other than those that copy or move.
  llvm::ArrayRef<const Function *> constructorsOf(Name Class) const;

private:
  struct Facts {
    const Summary *Unit = nullptr;
    bool Owner = true, Visible = false, MadeOutside = false;
    std::set<Name> Parts;
    std::vector<const Function *> Constructors;
  };

  const Facts *find(Name Class) const;
  void markMadeOutside(Facts &Whole);

  const Linker &Links;
  llvm::DenseMap<const char *, Facts> Classes;
  mutable llvm::DenseMap<const Part *, Opening> Openings;
};

} // namespace cuahead::modular

#endif
