#include "Rules/Warnings/Threads.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuahead::warnings {

using enum Term::Kind;
using Source = Number::Source;

static constexpr int64_t WarpSize = 32;

static int64_t apart(BufferId Id) { return static_cast<int64_t>(Id) << 44; }

Setting::Setting(const Trace &Traced, const Function &Kernel,
                 const LaunchShape &Shape)
    : Traced(Traced), Kernel(Kernel), Grid(Shape.Grid), Block(Shape.Block) {
  auto Passed = [&](Name Spelling) {
    // The elements of a pack share their name.
    auto Found = Shape.Arguments.find(Spelling);
    return Found != Shape.Arguments.end() &&
                   std::ranges::count(Kernel.Parameters, Spelling,
                                      &Parameter::Spelling) == 1
               ? std::optional(Found->second)
               : std::nullopt;
  };
  for (Name Spelling : Traced.Arguments)
    Arguments.push_back(Passed(Spelling));
  for (auto [Id, Each] : enumerate(Traced.Buffers))
    Starts.push_back(Each.Parameter ? Passed(Each.Spelling) : apart(Id));
  for (auto [Root, Offset] : Shape.Offsets)
    if (BufferId Id = bufferOf(Region::root(Root)))
      Starts[Id] = apart(Id) + Offset;
}

BufferId Setting::bufferOf(Region Place) const {
  for (auto [Id, Each] : drop_begin(enumerate(Traced.Buffers))) {
    if (Place.Where == Region::Kind::Variable && !Each.Parameter &&
        !Each.Shared && Each.Spelling == Place.Spelling)
      return Id;
    if (Place.Where != Region::Kind::Root)
      continue;
    if (const Root &Pointer = Kernel.Roots[Place.Index];
        Each.Offset == Pointer.Offset &&
        Each.Parameter == unsigned(Pointer.Argument - FirstParameterRegister))
      return Id;
  }
  return 0;
}

void Setting::overlay(BufferId First, BufferId Second, int64_t Distance) {
  Starts[First] = Starts[First].value_or(apart(First));
  Starts[Second] = *Starts[First] + Distance;
}

template <class... Parts> static Number symbol(Source From, Parts... Each) {
  return {stable_hash_combine({static_cast<stable_hash>(Each)...}) | 1, 0,
          From};
}

static Number known(std::optional<int64_t> Value, const Term &Each) {
  return Value ? Number{0, *Value}
               : symbol(Each.Bits == 1 ? Source::Settings : Source::Sizes,
                        Each.Is, Each.Number);
}

/// Unknown numbers are taken not to wrap.
static std::optional<Number> linear(const Term &Each, const Number &Left,
                                    const Number &Right) {
  const Source From = std::max(Left.From, Right.From);
  const uint64_t First = Left.Known, Second = Right.Known;
  auto Made = [&](uint64_t Symbol, uint64_t Known) {
    auto Signed = static_cast<int64_t>(Known);
    return Number{
        Symbol,
        Symbol
            ? Signed
            : *fold({.Is = Convert, .Bits = Each.Bits, .Signed = Each.Signed},
                    Signed, 0),
        Symbol ? From : Source::Nothing,
        Symbol && From == Source::Data && (Left.Gathered || Right.Gathered)};
  };
  if (Each.Bits < 32)
    return std::nullopt;
  if (Each.Is == Convert)
    return Left;
  if (Each.Is == Add)
    return Made(Left.Symbol + Right.Symbol, First + Second);
  if (Each.Is == Subtract)
    return Made(Left.Symbol - Right.Symbol, First - Second);
  if (Each.Is == Multiply)
    return Made(Left.Symbol * (Right.Symbol + Second) + First * Right.Symbol,
                First * Second);
  if (Each.Is == ShiftLeft && !Right.Symbol && Second < 32)
    return Made(Left.Symbol << Second, First << Second);
  if (Left.isZero() &&
      is_contained({Divide, Remainder, And, ShiftLeft, ShiftRight}, Each.Is))
    return Number();
  return std::nullopt;
}

bool Thread::isWithin(TermId Index, TermId Bound, const Term &Test,
                      const Trace &Traced) const {
  return !Values[Index].Symbol && Values[Index].Known >= 0 &&
         Values[Index].Known < AssumedExtent &&
         (Test.EndsLoop || Traced.Numbers[Index].Indexed) &&
         Values[Bound].From == Source::Sizes && !Traced.Numbers[Bound].Indexed;
}

Number Thread::compare(const Term &Each, const Trace &Traced) const {
  const Number &Left = Values[Each.A], &Right = Values[Each.B];
  if (Left.Symbol == Right.Symbol)
    return {0, Each.Is == Less ? Left.Known < Right.Known
                               : Left.Known == Right.Known};
  if (Each.Is == Less && isWithin(Each.A, Each.B, Each, Traced))
    return {0, 1};
  if (Each.Is == Less && isWithin(Each.B, Each.A, Each, Traced))
    return {};
  // A loop makes its trips for some input, whatever its bounds are made of.
  return symbol(std::max({Each.EndsLoop ? Source::Data : Source::Settings,
                          Left.From, Right.From}),
                Each.Is, Left.Symbol, Left.Known, Right.Symbol, Right.Known);
}

