// Times the kernels of an unmodified CUDA program. The driver loads this
// library because CUDA_INJECTION64_PATH names it. Each process appends lines to
// a file of its own in the folder CUAHEAD_TIMES:
//
//   gpu sm_90 NAME
//   kernel NANOSECONDS LAUNCHES DEMANGLED-NAME
//   registers COUNT DEMANGLED-NAME
//   error TEXT
//   end
//
// The runner compiles it with the measuring machine's toolkit, as C++17.
#include <cupti.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unistd.h>

namespace {

struct Total {
  uint64_t Nanoseconds = 0, Launches = 0;
  unsigned Registers = 0;
};

struct Session {
  std::mutex Lock;
  int Output = -1;
  pid_t Owner = getpid();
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

// Later versions of both records only add fields at the end.
void CUPTIAPI readBuffer(CUcontext, uint32_t, uint8_t *Buffer, size_t,
                         size_t Filled) {
  std::lock_guard<std::mutex> Guard(State.Lock);
  // CUPTI shares one string between the records of a kernel.
  std::map<const char *, Total> Totals;
  CUpti_Activity *Record = nullptr;
  while (cuptiActivityGetNextRecord(Buffer, Filled, &Record) == CUPTI_SUCCESS) {
    if (Record->kind == CUPTI_ACTIVITY_KIND_DEVICE) {
      auto &Device = *reinterpret_cast<CUpti_ActivityDevice4 *>(Record);
      State.Devices[Device.id] =
          "sm_" + std::to_string(Device.computeCapabilityMajor) +
          std::to_string(Device.computeCapabilityMinor) + " " + Device.name;
    } else if (Record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      auto &Kernel = *reinterpret_cast<CUpti_ActivityKernel9 *>(Record);
      // A kernel that was still running at exit has no times.
      if (!Kernel.name || !Kernel.start || Kernel.end <= Kernel.start)
        continue;
      Totals[Kernel.name].Nanoseconds += Kernel.end - Kernel.start;
      ++Totals[Kernel.name].Launches;
      Totals[Kernel.name].Registers = Kernel.registersPerThread;
      State.UsedDevices.insert(Kernel.deviceId);
    }
  }
  for (const auto &[Id, Description] : State.Devices)
    if (State.UsedDevices.count(Id))
      dprintf(State.Output, "gpu %s\n", Description.c_str());
  for (const auto &[Symbol, Sum] : Totals) {
    std::string Name = demangle(Symbol);
    dprintf(State.Output, "kernel %" PRIu64 " %" PRIu64 " %s\n",
            Sum.Nanoseconds, Sum.Launches, Name.c_str());
    dprintf(State.Output, "registers %u %s\n", Sum.Registers, Name.c_str());
  }
  free(Buffer);
}

void finish() {
  // A forked child inherits this handler, but not CUPTI's threads.
  if (getpid() != State.Owner)
    return;
  succeeded(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  dprintf(State.Output, "end\n");
}

} // namespace

extern "C" int InitializeInjection() {
  const char *Folder = getenv("CUAHEAD_TIMES");
  if (!Folder)
    return 1;
  // Process ids repeat between the nodes of a cluster.
  std::string Path = std::string(Folder) + "/XXXXXX";
  State.Output = mkostemp(Path.data(), O_APPEND | O_CLOEXEC);
  if (State.Output < 0) {
    perror(("cuahead: cannot write timings to " + Path).c_str());
    return 1;
  }
  if (succeeded(cuptiActivityRegisterCallbacks(provideBuffer, readBuffer)) &&
      succeeded(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DEVICE)) &&
      succeeded(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)))
    atexit(finish);
  return 1;
}
