// Works out which translation units form programs, what their symbols refer to,
// and what code that we cannot see could name.
#ifndef CUAHEAD_PROOF_LINKER_H
#define CUAHEAD_PROOF_LINKER_H

#include "Model/Summary.h"
#include "llvm/ADT/ArrayRef.h"

namespace cuahead {

struct Program {
  /// Null for the units that no `main` reaches.
  const Function *Main = nullptr;
  std::vector<const Summary *> Units;
};

/// What code beyond the units could do with an edit.
enum class Outsiders : uint8_t {
  /// Call the edited functions, and include the edited headers.
  CallAndInclude,
  /// Only call them, as the edits are made in a build's own copies.
  Call,
  /// The units are the whole program.
  None,
};

/// Whether such a function is called without its name: `operator[]`, `operator
/// bool`.
bool isOperator(Name Identifier);

class Linker {
public:
  Linker(llvm::ArrayRef<const Summary *> Units, Outsiders Beyond);

  const std::vector<Program> &programs() const { return Programs; }
  const Module &moduleOf(const Function &Code) const;
  const Summary &unitOf(const Function &Code) const;
  static const Module &hostModule(const Summary &Unit);

  /// Every definition that `Symbol` could bind to in the program of `Main`.
  /// Names can repeat between programs, and we do not see the link commands.
  std::vector<const Function *> resolve(Name Symbol, const Function *Main,
                                        bool OnDevice) const;
  /// What the instruction names as a function; with null if code that was not
  /// seen may be it.
  std::vector<const Function *> meaningsOf(const Instruction &Step,
                                           const Function &Within,
                                           const Function *Main,
                                           bool OnDevice) const;
  /// On the device, all the methods that a virtual call could run. None if
  /// there may be others.
  std::vector<const Function *> deviceOverridersOf(Name Slot,
                                                   const Function *Main) const;
  /// The functions that it calls or takes the address of.
  std::vector<const Function *> referencedBy(const Function &Code,
                                             const Function *Main) const;
  /// Its instances, in every unit and pass.
  std::vector<const Function *> definedAt(Location Where) const;
  /// A device function in each pass of its unit that compiles it.
  std::vector<const Function *> versionsOf(const Function &Code) const;
  const Function *mainOf(const Summary &Unit) const;

  /// Why unseen code could call the function or use the variable, if it could.
  std::optional<Reason> openness(const Function &Code) const;
  /// The same for calls that name it. A unit that only another build gives its
  /// header counts if it has that name anywhere.
  std::optional<Reason> opennessByName(const Function &Code) const;
  /// Whether a file that was not given could name something of that reach.
  bool isVisible(Reach Visibility, const Summary &Unit) const;
  /// Whether no file that was not given, and no text that was not analysed,
  /// could make another instance of it.
  bool knowsInstances(const Function &Code) const;
  bool isOpen(const Variable &Global, const Summary &Unit) const;
  /// Where text that was not analysed names the function.
  std::optional<Reason> mentionOf(const Function &Code) const;

  /// Whether such text, in a unit that may be linked with this one, has the
  /// name.
  bool mentionBeside(Name Identifier, const Summary &Unit) const {
    return mention(Identifier, Reach::Header, Unit).has_value();
  }
  bool hasSkippedText() const { return !Mentioners.empty(); }
  /// As `mentionBeside`, with that use of it.
  bool isUsedBeside(Name Identifier, bool Usage::*How,
                    const Summary &Unit) const;

  /// As `mentionOf`, in the units that read a header which the edits change.
  std::optional<Reason> mentionByReaders(Name Identifier,
                                         const Edits &Changes) const;
  /// Where a unit that may be linked with this one overloads a function of that
  /// name, so that a new signature could take the overload's symbol.
  std::optional<Reason> overloadElsewhere(Name Identifier,
                                          const Summary &Unit) const;
  /// Whether the unit refers to a function that it does not define.
  static bool mayCall(const Summary &Unit, Name Symbol);
  /// Whether another build may link another file's definition in its stead.
  bool mayBeReplaced(const Function &Code) const;

private:
  /// `File` is where it is written, if other units could include that. With
  /// `Takes`, only a use that could call such a function counts.
  std::optional<Reason> mention(Name Identifier, Reach Visibility,
                                const Summary &Unit, Name File = {},
                                std::optional<Arity> Takes = {}) const;
  std::optional<Reason> exposure(const Function &Code) const;
  /// Whether it has `main` in every build, and so is linked into no other
  /// program.
  bool ownsProgram(const Summary &Unit) const;
  bool mayBeLinked(const Summary &Unit, const Summary &Other) const;
  void findOtherIncluders(llvm::ArrayRef<const Summary *> Units);

  void index(const Summary &Unit);
  void findPrograms(llvm::ArrayRef<const Summary *> Units);

  Outsiders Beyond;
  llvm::DenseMap<const Function *, std::pair<const Summary *, const Module *>>
      Owners;
  /// Of the functions that have a symbol: by that, and by their identifier.
  std::multimap<Name, const Function *> Definitions, Namesakes;
  /// The user's virtual methods on the device, by slot.
  std::multimap<Name, const Function *> Overriders;
  /// The units whose device code may make objects with other overriders.
  std::vector<const Summary *> HidingOverriders;
  std::multimap<std::pair<const Summary *, Name>, const Function *> OnDevice;
  std::multimap<Location, const Function *> ByPlace;
  std::multimap<Name, const Summary *> Definers, Mentioners;
  llvm::DenseMap<const Summary *, const Function *> Mains;
  std::vector<Program> Programs;
  /// By file, where a unit that does not read it may in another build.
  std::map<Name, std::map<const Summary *, Reason>> OtherIncluders;
};

} // namespace cuahead

#endif
