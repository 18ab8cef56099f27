// HotSpot's everyday flags that are not in Heddle's own table. A flag in neither is unrecognised: test harnesses
// learn what a VM can do by trying flags, so accepting all of them would mislead.
#pragma once

#include <string_view>

namespace heddle {

struct HotSpotFlag {
  enum Effect {
    kHolds,    // Heddle behaves so anyway.
    kTunes,    // Ignored, with a notice.
    kRefused,  // It promises `feature`.
  };

  std::string_view name;
  bool is_switch;
  Effect when_set;      // With + or a value.
  Effect when_cleared;  // With -.
  std::string_view feature;
};

namespace hotspot_flags {

using enum HotSpotFlag::Effect;

constexpr HotSpotFlag Knob(std::string_view name) { return {name, false, kTunes, kTunes, ""}; }

constexpr HotSpotFlag Switch(std::string_view name, HotSpotFlag::Effect on = kTunes, HotSpotFlag::Effect off = kTunes) {
  return {name, true, on, off, ""};
}

constexpr HotSpotFlag MissingSwitch(std::string_view name, std::string_view feature) {
  return {name, true, kRefused, kHolds, feature};
}

constexpr HotSpotFlag MissingKnob(std::string_view name, std::string_view feature) {
  return {name, false, kRefused, kRefused, feature};
}

inline constexpr HotSpotFlag kAll[] = {
    Switch("UnlockDiagnosticVMOptions", kHolds, kHolds),
    Switch("UnlockExperimentalVMOptions", kHolds, kHolds),

    // Objects and the heap.
    Switch("UseCompressedOops", kHolds),
    Switch("UseCompressedClassPointers", kHolds),
    Switch("UseCompactObjectHeaders", kHolds),
    Switch("UseTLAB", kHolds),
    Switch("AlwaysPreTouch", kTunes, kHolds),
    Switch("ExplicitGCInvokesConcurrent", kTunes, kHolds),
    Switch("UseGCOverheadLimit", kTunes, kHolds),
    Switch("UseLargePages", kTunes, kHolds),
    Switch("UseNUMA", kTunes, kHolds),
    Switch("UseStringDeduplication", kTunes, kHolds),

    Switch("ParallelRefProcEnabled"),
    Switch("UseAdaptiveSizePolicy"),
    Switch("UseDynamicNumberOfGCThreads"),
    Switch("UseTransparentHugePages"),
    Switch("UseCMSInitiatingOccupancyOnly", kHolds),
    Knob("AdaptiveSizePolicyWeight"),
    Knob("CompressedClassSpaceSize"),
    Knob("G1ConcRefinementThreads"),
    Knob("G1MaxNewSizePercent"),
    Knob("G1NewSizePercent"),
    Knob("G1ReservePercent"),
    Knob("GCTimeRatio"),
    Knob("HeapDumpPath"),
    Knob("MaxHeapFreeRatio"),

    Knob("MetaspaceSize"),
    Knob("MinHeapFreeRatio"),
    Knob("MinHeapSize"),
    Knob("NewSize"),
    Knob("SoftMaxHeapSize"),
    Knob("SoftRefLRUPolicyMSPerMB"),
    Knob("StringTableSize"),
    Knob("TLABSize"),
    Knob("TargetSurvivorRatio"),
    MissingSwitch("UseZGC", "the Z collector"),
    MissingSwitch("UseShenandoahGC", "the Shenandoah collector"),
    MissingSwitch("UseEpsilonGC", "the Epsilon collector"),

    // The compilers.
    Switch("OmitStackTraceInFastThrow", kTunes, kHolds),
    Switch("DebugNonSafepoints"),
    Switch("DoEscapeAnalysis"),
    Switch("EliminateAllocations"),
    Switch("EliminateLocks"),
    Switch("OptimizeStringConcat"),
    Switch("SegmentedCodeCache"),
    Switch("TieredCompilation"),
    Switch("UseCodeCacheFlushing"),
    Switch("UseCountedLoopSafepoints"),
    Switch("UseLoopPredicate"),
    Switch("UseSuperWord"),
    Knob("CICompilerCount"),
    Knob("CompileThresholdScaling"),
    Knob("FreqInlineSize"),
    Knob("InitialCodeCacheSize"),
    Knob("InlineSmallCode"),
    Knob("LoopUnrollLimit"),
    Knob("MaxInlineLevel"),
    Knob("MaxInlineSize"),
    Knob("ReservedCodeCacheSize"),
    Knob("TieredStopAtLevel"),
    Knob("UseAVX"),
    MissingKnob("CompileCommand", "compiler directives"),
    MissingKnob("CompileCommandFile", "compiler directives"),
    MissingKnob("CompilerDirectivesFile", "compiler directives"),
    MissingSwitch("PreserveFramePointer", "frame pointers in compiled code"),

    // Start-up.
    Switch("AutoCreateSharedArchive", kTunes, kHolds),
    Knob("AOTCache"),
    Knob("SharedArchiveFile"),
    MissingKnob("AOTCacheOutput", "start-up archives"),
    MissingKnob("ArchiveClassesAtExit", "start-up archives"),

    // Diagnostics.
    Switch("DisableAttachMechanism", kHolds),
    Switch("EnableDynamicAgentLoading", kTunes, kHolds),
    Switch("PerfDisableSharedMem", kHolds),
    Switch("UsePerfData", kTunes, kHolds),
    Knob("ErrorFile"),
    MissingSwitch("CrashOnOutOfMemoryError", "actions on OutOfMemoryError"),
    MissingSwitch("ExitOnOutOfMemoryError", "actions on OutOfMemoryError"),
    MissingKnob("OnOutOfMemoryError", "actions on OutOfMemoryError"),
    MissingSwitch("HeapDumpOnOutOfMemoryError", "heap dumps"),
    MissingKnob("NativeMemoryTracking", "native memory tracking"),
    MissingKnob("OnError", "commands that run after a crash"),
    MissingKnob("StartFlightRecording", "the flight recorder"),
};

}  // namespace hotspot_flags
}  // namespace heddle
