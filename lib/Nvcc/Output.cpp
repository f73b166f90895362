#include "Nvcc/Output.h"
#include "Nvcc/LineTable.h"
#include "Nvcc/Products.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuahead {
namespace {

struct PtxFunction {
  bool IsKernel = false;
  unsigned Parameters = 0;
  Resources Own;
  FrameUses Frame;
  Products Multiplied;
  std::set<StringRef> Callees;
};
using PtxFunctions = std::map<StringRef, PtxFunction>;

/// The name in `.func (.param .b32 result) name(`.
StringRef declaredName(StringRef Rest) {
  Rest = Rest.ltrim();
  if (Rest.starts_with("("))
    Rest = Rest.split(')').second.ltrim();
  return Rest.take_until([](char C) { return C == '(' || isSpace(C); });
}

void countStatement(StringRef Statement, PtxFunction &Function,
                    const LineTable &Lines) {
  Resources &Uses = Function.Own;
  Statement = Statement.ltrim("{} \t");
  if (Statement.starts_with("@"))
    Statement = getToken(Statement).second.ltrim();
  StringRef Opcode = getToken(Statement).first;
  if (Opcode.empty() || !isLower(Opcode.front()))
    return;
  ++Uses.Instructions;
  Function.Multiplied.read(Opcode, getToken(Statement).second);
  bool Load = Opcode.starts_with("ld.");
  Uses.ReadOnlyLoads += Load && Opcode.contains(".nc");
  Uses.Prefetches += Opcode.starts_with("prefetch");
  if ((Load || Opcode.starts_with("st.")) && Opcode.contains(".local")) {
    ++Uses.LocalAccesses;
    // The loop that fills an array with zeros has no line either.
    Function.Frame.Untraced |=
        !Lines.addCurrent(Function.Frame.Accesses) && Load;
  }
  Function.Frame.Untraced |= Opcode.starts_with("cvta.local");
}

/// The product of a directive's dimensions.
unsigned threadCount(StringRef Dimensions) {
  unsigned Product = 1;
  for (StringRef Each : split(Dimensions, ','))
    if (unsigned Size; to_integer(Each.trim(), Size))
      Product *= Size;
  return Product;
}

PtxFunctions readPtx(StringRef Ptx, LineTable Lines) {
  PtxFunctions Functions;
  PtxFunction *Current = nullptr;
  bool InCall = false;
  for (StringRef Raw : split(Ptx, '\n')) {
    StringRef Line = Raw.split("//").first.trim();
    if (Raw.starts_with(".") &&
        (Line.contains(".entry ") || Line.contains(".func "))) {
      bool IsKernel = Line.contains(".entry ");
      Current = &Functions[declaredName(
          Line.split(IsKernel ? ".entry " : ".func ").second)];
      Current->IsKernel = IsKernel && !Line.starts_with(".extern");
      // Only a twin takes one of the helpers' classes.
      Current->Multiplied.skipParameters(Line.contains("N7cuahead"));
    } else if (!Current) {
      continue;
    } else if (Line.consume_front(".maxntid") ||
               Line.consume_front(".reqntid")) {
      Current->Own.MaxThreads = threadCount(Line);
    } else if (Line.starts_with(".param") && !Line.contains(';')) {
      ++Current->Parameters;
    } else if (Line.consume_front(".loc\t")) {
      Lines.moveTo(Line);
    } else if (Line.ends_with(":")) {
      Current->Multiplied.startBlock();
    } else if (InCall || Line.starts_with("call") || Line.contains(" call")) {
      // A call may take several lines.
      SmallVector<StringRef> Words;
      SplitString(Line, Words, " \t,();");
      for (StringRef Word : Words)
        if (Functions.contains(Word))
          Current->Callees.insert(Word);
      Lines.addCurrent(Current->Frame.Calls);
      InCall = !Line.contains(';');
      Current->Own.Instructions += !InCall;
    } else {
      for (; Line.contains(';'); Line = Line.split(';').second)
        countStatement(Line.split(';').first, *Current, Lines);
    }
  }
  return Functions;
}

/// The number that `Unit` follows in the line.
unsigned amount(StringRef Line, StringRef Unit) {
  unsigned Number = 0;
  if (Line.contains(Unit))
    to_integer(Line.split(Unit).first.rtrim().rsplit(' ').second, Number);
  return Number;
}

void readPtxasLog(StringRef Log, PtxFunctions &Functions) {
  Resources Unknown, *Described = &Unknown, *Entry = &Unknown;
  auto Find = [&](StringRef Symbol) {
    auto Found = Functions.find(Symbol);
    return Found == Functions.end() ? &Unknown : &Found->second.Own;
  };
  for (StringRef Line : split(Log, '\n')) {
    if (Line.contains("Compiling entry function '")) {
      Entry = Find(Line.split('\'').second.split('\'').first);
    } else if (Line.contains("Function properties for ")) {
      Described = Find(Line.split(" for ").second.trim());
    } else if (Line.contains("bytes stack frame")) {
      Described->Stack =
          std::max(Described->Stack, amount(Line, "bytes stack frame"));
      Described->Spills =
          std::max(Described->Spills, amount(Line, "bytes spill stores") +
                                          amount(Line, "bytes spill loads"));
    } else if (Line.contains(": Used ")) {
      Entry->Registers = amount(Line, "registers");
      Entry->Shared = amount(Line, "bytes smem");
    }
  }
}

void measureWithCallees(const PtxFunctions &Functions, StringRef Kernel,
                        CompiledKernel &Measured) {
  Resources &Total = Measured.Uses = Functions.at(Kernel).Own;
  Total.Roundings = Functions.at(Kernel).Multiplied.digest();
  std::vector<StringRef> Reached = {Kernel};
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (StringRef Callee : Functions.at(Reached[Next]).Callees) {
      const PtxFunction &Called = Functions.at(Callee);
      if (Called.IsKernel || is_contained(Reached, Callee))
        continue;
      Reached.push_back(Callee);
      for (auto Figure : {&Resources::Stack, &Resources::Spills,
                          &Resources::ReadOnlyLoads, &Resources::Prefetches,
                          &Resources::LocalAccesses, &Resources::Instructions})
        Total.*Figure += Called.Own.*Figure;
    }
  for (StringRef Each : Reached) {
    const FrameUses &Own = Functions.at(Each).Frame;
    set_union(Measured.Frame.Accesses, Own.Accesses);
    set_union(Measured.Frame.Calls, Own.Calls);
    Measured.Frame.Untraced |= Own.Untraced;
  }
}

std::string without(StringRef Text, StringRef Unwanted) {
  return join(split(Text, Unwanted), "");
}

CompiledKernel identify(StringRef Symbol) {
  // With -rdc, a static kernel's symbol has a prefix that differs by file.
  // It starts with its length, and may itself hold a mangled name.
  if (size_t Length = 0; Symbol.consume_front("__nv_static_") &&
                         !Symbol.consumeInteger(10, Length))
    Symbol = Symbol.substr(Length + 2);
  ItaniumPartialDemangler Demangler;
  std::string Terminated = Symbol.str();
  if (Demangler.partialDemangle(Terminated.c_str()) || !Demangler.isFunction())
    return {Name(Symbol), Terminated};
  auto Take = [](char *Allocated) {
    std::string Text = without(Allocated, "(anonymous namespace)::");
    std::free(Allocated);
    return Text;
  };
  std::string Scope =
      Take(Demangler.getFunctionDeclContextName(nullptr, nullptr));
  std::string Plain =
      without((Scope.empty() ? "" : Scope + "::") +
                  Take(Demangler.getFunctionBaseName(nullptr, nullptr)),
              "(anonymous namespace)::");
  std::string Parameters =
      Take(Demangler.getFunctionParameters(nullptr, nullptr));
  return {Name(Plain), Take(Demangler.getFunctionName(nullptr, nullptr)) +
                           without(without(Parameters, " const"), " restrict")};
}

} // namespace

