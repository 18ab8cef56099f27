// The flag table: every -XX flag, once. Values are fixed before the first Java thread starts.
#pragma once

#include <cstdint>
#include <string_view>

// X(type, name, default, help). Types: bool, int64_t, uint64_t (a size in bytes), double, std::string_view.
// Numbers may not be negative; src/vm/flag_parser.cc has the narrower ranges.
#define HEDDLE_FLAGS(X)                                                                                    \
  X(uint64_t, InitialHeapSize, 0, "The heap's size at the start (-Xms); 0 picks one")                      \
  X(uint64_t, MaxHeapSize, 0, "The heap's limit (-Xmx); 0 picks one")                                      \
  X(uint64_t, MaxNewSize, 0, "The young generation's size (-Xmn); 0 adapts it")                            \
  X(uint64_t, MaxRAM, 0, "The memory that default heap sizes follow from; 0 asks the system")              \
  X(double, MaxRAMPercentage, 25, "The default heap limit, as a share of memory")                          \
  X(double, MinRAMPercentage, 50, "The default heap limit where memory is under 250 MiB")                  \
  X(double, InitialRAMPercentage, 1.5625, "The default initial heap, as a share of memory")                \
  X(uint64_t, MaxDirectMemorySize, 0, "The limit of direct byte buffers; by default the heap's")           \
  X(int64_t, AutoBoxCacheMax, 128, "The largest Integer that boxing takes from a cache")                   \
  X(uint64_t, MaxMetaspaceSize, 0, "The limit of classes' metadata; 0 sets none")                          \
  X(bool, ClassUnloading, true, "Free classes that nothing can reach (-Xnoclassgc turns it off)")          \
  X(bool, UseContainerSupport, true, "Respect the memory and processor limits of the control group")       \
  X(int64_t, ActiveProcessorCount, -1, "The number of cores to assume; -1 asks the system")                \
  X(bool, UseG1GC, false, "Mark concurrently, and evacuate the old regions that pay best")                 \
  X(bool, UseConcMarkSweepGC, false, "Mark and sweep the old generation concurrently")                     \
  X(bool, UseSerialGC, false, "Collect on one thread")                                                     \
  X(bool, UseParallelGC, false, "Collect in pauses, on ParallelGCThreads threads")                         \
  X(bool, IgnoreUnrecognizedVMOptions, false, "Skip unknown options")                                      \
  X(bool, PrintFlagsFinal, false, "Print this table at the start")                                         \
  X(int64_t, MaxTenuringThreshold, 15, "Young collections that an object survives before it is promoted")  \
  X(int64_t, ParallelGCThreads, 0, "Threads that share a collection; 0 uses one for each core")            \
  X(int64_t, ConcGCThreads, 0, "Threads that mark and sweep concurrently; 0 uses a quarter as many")       \
  X(int64_t, MaxGCPauseMillis, 0, "The goal for young and mixed pauses; 0 adapts it")                      \
  X(int64_t, InitiatingHeapOccupancyPercent, -1, "G1 marks when the heap is this full; -1 adapts it")      \
  X(int64_t, CMSInitiatingOccupancyFraction, -1, "CMS marks at this percentage of the heap; -1 adapts it") \
  X(uint64_t, G1HeapRegionSize, 0, "The size of a region, under any collector; 0 picks one")               \
  X(int64_t, NewRatio, 0, "The young generation is at most the old one divided by this; 0 adapts")         \
  X(int64_t, SurvivorRatio, 0, "The survivors are at most eden divided by this; 0 picks 4")                \
  X(uint64_t, PretenureSizeThreshold, 0, "Larger objects skip the survivor regions; 0 sets no limit")      \
  X(bool, DisableExplicitGC, false, "Ignore System.gc()")                                                  \
  X(bool, PrintGC, false, "Print a line for each collection (-verbose:gc)")                                \
  X(bool, PrintGCDetails, false, "Print each collection's regions and times too (-Xlog:gc*)")              \
  X(std::string_view, GCLogFile, "stdout", "Where those lines go: stdout, stderr or a file's path")        \
  X(bool, VerifyHeap, false, "Check the heap before and after each collection")                            \
  X(bool, StressGC, false, "Collect very often")                                                           \
  X(int64_t, ThreadStackSize, 1024, "A thread's stack in KiB (-Xss)")                                      \
  X(int64_t, MaxJavaStackTraceDepth, 1024, "Frames kept in an exception's stack trace; 0 keeps all")       \
  X(bool, ShowCodeDetailsInExceptionMessages, true, "Say what was null in a NullPointerException")         \
  X(std::string_view, LockPolicy, "biased", "The first monitor state allowed: biased, thin or fat")        \
  X(bool, VMContinuations, true, "Run virtual threads on fibers; if off, each has a native thread")        \
  X(bool, StressLocks, false, "Revoke and inflate monitors at random")                                     \
  X(bool, UseCompiler, true, "Compile hot methods (-Xint turns it off)")                                   \
  X(bool, BackgroundCompilation, true, "Compile on a thread of its own (-Xcomp turns it off)")             \
  X(int64_t, CompileThreshold, 2000, "Calls of a method before it is compiled (-Xcomp sets 2)")            \
  X(int64_t, BackEdgeThreshold, 20000, "Turns of a method's loops before it is compiled in mid-loop")      \
  X(bool, PrintCompilation, false, "Print a line for each compilation and deoptimisation")                 \
  X(bool, PrintInlining, false, "Print what the compiler does with each call")                             \
  X(std::string_view, PrintIR, "", "Dump the IR after each pass for methods whose name contains this")     \
  X(std::string_view, CompileOnly, "", "Compile only methods whose name contains this")                    \
  X(int64_t, CompilationLimit, 0, "Stop after this many compilations, for bisecting; 0 never stops")       \
  X(std::string_view, DisablePasses, "", "Optional compiler passes to skip, separated by commas")          \
  X(bool, VerifyIR, false, "Check the IR after each pass, as checked builds always do")                    \
  X(bool, WritePerfMap, false, "Name compiled code for perf in /tmp/perf-<pid>.map")                       \
  X(bool, StressDeopt, false, "Deoptimise at random")                                                      \
  X(bool, TraceClassLoading, false, "Print a line for each class loaded (-verbose:class)")

namespace heddle::flags {

#define HEDDLE_DECLARE_FLAG(type, name, initial, help) inline constinit type name = initial;
HEDDLE_FLAGS(HEDDLE_DECLARE_FLAG)
#undef HEDDLE_DECLARE_FLAG

}  // namespace heddle::flags
