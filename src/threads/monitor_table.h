// Where fat monitors live. One is freed only while the world is stopped, so a running thread may use the monitor that
// a lock word names until its next safepoint, with no count or check.
#pragma once

#include <cstdint>

#include "src/object/ref.h"
#include "src/threads/fat_monitor.h"
#include "src/threads/lock_word.h"

namespace heddle {

inline constinit FatMonitor* monitor_table = nullptr;

inline FatMonitor& MonitorOf(LockWord fat) { return monitor_table[fat.monitor()]; }

// Replaces `word`, which is not fat, by a monitor with the same owner and holds. False if the object's word has
// changed. If the word has an owner, that thread is the caller or is stopped.
bool TryInflate(Ref object, LockWord word);

// The world is stopped, and no collection is under way.
void DeflateIdleMonitors();
// Whether so many were inflated since then that it is worth a stop of its own.
bool IsDeflationDue();

void InitializeMonitorTable();
// Reads -XX:LockPolicy and -XX:+StressLocks. No other thread is running.
void ChooseLockPolicy();

}  // namespace heddle
