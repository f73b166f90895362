// Times the kernels of an unmodified CUDA program. The driver loads this
// library because CUDA_INJECTION64_PATH names it. Each process appends lines to
// a file of its own in the folder CUAHEAD_TIMES:
//
//   started                  at its first launch
//   gpu sm_90 multiprocessors=132 NAME
//   kernel NANOSECONDS LAUNCHES grid=8,1,1 block=256,1,1 registers=32 shared=0
//       arguments=2:1024,3:8 DEMANGLED-NAME
//   dropped COUNT            records that CUPTI had no room for
//   unfinished COUNT         kernels that were running at the end
//   error TEXT
//   end
//
// It ends when the process does, or when a file named `stop` appears there.
// The runner compiles it with the measuring machine's toolkit, as C++17.
#include <cupti.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <unistd.h>

namespace {

using namespace std::chrono_literals;

/// The grid, then the block.
using Shape = std::array<unsigned, 6>;
/// Numbers, by the positions of their parameters.
using Numbers = std::map<size_t, int64_t>;

/// How to read each parameter that is an integer, by its position.
using Integers = std::map<size_t, int64_t (*)(const void *)>;

template <class Type> int64_t readAs(const void *Value) {
  return *static_cast<const Type *>(Value);
}

struct Kernel {
  std::string Name;
  Integers Parameters;
  /// The integers that were the same in every launch of a shape.
  std::map<Shape, Numbers> Arguments;
};

struct Session {
  std::mutex Lock, Flushing;
  int Output = -1;
  pid_t Owner = getpid();
  bool Ended = false;
  std::once_flag Started;
  std::string StopFile;
  std::map<std::string, Kernel, std::less<>> Kernels;
  std::set<CUcontext> Contexts;
  std::map<uint32_t, std::string> Devices;
  std::set<uint32_t> UsedDevices;
};

// Never destroyed: buffers still arrive while the process exits.
Session &State = *new Session;

std::string demangle(const char *Symbol) {
  // With -rdc, a static kernel's symbol has a prefix before its mangled name.
  const char *Mangled = Symbol;
  size_t Length = 0;
  int Digits = 0;
  if (sscanf(Symbol, "__nv_static_%zu_%n", &Length, &Digits) == 1 &&
      Digits + Length + 1 < strlen(Symbol))
    Mangled += Digits + Length + 1;
  if (strncmp(Mangled, "_Z", 2) != 0)
    return Mangled;
  char *Text = abi::__cxa_demangle(Mangled, nullptr, nullptr, nullptr);
  std::string Result = Text ? Text : Mangled;
  free(Text);
  return Result;
}

/// CUDA may not be asked for a kernel's parameters from inside a callback, so
/// they are read from its name, last first.
Integers integersOf(const std::string &Name) {
  static const auto &Readers =
      *new std::map<std::string, Integers::mapped_type>{
          {"int", readAs<int32_t>},
          {"unsigned int", readAs<uint32_t>},
          {"long", readAs<int64_t>},
          {"unsigned long", readAs<int64_t>},
          {"long long", readAs<int64_t>},
          {"unsigned long long", readAs<int64_t>}};
  Integers FromLast, Found;
  size_t Count = 0, End = Name.size() - 1;
  int Depth = 0;
  if (Name.empty() || Name.back() != ')')
    return {};
  for (size_t Index = End; Depth >= 0 && Index-- > 0;) {
    Depth += (Name[Index] == ')' || Name[Index] == '>') -
             (Name[Index] == '(' || Name[Index] == '<');
    if (Depth > 0 || (Depth == 0 && Name[Index] != ','))
      continue;
    size_t Begin = Name.find_first_not_of(' ', Index + 1);
    // A pack that is empty leaves a comma and no parameter.
    Count += Begin < End;
    if (auto Reader = Readers.find(Name.substr(Begin, End - Begin));
        Reader != Readers.end())
      FromLast[Count] = Reader->second;
    End = Index;
  }
  for (auto [Position, Read] : FromLast)
    Found[Count - Position] = Read;
  return Found;
}

Kernel &kernelOf(const char *Symbol) {
  if (auto Known = State.Kernels.find(Symbol); Known != State.Kernels.end())
    return Known->second;
  std::string Name = demangle(Symbol);
  return State.Kernels[Symbol] = {Name, integersOf(Name), {}};
}

void noteArguments(const char *Symbol, const Shape &Sizes, void **Values) {
  if (!Symbol || !Values)
    return;
  std::lock_guard<std::mutex> Guard(State.Lock);
  Kernel &Launched = kernelOf(Symbol);
  auto [Known, New] = Launched.Arguments.try_emplace(Sizes);
  for (auto [Position, Read] : Launched.Parameters) {
    int64_t Value = Read(Values[Position]);
    if (New)
      Known->second[Position] = Value;
    else if (auto Old = Known->second.find(Position);
             Old != Known->second.end() && Old->second != Value)
      Known->second.erase(Old);
  }
}

bool succeeded(CUptiResult Status) {
  if (Status == CUPTI_SUCCESS)
    return true;
  const char *Text = "an unknown error";
  cuptiGetResultString(Status, &Text);
  dprintf(State.Output, "error %s\n", Text);
  return false;
}

void CUPTIAPI provideBuffer(uint8_t **Buffer, size_t *Size,
                            size_t *MaxRecords) {
  *Size = 1 << 22;
  *Buffer = static_cast<uint8_t *>(malloc(*Size));
  *MaxRecords = 0;
}

struct Total {
  uint64_t Nanoseconds = 0, Launches = 0;
  unsigned Registers = 0, Shared = 0;
};

void writeTotal(const char *Symbol, const Shape &Sizes, const Total &Sum) {
  const Kernel &Launched = kernelOf(Symbol);
  std::string Arguments;
  if (auto Known = Launched.Arguments.find(Sizes);
      Known != Launched.Arguments.end())
    for (auto [Position, Value] : Known->second)
      Arguments += (Arguments.empty() ? "" : ",") + std::to_string(Position) +
                   ":" + std::to_string(Value);
  dprintf(State.Output,
          "kernel %" PRIu64 " %" PRIu64 " grid=%u,%u,%u block=%u,%u,%u "
          "registers=%u shared=%u arguments=%s %s\n",
          Sum.Nanoseconds, Sum.Launches, Sizes[0], Sizes[1], Sizes[2], Sizes[3],
          Sizes[4], Sizes[5], Sum.Registers, Sum.Shared, Arguments.c_str(),
          Launched.Name.c_str());
}

void writeDropped(CUcontext Context, uint32_t Stream) {
  size_t Dropped = 0;
  cuptiActivityGetNumDroppedRecords(Context, Stream, &Dropped);
  if (Dropped)
    dprintf(State.Output, "dropped %zu\n", Dropped);
}

// Later versions of both records only add fields at the end.
void CUPTIAPI readBuffer(CUcontext Context, uint32_t Stream, uint8_t *Buffer,
                         size_t, size_t Filled) {
  writeDropped(Context, Stream);
  std::lock_guard<std::mutex> Guard(State.Lock);
  // CUPTI shares one string between the records of a kernel.
  std::map<std::pair<const char *, Shape>, Total> Totals;
  size_t Unfinished = 0;
  CUpti_Activity *Record = nullptr;
  while (!State.Ended &&
         cuptiActivityGetNextRecord(Buffer, Filled, &Record) == CUPTI_SUCCESS) {
    if (Record->kind == CUPTI_ACTIVITY_KIND_DEVICE) {
      auto &Device = *reinterpret_cast<CUpti_ActivityDevice4 *>(Record);
      State.Devices[Device.id] =
          "sm_" + std::to_string(Device.computeCapabilityMajor) +
          std::to_string(Device.computeCapabilityMinor) +
          " multiprocessors=" + std::to_string(Device.numMultiprocessors) +
          " " + Device.name;
    } else if (Record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      auto &Ran = *reinterpret_cast<CUpti_ActivityKernel9 *>(Record);
      if (!Ran.name || !Ran.start || Ran.end <= Ran.start) {
        ++Unfinished;
        continue;
      }
      Total &Sum = Totals[{Ran.name,
                           {unsigned(Ran.gridX), unsigned(Ran.gridY),
                            unsigned(Ran.gridZ), unsigned(Ran.blockX),
                            unsigned(Ran.blockY), unsigned(Ran.blockZ)}}];
      Sum.Nanoseconds += Ran.end - Ran.start;
      ++Sum.Launches;
      Sum.Registers = Ran.registersPerThread;
      Sum.Shared = std::max<unsigned>(Sum.Shared, Ran.staticSharedMemory +
                                                      Ran.dynamicSharedMemory);
      State.UsedDevices.insert(Ran.deviceId);
    }
  }
  for (const auto &[Id, Description] : State.Devices)
    if (!State.Ended && State.UsedDevices.count(Id))
      dprintf(State.Output, "gpu %s\n", Description.c_str());
  for (const auto &[Key, Sum] : Totals)
    writeTotal(Key.first, Key.second, Sum);
  if (Unfinished)
    dprintf(State.Output, "unfinished %zu\n", Unfinished);
  free(Buffer);
}

/// A flush does not wait for kernels. One that never ends must not keep the
/// process from exiting, so another thread does the waiting.
void awaitKernels() {
  std::unique_lock<std::mutex> Guard(State.Lock);
  std::packaged_task<void()> Wait([Contexts = State.Contexts] {
    void *Driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    auto *Enter = reinterpret_cast<CUresult (*)(CUcontext)>(
        dlsym(Driver, "cuCtxSetCurrent"));
    auto *Synchronize =
        reinterpret_cast<CUresult (*)()>(dlsym(Driver, "cuCtxSynchronize"));
    for (CUcontext Each : Contexts)
      if (Enter && Synchronize && Enter(Each) == CUDA_SUCCESS)
        Synchronize();
  });
  Guard.unlock();
  std::future<void> Done = Wait.get_future();
  std::thread(std::move(Wait)).detach();
  Done.wait_for(30s);
}

void finish(bool Waits) {
  // A forked child inherits the exit handler, but not CUPTI's threads.
  if (getpid() != State.Owner)
    return;
  std::lock_guard<std::mutex> Flushing(State.Flushing);
  if (State.Ended)
    return;
  if (Waits)
    awaitKernels();
  succeeded(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  writeDropped(nullptr, 0);
  std::lock_guard<std::mutex> Guard(State.Lock);
  State.Ended = true;
  dprintf(State.Output, "end\n");
}

void finishAtExit() { finish(/*Waits=*/true); }

/// Regular flushes save most records of a process that skips its exit handlers.
void watch() {
  while (access(State.StopFile.c_str(), F_OK) != 0) {
    std::this_thread::sleep_for(50ms);
    std::lock_guard<std::mutex> Flushing(State.Flushing);
    if (State.Ended)
      return;
    cuptiActivityFlushAll(0);
  }
  finish(/*Waits=*/false);
}

void start() {
  dprintf(State.Output, "started\n");
  // The later it is registered, the sooner it runs: before CUDA shuts down.
  atexit(finishAtExit);
  // The program's signals are for its own threads.
  sigset_t All, Usual;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Usual);
  std::thread(watch).detach();
  pthread_sigmask(SIG_SETMASK, &Usual, nullptr);
}

template <class Sizes> Shape shapeOf(const Sizes &Given) {
  return {Given.gridDimX,  Given.gridDimY,  Given.gridDimZ,
          Given.blockDimX, Given.blockDimY, Given.blockDimZ};
}

void noteLaunch(CUpti_CallbackId Id, const CUpti_CallbackData &Call) {
  if (Call.callbackSite == CUPTI_API_ENTER)
    return std::call_once(State.Started, start);
  if (*static_cast<const CUresult *>(Call.functionReturnValue) != CUDA_SUCCESS)
    return;
  switch (Id) {
  case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch:
  case CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz:
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz: {
    auto &Given =
        *static_cast<const cuLaunchKernelEx_params *>(Call.functionParams);
    return noteArguments(Call.symbolName, shapeOf(*Given.config),
                         Given.kernelParams);
  }
  default:
    // The other calls' parameters start as these do.
    auto &Given = *static_cast<const cuLaunchCooperativeKernel_params *>(
        Call.functionParams);
    return noteArguments(Call.symbolName, shapeOf(Given), Given.kernelParams);
  }
}

void CUPTIAPI called(void *, CUpti_CallbackDomain Domain, CUpti_CallbackId Id,
                     const void *Data) {
  if (Domain == CUPTI_CB_DOMAIN_DRIVER_API)
    return noteLaunch(Id, *static_cast<const CUpti_CallbackData *>(Data));
  CUcontext Context = static_cast<const CUpti_ResourceData *>(Data)->context;
  std::lock_guard<std::mutex> Guard(State.Lock);
  if (Id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
    State.Contexts.insert(Context);
  else
    State.Contexts.erase(Context);
}

bool subscribe() {
  CUpti_SubscriberHandle Subscriber = nullptr;
  if (!succeeded(cuptiSubscribe(&Subscriber, called, nullptr)))
    return false;
  for (auto Id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
    cuptiEnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
  for (auto Id : {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                  CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                  CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                  CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                  CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                  CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
                  CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                  CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz})
    cuptiEnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, Id);
  return true;
}

} // namespace

extern "C" int InitializeInjection() {
  const char *Folder = getenv("CUAHEAD_TIMES");
  if (!Folder)
    return 1;
  State.StopFile = std::string(Folder) + "/stop";
  // Process ids repeat between the nodes of a cluster.
  std::string Path = std::string(Folder) + "/XXXXXX";
  State.Output = mkostemp(Path.data(), O_APPEND | O_CLOEXEC);
  if (State.Output < 0) {
    perror(("cuahead: cannot write timings to " + Path).c_str());
    return 1;
  }
  if (subscribe() &&
      succeeded(cuptiActivityRegisterCallbacks(provideBuffer, readBuffer)) &&
      succeeded(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DEVICE)) &&
      succeeded(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)))
    atexit(finishAtExit);
  return 1;
}