Number Thread::evaluate(const Term &Each, const Setting &Launch) const {
  auto Private = [&] {
    return symbol(Source::Unclear, Values.size(), Index[0], Index[1], Index[2],
                  Block[0], Block[1], Block[2]);
  };
  switch (Each.Is) {
  case Constant:
    return {0, Each.Number};
  case ThreadIndex:
    return {0, Index[Each.Number]};
  case BlockIndex:
    return {0, Block[Each.Number]};
  case BlockSize:
    return known(Launch.Block[Each.Number], Each);
  case GridSize:
    return known(Launch.Grid[Each.Number], Each);
  case Argument:
    return known(Launch.Arguments[Each.Number], Each);
  case Unknown:
    return Private();
  case Start: {
    std::optional<int64_t> Address = Launch.Starts[Each.Number];
    if (!Address)
      return symbol(Source::Settings, Start, Each.Number);
    // Each block has shared memory of its own.
    int64_t Own = (Block[0] * 4 + Block[1] * 2 + Block[2]) << 32;
    return {0,
            *Address + (Launch.Traced.Buffers[Each.Number].Shared ? Own : 0)};
  }
  default:
    break;
  }

  const Number &Left = Values[Each.A], &Right = Values[Each.B];
  if (Each.Is == Load) {
    const Buffer &From = Launch.Traced.Buffers[Each.Number];
    if (From.MayBeWritten || From.Shared)
      return Private();
    Number Element = symbol(
        std::max(Left.From, Each.Indexed ? Source::Data : Source::Settings),
        Load, Left.Symbol, Left.Known);
    Element.Gathered = Element.From == Source::Data;
    return Element;
  }
  if (Each.Is == Select) {
    const Number &Else = Values[Each.C];
    if (!Left.Symbol || Right.key() == Else.key())
      return Left.isZero() ? Else : Right;
    Source From =
        std::max({Source::Settings, Left.From, Right.From, Else.From});
    if (From == Source::Data &&
        any_of(std::array{Left, Right, Else}, [](const Number &Part) {
          return Part.Symbol && Part.From != Source::Data;
        }))
      From = Source::Mixed;
    return symbol(From, Select, Left.Symbol, Right.Symbol, Right.Known,
                  Else.Symbol, Else.Known);
  }
  if (!Left.Symbol && !Right.Symbol)
    if (std::optional<int64_t> Folded = fold(Each, Left.Known, Right.Known))
      return {0, *Folded};
  if (Each.Is == Equal || Each.Is == Less)
    return compare(Each, Launch.Traced);
  if (std::optional<Number> Result = linear(Each, Left, Right))
    return *Result;
  if ((Each.Is == Divide || Each.Is == Remainder) &&
      isWithin(Each.A, Each.B, Each, Launch.Traced))
    return Each.Is == Divide ? Number() : Left;
  const bool StaysLarge =
      Left.Symbol && (Each.Is == Divide || Each.Is == ShiftRight);
  return symbol(std::max({StaysLarge ? Source::Sizes : Source::Settings,
                          Left.From, Right.From}),
                Each.Is, Each.Number, Each.Bits, Left.Symbol, Left.Known,
                Right.Symbol, Right.Known);
}

Thread::Thread(const Setting &Launch, Indices3 Index, Indices3 Block)
    : Index(Index), Block(Block) {
  Values.reserve(Launch.Traced.Numbers.size());
  for (const Term &Each : Launch.Traced.Numbers)
    Values.push_back(evaluate(Each, Launch));
}

std::string Thread::describe() const {
  return formatv("thread ({0}) of block ({1})", iterator_range(Index),
                 iterator_range(Block));
}

/// The points of a box, with x changing fastest.
static std::vector<Indices3>
pointsOf(const std::array<std::vector<int64_t>, 3> &Sides) {
  std::vector<Indices3> All;
  for (int64_t Z : Sides[2])
    for (int64_t Y : Sides[1])
      for (int64_t X : Sides[0])
        All.push_back({X, Y, Z});
  return All;
}

std::vector<Thread> firstThreads(const Setting &Launch, int64_t Width) {
  std::array<std::vector<int64_t>, 3> InBlock = {{{0, 1, 2, WarpSize},
                                                  {0, 1, 2},
                                                  {0, 1}}},
                                      InGrid = {{{0, 1}, {0, 1}, {0, 1}}};
  for (size_t Axis = 0; Axis < 3; ++Axis) {
    std::erase_if(InBlock[Axis], [&](int64_t Index) {
      return Index >= Launch.Block[Axis].value_or(Axis == 0 ? Width : 1);
    });
    std::erase_if(InGrid[Axis], [&](int64_t Index) {
      return Index >= Launch.Grid[Axis].value_or(1);
    });
  }
  std::vector<Thread> All;
  for (Indices3 Block : pointsOf(InGrid))
    for (Indices3 Index : pointsOf(InBlock))
      All.emplace_back(Launch, Index, Block);
  return All;
}

} // namespace cuahead::warnings
