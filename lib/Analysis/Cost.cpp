#include "Analysis/Cost.h"
#include "Analysis/Access.h"
#include "Analysis/Accessors.h"
#include "Analysis/Callees.h"

using namespace clang;

namespace cuahead {

static constexpr int64_t Division = 8, UnseenCall = 10, Most = 1 << 20;
/// A loop of unknown length is taken to run long, and to be unrolled a little.
static constexpr int64_t UnknownTrips = 64, UnknownUnrolling = 8;
static constexpr unsigned MaxCallDepth = 3;

static Cost costOf(const Stmt *Node, const Body &Code, unsigned Depth);

static Cost costOfCall(const CallExpr &Call, const Body &Code, unsigned Depth) {
  if (pointerLoadedBy(&Call, Code.Source) || asAccessor(&Call, Code))
    return {1, 2};
  const FunctionDecl *Callee = Call.getDirectCallee();
  const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
  bool Seen = Definition && Definition->getBody();
  if (Seen && !Code.Source.isSystem(*Definition) && Depth < MaxCallDepth)
    return costOf(Definition->getBody(), Code.Others.of(*Definition),
                  Depth + 1);
  bool Pure = isPureCall(Call, Code);
  return {Pure ? 0 : UnseenCall,
          Seen && Depth < MaxCallDepth
              ? instructionsOf(Callee->getNameAsString())
              : UnseenCall,
          !Pure};
}

/// Without its operands.
static Cost costOfNode(const Stmt *Node, const Body &Code, unsigned Depth) {
  if (accessedPointer(Node))
    return {0, 2};
  if (const auto *Call = dyn_cast<CallExpr>(Node))
    return costOfCall(*Call, Code, Depth);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
    bool Divides =
        llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign},
                           Binary->getOpcode()) &&
        !constantValue(Binary->getRHS(), Code.Context);
    return {Divides ? Division : 1, 1, Divides, Divides};
  }
  if (isa<IfStmt, SwitchStmt, AsmStmt>(Node))
    return {1, 1, true};
  return {0, isa<UnaryOperator>(Node)};
}

static Cost costOf(const Stmt *Node, const Body &Code, unsigned Depth) {
  if (!Node)
    return {};
  Cost Total = costOfNode(Node, Code, Depth);
  for (const Stmt *Child : Node->children()) {
    Cost Part = costOf(Child, Code, Depth);
    Total.Operations += Part.Operations;
    Total.Instructions += Part.Instructions;
    Total.Irregular |= Part.Irregular;
    Total.Divisions += Part.Divisions;
  }
  if (loopBody(Node)) {
    std::optional<int64_t> Trips = constantTrips(Node, Code);
    Total.Operations *=
        std::clamp<int64_t>(Trips.value_or(UnknownTrips), 1, Most);
    Total.Instructions *= std::clamp<int64_t>(Trips.value_or(UnknownUnrolling),
                                              1, MaxUnrolledTrips);
    Total.Irregular |= !Trips;
  }
  return {std::min(Total.Operations, Most), std::min(Total.Instructions, Most),
          Total.Irregular, Total.Divisions};
}

Cost costOf(const Stmt *Node, const Body &Code) {
  return costOf(Node, Code, 0);
}

bool isMinor(const Stmt *Node, const Body &Code) {
  constexpr int64_t Share = 256;
  for (const Stmt *Outer = Node; (Outer = Code.parent(Outer));)
    Node = loopBody(Outer) ? Outer : Node;
  return std::max(costOf(Node, Code).Operations, UnknownTrips) * Share <
         costOf(Code.Function.getBody(), Code).Operations;
}

} // namespace cuahead
