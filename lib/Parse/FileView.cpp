#include "Parse/FileView.h"
#include "Parse/Arguments.h"
#include "Support/Path.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuahead {

std::string_view nvccDialectText();

static bool holdsPairOfHalves(StringRef Path) {
  return is_contained({"cuda_fp16", "cuda_bf16"}, sys::path::stem(Path));
}

/// To Clang, it makes `pair = {}` ambiguous. The constructor serves instead.
static std::string withoutRawAssignment(StringRef Header) {
  std::string Text = Header.str();
  for (StringRef Assignment : {"operator=(const __half2_raw &",
                               "operator=(const __nv_bfloat162_raw &"})
    if (size_t At = Text.find(Assignment); At != std::string::npos)
      Text[At + StringRef("operator").size()] = '_';
  return Text;
}

FileView::FileView(StringRef Directory)
    : OverlayFileSystem(vfs::createPhysicalFileSystem()), Directory(Directory),
      Memory(new vfs::InMemoryFileSystem) {
  add(DialectHeader, nvccDialectText());
  // Clang's wrapper includes it, and not every installation has cuRAND.
  add(DialectFolder + "/curand_mtgp32_kernel.h",
      "#if !defined(dim3)\n#include_next <curand_mtgp32_kernel.h>\n#endif\n");
  // This one is GCC's own, which Clang does not search for.
  add(DialectFolder + "/omp.h", R"(
#pragma once
#ifdef __cplusplus
extern "C" {
#endif
typedef struct { void *state; } omp_lock_t;
int omp_get_thread_num(void), omp_get_num_threads(void), omp_in_parallel(void),
    omp_get_max_threads(void), omp_get_num_procs(void);
void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_nested(int),
    omp_init_lock(omp_lock_t *), omp_destroy_lock(omp_lock_t *),
    omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
double omp_get_wtime(void), omp_get_wtick(void);
#ifdef __cplusplus
}
#endif
)");
  pushOverlay(Memory);
  std::ignore = setCurrentWorkingDirectory(Directory);
}

void FileView::add(const Twine &Path, StringRef Contents) {
  Memory->addFile(Path, 0, MemoryBuffer::getMemBuffer(Contents));
}

void FileView::note(const Twine &Path, std::error_code Result) {
  if (!Tried || Result != std::errc::no_such_file_or_directory)
    return;
  SmallString<256> Absolute;
  Path.toVector(Absolute);
  sys::path::make_absolute(Directory, Absolute);
  if (!isUnder(Absolute, DialectFolder))
    Tried->emplace(Name(Absolute), false);
}

ErrorOr<vfs::Status> FileView::status(const Twine &Path) {
  auto Found = OverlayFileSystem::status(Path);
  note(Path, Found.getError());
  return Found;
}

ErrorOr<std::unique_ptr<vfs::File>>
FileView::openFileForRead(const Twine &Path) {
  auto Found = OverlayFileSystem::openFileForRead(Path);
  note(Path, Found.getError());
  std::string Spelled = Path.str();
  if (Found && holdsPairOfHalves(Spelled))
    if (auto Text = (*Found)->getBuffer(Spelled)) {
      Memory->addFile(Spelled, 0,
                      MemoryBuffer::getMemBufferCopy(
                          withoutRawAssignment((*Text)->getBuffer())));
      return Memory->openFileForRead(Spelled);
    }
  return Found;
}

} // namespace cuahead
