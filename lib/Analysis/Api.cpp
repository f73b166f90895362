#include "Analysis/Api.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace cuahead {
namespace {

template <class Model> struct Row {
  /// Globs, separated by spaces.
  const char *Patterns;
  Model Value;
};

/// The first row that matches wins.
template <class Model> class Table {
public:
  Table(std::initializer_list<Row<Model>> Rows) {
    for (const auto &[Patterns, Value] : Rows)
      for (StringRef Pattern : split(Patterns, ' '))
        Entries.emplace_back(cantFail(GlobPattern::create(Pattern, 256)),
                             Value);
  }

  std::optional<Model> find(StringRef Key) const {
    for (const auto &[Pattern, Value] : Entries)
      if (Pattern.match(Key))
        return Value;
    return std::nullopt;
  }

private:
  std::vector<std::pair<GlobPattern, Model>> Entries;
};

using enum Behaviour;

const Table<ApiModel> &functions() {
  static const Table<ApiModel> Functions = {
      // Allocation.
      {"cudaMalloc{,Managed,Host,Async,FromPoolAsync,Pitch,3D} cudaHostAlloc "
       "cuMemAlloc{,Managed,Host,Async,FromPoolAsync,Pitch}{,_v2,_ptsz} "
       "cuMemHostAlloc ncclMemAlloc",
       {DeviceOut}},
      {"npp[is]Malloc_*", {DeviceResult}},
      {"cuMemAddressReserve", {ReservedOut}},
      {"cuMemMap", {Map, Event::Remapping}},
      {"malloc aligned_alloc memalign valloc __builtin_{operator_new,alloca}",
       {HostResult}},
      {"calloc", {ZeroedResult}},
      {"posix_memalign", {HostOut}},
      {"cudaHostGetDevicePointer cuMemHostGetDevicePointer* "
       "cudaGetSymbolAddress",
       {AliasOut}},
      {"cu{,da}GraphicsResourceGetMappedPointer{,_v2}", {GraphicsOut}},
      {"free cudaFree* cuMemFree* npp[is]Free __builtin_operator_delete "
       "operator?delete*",
       {Release}},
      {"cudaHost{Register,Unregister} cudaMemAdvise* "
       "cudaMemPrefetchAsync* cudaStreamAttachMemAsync",
       {Pure}},

      // Launches.
      {"cudaLaunch{,Cooperative}Kernel{,_ptsz}", {LaunchArray}},
      {"cudaLaunchKernelEx", {LaunchConfig}},
      {"cudaLaunchKernelExC{,_ptsz}", {LaunchConfigArray}},
      {"cuLaunch{,Cooperative}Kernel{,_ptsz}", {LaunchDriver}},
      {"cudaGraphAddKernelNode cudaGraph{,Exec}KernelNodeSetParams",
       {LaunchNode}},
      {"cuModule{GetFunction,EnumerateFunctions} "
       "cu{,da}Library{GetKernel,EnumerateKernels}",
       {NamesKernel}},
      {"cu{,da}Graph*NodeGetParams* {swap,make,get,set}context",
       {Unfollowable}},
      {"{,_,sig,__sig}setjmp", {Opaque, Event::Resumption}},

      // Copies.
      {"cu{,da}MemcpyBatchAsync* cu{,da}Memcpy3DBatchAsync*",
       {.Effect = Borrow, .Deferred = true, .TakesArrays = true}},
      {"cudaMem{cpy,set}Async{,_ptsz}",
       {.Effect = Borrow, .Extent = {2}, .Deferred = true}},
      {"cudaMem{cpy,set}{,_ptds}", {.Effect = Borrow, .Extent = {2}}},
      // The offset into the symbol is no matter, since it is device memory.
      {"cudaMemcpy{To,From}SymbolAsync{,_ptsz}",
       {.Effect = Borrow, .Extent = {2}, .Deferred = true}},
      {"cudaMemcpy{To,From}Symbol{,_ptds}", {.Effect = Borrow, .Extent = {2}}},
      {"cuMemcpy{,HtoD,DtoH,DtoD}Async{,_v2}{,_ptsz}",
       {.Effect = Borrow,
        .Extent = {2},
        .Deferred = true,
        .TakesDriverAddresses = true}},
      {"cuMemcpy{,HtoD,DtoH,DtoD}{,_v2}{,_ptds}",
       {.Effect = Borrow, .Extent = {2}, .TakesDriverAddresses = true}},
      {"cuMem{cpy,set}*Async*",
       {.Effect = Borrow, .Deferred = true, .TakesDriverAddresses = true}},
      {"cuMem{cpy,set}*", {.Effect = Borrow, .TakesDriverAddresses = true}},
      {"cudaMem{cpy,set}*Async* cublas{Set,Get}{Vector,Matrix}Async*",
       {.Effect = Borrow, .Deferred = true}},

      // The rest of the host API. What is not listed may keep its arguments.
      {"cu{,da}DeviceRegisterAsyncNotification", {Opaque}},
      {"cudaFuncSet*", {.Effect = Borrow, .KernelArgument = 0}},
      {"cudaFuncGetAttr* "
       "cu{,da}Occupancy{MaxActive,Available,MaxPotentialCluster}*",
       {.Effect = Borrow, .KernelArgument = 1}},
      {"cu{,da}OccupancyMaxPotentialBlockSize*",
       {.Effect = Borrow, .KernelArgument = 2}},
      {"cu{,da}StreamBeginCapture{,_v2}{,_ptsz}", {Borrow, Event::Capture}},
      // Device code of old toolkits waits for its child grids with this.
      {"cudaDeviceSynchronize", {Pure, Event::Wait}},
      {"cudaMem{cpy,set}* cu{,da}Event* cu{,da}Device* "
       "cudaGet{Device,Error,LastError}* "
       "cudaPeekAtLastError cudaSetDevice* cudaThread* cu{,da}Profiler* "
       "cu{,da}Stream{Create,Destroy,Synchronize,WaitEvent,Query}* "
       "cudaStreamEndCapture cudaGraph{Launch,Instantiate,Destroy} "
       "cuCtx* cuInit cu{,da}MemGetInfo* cudaMalloc{,3D}Array nvtx* "
       "cuda{Create,Destroy}TextureObject cudaCreateChannelDesc* "
       "cu{,da}Graphics{Map,Unmap,Unregister,GLRegister}* "
       "cu{blas,fft,rand}{Create,Destroy,Plan}* "
       "cublas{Set,Get}{Vector,Matrix}* "
       "cublasSetStream* cublas[SDCZHI]{,??}[a-z]{?,??,???,????}_v2 "
       "cublas[SDCZH]gemm* cufftExec* curandGenerate*",
       {Borrow}},

      // C and C++.
      {"{,__builtin_}mem{cpy,move}", {.Effect = CopyBytes, .Extent = {2}}},
      {"{,__builtin_}memset", {.Effect = SetBytes, .Extent = {2}}},
      {"__builtin_*_overflow __builtin_{va_*,nontemporal_store}", {Opaque}},
      {"std::{move,forward,addressof,__addressof,as_const,move_if_noexcept}",
       {.Effect = Identity, .MaxParameters = 1}},
      {"__builtin_{addressof,launder,assume_aligned,expect}", {Identity}},
      {"{,v}fprintf", {.Effect = ReadsText, .Formats = true}},
      {"{,v}printf {,f}puts perror str{,n}{,case}cmp strlen ato{i,l,f}",
       {ReadsText}},
      {"{,std::}abs {,[ul],[ul]l,ull}m{in,ax}",
       {.Effect = Pure, .Arithmetic = true}},
      {"{,f}putc{,har} {,f}getc{,har} f{open,close,flush,seek,tell,eof} rewind "
       "{,s}rand{,om} [dl]rand48 clock{,64} {,u}sleep getenv assert "
       "__nvvm_isspacep* "
       "__is{Global,Shared,Constant,Local} __nv_is*_impl __builtin_assume "
       "__builtin_{constant_p,is_constant_evaluated} __{,nv_}cvta_*",
       {Pure}},
      {"{,v}s{,n}printf", {.Effect = Borrow, .Formats = true}},
      {"f{read,write}", {.Effect = Borrow, .Extent = {1, 2}}},
      {"read write memcmp", {.Effect = Borrow, .Extent = {2}}},
      {"{,f,s}scanf fgets str{,n}{cpy,cat} gettimeofday clock_gettime time",
       {Borrow}},
      {"std::{chrono::*,endl,flush,to_string,sto[ilfd],set[wfp]*,getline} "
       "std::operator{<<,>>} std::basic_{string,*stream,ios,filebuf}::* "
       "std::ios_base::*",
       {Container}},
      {"std::__detail::_List_node_base::{_M_hook,_M_unhook,_M_transfer,_M_"
       "reverse,swap}",
       {Relink}},
      {"__trap __brkpt __assert_fail __assertfail __builtin_trap abort exit",
       {Pure, Event::Exit}},

      // Device code.
      {"__ld{g,ca,cg,cs,lu}", {Read}},
      {"__ldcv", {VolatileRead}},
      {"__st{wb,cg,cs,wt}", {Write}},
      {"atomic{Add,Sub,Exch,Min,Max,Inc,Dec,CAS,And,Or,Xor}{,_block,_system}",
       {Atomic}},
      {"cudaGridDependencySynchronize", {Pure, Event::DependentLaunch}},
      {"__nanosleep __nvvm_nanosleep "
       "cooperative_groups::{,multi_}grid_group::{sync,barrier_*}",
       {Pure, Event::Wait}},
      {"__threadfence{,_system} __nvvm_{membar_gl,membar_sys,fence*} "
       "cooperative_groups::cluster_group::{sync,barrier_*} "
       "__cluster_barrier_* __nvvm_barrier_cluster*",
       {Pure, Event::Fence}},
      {"__{,nv_,c11_}atomic_* __sync_* __nvvm_{atom,mbarrier}_*",
       {Opaque, Event::Fence}},
      {"__sync{threads,warp}* __threadfence_block __barrier_sync* __shfl* "
       "__{all,any,uni,ballot}{,_sync} __match_* __reduce_*_sync __activemask "
       "__nvvm_{bar,shfl,vote,match,redux,activemask,membar_cta}* "
       "cooperative_groups::{thread_block,coalesced_group}::sync "
       "cooperative_groups::*thread_block_tile*::sync",
       {Pure, Event::Barrier}},
      {"__{h,i,b,d,}mma_* cooperative_groups::{memcpy_async,wait,wait_prior}",
       {.Effect = Borrow, .Causes = Event::Barrier, .TakesArrays = true}},
      {"cudaTriggerProgrammaticLaunchCompletion", {Pure, Event::Barrier}},
      {"cudaGraphSetConditional", {Pure}},
      {"{,__}{a,}{sin,cos,tan}{,h,pi}{,f} {,__}{exp,log}{,2,10,m1,1p}{,f} "
       "{,r}{sqrt,cbrt}{,f} {,__}{pow,fdivide,saturate}{,f} "
       "{fabs,fmin,fmax,fma,fmod,floor,ceil,round,rint,trunc,atan2,hypot}{,f} "
       "erf{,c}{,f} __{u,}mul{24,hi} __{popc,clz,ffs,brev}{,ll} "
       "__[fd]{add,sub,mul,div,ma,maf,rcp,sqrt}_r[nzud] __*_as_*",
       {.Effect = Borrow, .Arithmetic = true}},
      {"{,__}tex[123]D* __nv_tex_surf_handler", {Borrow}},
  };
  return Functions;
}

const Table<AsmModel> &opcodes() {
  static const Table<AsmModel> Opcodes = {
      {"griddepcontrol.wait", {.Causes = Event::DependentLaunch}},
      {"nanosleep*", {.Causes = Event::Wait}},
      // Only a block's own threads meet this way.
      {"{ld,atom}*.{acquire,release,acq_rel,relaxed}.cta.*",
       {.Reads = true, .Writes = true, .Causes = Event::Exchange}},
      {"{st,red}*.{release,relaxed}.cta.*",
       {.Writes = true, .Causes = Event::Exchange}},
      {"{ld,st,atom,red}*.{acquire,release,acq_rel,relaxed,mmio}*",
       {.Reads = true, .Writes = true, .Causes = Event::Fence}},
      {"ld*.volatile.shared* ld*.shared*.volatile*",
       {.Causes = Event::Exchange}},
      {"atom*.shared*", {.WritesShared = true, .Causes = Event::Exchange}},
      {"{st,red}*.shared* stmatrix* cp.async.wait*", {.WritesShared = true}},
      {"ld*.{shared,param,const}* ldmatrix* prefetch* cp.async.commit* "
       "createpolicy* "
       "tex.* tld4.* txq.* su{ld,st,q}.*",
       {}},
      {"ld*.{volatile,cv}*", {.Reads = true, .Volatile = true}},
      {"cp.async.c[ag].shared*", {.Reads = true, .WritesShared = true}},
      {"ld.* ldu.*", {.Reads = true}},
      {"st.* red.*", {.Writes = true}},
      {"atom.*", {.Reads = true, .Writes = true, .Causes = Event::Exchange}},
      {"barrier.cluster* membar.{gl,sys} fence*", {.Causes = Event::Fence}},
      {"bar.* barrier.* membar.cta shfl.* vote.* match.* redux.* activemask* "
       "elect.* mma.* movmatrix* wgmma.* griddepcontrol.launch_dependents",
       {.Causes = Event::Barrier}},
      {"exit trap brkpt ret", {.Causes = Event::Exit}},
      {"{abs,add,addc,and,bfe,bfi,bfind,bmsk,brev,clz,cnot,copysign,cos,cvt,"
       "cvta,div,dp2a,dp4a,ex2,fma,fns,isspacep,lg2,lop3,mad,mad24,madc,max,"
       "min,mov,mul,mul24,neg,not,or,popc,prmt,rcp,rem,rsqrt,sad,selp,set,"
       "setp,shf,shl,shr,sin,slct,sqrt,sub,subc,szext,tanh,testp,xor}.* "
       "v{add,sub,absdiff,min,max,avrg,set,shl,shr,mad}* .reg* .pragma",
       {}},
  };
  return Opcodes;
}

/// The opcode of a statement, past braces and a predicate.
StringRef opcodeOf(StringRef Statement) {
  constexpr const char *Filler = " \t\r\n{}";
  Statement = Statement.ltrim(Filler);
  if (Statement.starts_with("@"))
    Statement = Statement.drop_until(isSpace).ltrim(Filler);
  return Statement.take_until(isSpace);
}

} // namespace