std::vector<CompiledKernel> readKernels(StringRef Ptx, StringRef Log,
                                        unsigned Architecture,
                                        function_ref<Name(StringRef)> FileOf) {
  PtxFunctions Functions = readPtx(Ptx, {Ptx, FileOf});
  readPtxasLog(Log, Functions);
  std::vector<CompiledKernel> Kernels;
  for (const auto &[Symbol, Function] : Functions) {
    if (!Function.IsKernel)
      continue;
    CompiledKernel &Added = Kernels.emplace_back(identify(Symbol));
    Added.Architecture = Architecture;
    Added.Parameters = Function.Parameters;
    measureWithCallees(Functions, Symbol, Added);
  }
  return Kernels;
}

void readDiagnostics(StringRef Log, function_ref<Name(StringRef)> FileOf,
                     Compiled &Result) {
  // nvcc's front end, then the host compiler, then ptxas and nvcc itself.
  static const Regex Located(
      "^(.+)(\\(([0-9]+)\\)|:([0-9]+):[0-9]+): "
      "(catastrophic |fatal )?(error|warning|Error|Warning)[^:]*: (.*)$");
  static const Regex Unlocated(
      "^(ptxas|nvcc|cc1|cc1plus|gcc|<command-line>).*(error|fatal|warning) *: "
      "(.*)$");
  for (StringRef Line : split(Log, '\n')) {
    if (Line.starts_with(" ") || Line.starts_with("ptxas info"))
      continue;
    SmallVector<StringRef> Parts;
    Reason Found;
    StringRef Severity;
    if (Located.match(Line, &Parts)) {
      Found = {{.File = FileOf(Parts[1]), .Column = 1}, Parts[7].str()};
      to_integer(Parts[3].empty() ? Parts[4] : Parts[3], Found.Where.Line);
      Severity = Parts[6];
    } else if (Unlocated.match(Line, &Parts)) {
      Found.Text = (Parts[1] + ": " + Parts[3]).str();
      Severity = Parts[2];
    } else {
      continue;
    }
    auto &List = Severity.equals_insensitive("warning") ? Result.Warnings
                                                        : Result.Errors;
    if (!is_contained(List, Found))
      List.push_back(std::move(Found));
  }
}

std::optional<std::string> findBreakdown(StringRef Log, const Compiled &Read) {
  static const Regex Fatal(
      "^nvcc fatal|^nvcc error.*(signal|Killed)|Killed signal|[Oo]ut of memory|"
      "[Cc]ould not open output|Output file .* could not be opened");
  for (StringRef Line : split(Log, '\n'))
    if (!Line.starts_with(" ") &&
        (Fatal.match(Line) ||
         any_of(std::array{ENOSPC, EDQUOT, EFBIG, ENOMEM, EROFS},
                [&](int Code) { return Line.contains(sys::StrError(Code)); })))
      return Line.str();
  if (Read.Errors.empty())
    return Log.trim().empty() ? "it failed without a word" : Log.trim().str();
  return std::nullopt;
}

} // namespace cuahead
