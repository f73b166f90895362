// What of an object unseen code can change, once it has the object's address.
#ifndef CUAHEAD_PROOF_MODULAR_PRIVACY_H
#define CUAHEAD_PROOF_MODULAR_PRIVACY_H

#include "Proof/Linker.h"

namespace cuahead::modular {

/// How far unseen code has a place. Each includes those before it.
enum class Exposure : uint8_t {
  None,
  Read,  ///< It may have copied its bytes.
  Named, ///< It may assign it, but the members of an owner only by their names.
  Replaced, ///< It may do anything to it.
};

class Privacy {
public:
  Privacy(const Program &Linked, const Linker &Links);

  /// Whether its objects change only by its methods and by its members' names.
  bool isOwner(Name Class) const { return factsOf(Class).Owner; }
  /// Whether unseen code may have objects of the class that no seen code made.
  bool isMadeOutside(Name Class) const { return factsOf(Class).MadeOutside; }
  /// Whether unseen code has its definition, or that of a class that it leads
  /// to.
  bool leadsToShared(Name Class) const { return factsOf(Class).LeadsToShared; }
  /// That of a part, in an object that is `Named`.
  Exposure exposureOf(const Part &Member) const;
  /// Other than those that move, or that copy member by member.
  llvm::ArrayRef<const Function *> constructorsOf(Name Class) const {
    return factsOf(Class).Constructors;
  }

private:
  struct Facts {
    const Summary *Unit = nullptr;
    bool Owner = false, Shared = false, MadeOutside = false, Replaced = false,
         LeadsToShared = false, CopiesPointers = false;
    const Function *Destructor = nullptr;
    std::set<Name> Parts;
    std::map<Name, Name> MissingMethods;
    std::vector<const Function *> Constructors;
  };

  const Facts &factsOf(Name Class) const;
  /// Whether skipped text, which can copy an object without a trace in its
  /// tokens, could give two the same buffer.
  bool mayBeSharedByCopy(const Facts &Class, const Function *Main) const;
  /// Sets the flag of the class, and of those that it leads to.
  void mark(Name Class, bool Facts::*Flag);

  const Linker &Links;
  llvm::DenseMap<const char *, Facts> Classes;
  mutable llvm::DenseMap<const Part *, Exposure> Exposures;
};

} // namespace cuahead::modular

#endif