std::optional<ApiModel> apiModel(StringRef Function) {
  return functions().find(Function);
}

std::optional<ApiModel> blockScopedModel(StringRef Function) {
  static const Table<ApiModel> Functions = {
      {"cuda::{barrier,pipeline,pipeline_shared_state}::* "
       "cuda::{init,make_pipeline,memcpy_async,pipeline_consumer_wait_prior}",
       {.Effect = Borrow, .Causes = Event::Barrier, .TakesArrays = true}}};
  return Functions.find(Function);
}

std::optional<ApiModel> intrinsicModel(StringRef Function) {
  static const Table<ApiModel> Functions = {
      {"__nv* __builtin_* __tex* __itex*",
       {.Effect = Borrow, .TakesArrays = true}}};
  return Functions.find(Function);
}

bool isArithmetic(StringRef Function) {
  return apiModel(Function).value_or(ApiModel()).Arithmetic;
}

bool keepsNothing(StringRef Function) {
  static const Table<bool> Copies = {{"cudaMem{cpy,set}*", true}};
  std::optional<ApiModel> Model = apiModel(Function);
  return Model &&
         (is_contained({Pure, Release, ReadsText, Read}, Model->Effect) ||
          Copies.find(Function));
}

bool isSynchronizer(StringRef Class) {
  static const Table<bool> Classes = {
      {"cuda::{,std::}{barrier,pipeline,__barrier}* cooperative_groups::*",
       true}};
  return Classes.find(Class).has_value();
}

