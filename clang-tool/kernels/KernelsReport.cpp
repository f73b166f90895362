// Prints one entry for each kernel, as text.
#include "kernels/Account.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cuahead {
namespace {

constexpr size_t MostCauses = 10;

void printRow(raw_ostream &Out, StringRef Label, const Twine &Text) {
  Out << formatv("  {0,-11}{1}\n", Label, Text);
}

void printHoldback(raw_ostream &Out, StringRef Label, const Holdback &Each) {
  printRow(Out, Label,
           (Each.Where ? describePlace(Each.Where) + ": " : "") + Each.Text);
  if (!Each.Remedy.empty())
    printRow(Out, "", "-> " + Each.Remedy);
}

void printKernel(const KernelAccount &Kernel, raw_ostream &Out) {
  WithColor(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true) << Kernel.Title;
  Out << (Kernel.Where  ? "  " + describePlace(Kernel.Where)
          : Kernel.Seen ? "  (not in these files)"
                        : "")
      << '\n';
  for (const auto &[Label, Text] : Kernel.figures())
    printRow(Out, Label, Text);
  for (const Finding *Each : Kernel.Changes)
    printRow(Out, "rewrite",
             describePlace(Each->Where) + ": " + Each->Message +
                 (Each->Proof == Standing::Assumed ? " [assumed]" : ""));
  for (const Holdback &Each : Kernel.Holdbacks)
    printHoldback(Out, "held back", Each);
  for (const Holdback &Each : Kernel.MoreAdvice)
    printHoldback(Out, "advice", Each);
  Out << '\n';
}

void printNegligible(ArrayRef<KernelAccount> Kernels, bool Everything,
                     raw_ostream &Out) {
  size_t Unlisted = 0;
  bool Any = false;
  for (const KernelAccount &Each : Kernels) {
    if (Each.matters())
      continue;
    if (!std::exchange(Any, true))
      Out << "Kernels that take too little time to be worth an edit:\n";
    if (!Each.share() && !Everything)
      ++Unlisted;
    else
      Out << formatv("  {0,-12}{1}  {2}\n",
                     Each.share() ? describeShare(Each.share()) : "did not run",
                     Each.Title, describePlace(Each.Where));
  }
  if (Unlisted)
    Out << "  " << counted(Unlisted, "kernel")
        << " that did not run; --explain lists them\n";
  if (Any)
    Out << '\n';
}

} // namespace

void printKernels(const Report &Found, bool Everything, raw_ostream &Out) {
  const Accounts All = accountFor(Found);
  for (const Profile *Source : All.Sources)
    Out << "Profile: " << describeProfile(*Source) << "\n\n";
  for (const KernelAccount &Each : All.Kernels)
    if (Each.matters())
      printKernel(Each, Out);
  printNegligible(All.Kernels, Everything, Out);

  ArrayRef<RootCause> Shown =
      ArrayRef(All.Causes).take_front(Everything ? SIZE_MAX : MostCauses);
  if (!Shown.empty())
    Out << "Left alone, by cause:\n";
  for (const RootCause &Each : Shown) {
    Out << formatv("  {0}: {1}: {2}\n", Each.extent(),
                   describePlace(Each.Example.Where), Each.Example.Text);
    if (!Each.Example.Remedy.empty())
      Out << "    -> " << Each.Example.Remedy << '\n';
  }
  if (size_t Rest = All.Causes.size() - Shown.size())
    Out << "  and " << counted(Rest, "rarer cause")
        << "; --explain lists them\n";
}

} // namespace cuahead