bool mayAwaitCallbacks(StringRef Function) {
  static const Table<bool> Functions = {
      {"cu*{Synchronize,Query,Memcpy,GraphLaunch}* cublas*", true}};
  return Functions.find(Function).has_value();
}

bool isGroupQuery(StringRef Function) {
  static const Table<bool> Queries = {
      {"cooperative_groups::{coalesced,thread}_group::*", false},
      {"cooperative_groups::*::{size,num_threads,thread_rank}", true}};
  return Queries.find(Function).value_or(false);
}

bool isArithmeticLibrary(StringRef Function) {
  static const Table<bool> Libraries = {
      {"std::* cuda::std::* __half* __nv_{bfloat16,fp8,fp6,fp4,cvt}* dim3::* "
       "thrust::complex::*",
       true},
      {"*::* malloc __nv_* __nvvm_* __builtin_{alloca,frame,return}* __cvta_* "
       "__cluster* "
       "__fns __pipeline* __prof* {,__}surf* {,__}tex* cuda*",
       false}};
  return Libraries.find(Function).value_or(true);
}

bool isAlgorithmLibrary(StringRef Function) {
  static const Table<bool> Libraries = {
      {"thrust::* cub::* cuda::*", true}, {"*::*", false}, {"cuda*", true}};
  return Libraries.find(Function).value_or(false);
}

Part::InList roleInList(StringRef Member) {
  static const Table<Part::InList> Members = {
      {"std::_List_base::_List_impl::_M_node", Part::InList::Head},
      {"std::_List_node::_M_storage", Part::InList::Element}};
  return Members.find(Member).value_or(Part::InList::No);
}

bool isOfCLibrary(StringRef Function) {
  static const Table<bool> Functions = {
      {"{cublas,cusparse,cusolver,cufft,curand,cudnn,nccl}[A-Z]* "
       "{MPI_,H5,nc_}*",
       true}};
  return Functions.find(Function).has_value();
}

bool onlyUsesHandle(StringRef Function) {
  return Function == "cuMemRelease" ||
         Function == "cuMemGetAllocationPropertiesFromHandle";
}

bool isCollective(StringRef Function) {
  static const Table<bool> Functions = {
      {"__sync{threads,warp}* __{shfl,match,reduce}*_sync "
       "__{all,any,ballot}_sync "
       "__nvvm_{bar0,bar_warp_sync,barrier_sync,shfl_sync,redux_sync}* "
       "__nvvm_{vote,match}_*_sync* "
       "__barrier_sync cooperative_groups::thread_block::sync "
       "cooperative_groups::*thread_block_tile*::sync",
       true}};
  return Functions.find(Function).has_value();
}

bool tellsOfLaunch(StringRef Function) {
  static const Table<bool> Functions = {
      {"__nvvm_read_ptx_sreg_{laneid,lanemask*,warpsize,tid*,ntid*}", false},
      {"*::*", false},
      {"clock* __nvvm_read_ptx_sreg* *cluster* __prof* __pm? cuda*", true}};
  return Functions.find(Function).value_or(false);
}

bool asmTellsOfLaunch(StringRef Ptx) {
  return any_of(std::array{"ctaid", "cluster", "smid", "warpid", "gridid",
                           "clock", "timer", "envreg", "%pm", "_smem_size",
                           "graph_exec", "activemask", "griddepcontrol"},
                [&](StringRef Word) { return Ptx.contains(Word); });
}

bool readsGraphNode(StringRef Function) {
  static const Table<bool> Functions = {{"cu{,da}Graph*NodeGetParams*", true}};
  return Functions.find(Function).has_value();
}

bool exposesGraphNode(StringRef Member) { return Member == "devNode"; }

int64_t instructionsOf(StringRef Function) {
  static const Table<int64_t> Functions = {
      {"{pow,{,a}{sin,cos,tan},erf,[lt]gamma,fmod,norm}*", 80},
      {"{exp,log}*", 20}};
  return Functions.find(Function).value_or(4);
}

bool isOwningContainer(StringRef Class) {
  static const Table<bool> Containers = {
      {"std::{vector,deque,list,map,set,unordered_map,unordered_set} "
       "std::basic_{string,*stream} std::*_{engine,distribution} "
       "std::random_device thrust::host_vector",
       true}};
  return Containers.find(Class).has_value();
}

AsmModel asmModel(StringRef Ptx) {
  AsmModel Whole;
  // It can reach a function's parameters by their symbols.
  if (Ptx.contains("_param_"))
    Whole.Causes = Event::Unrecognised;
  for (StringRef Statement : split(Ptx, ';')) {
    StringRef Opcode = opcodeOf(Statement);
    if (Opcode.empty())
      continue;
    AsmModel Part = opcodes().find(Opcode).value_or(
        AsmModel{.Causes = Event::Unrecognised});
    ++Whole.Instructions;
    Whole.WritesShared |= Part.WritesShared;
    Whole.Reads |= Part.Reads;
    Whole.Writes |= Part.Writes;
    Whole.Volatile |= Part.Volatile;
    if (Part.Causes && Whole.Causes && Part.Causes != Whole.Causes)
      Part.Causes = Event::Unrecognised;
    if (Part.Causes)
      Whole.Causes = Part.Causes;
  }
  return Whole;
}

} // namespace cuahead
