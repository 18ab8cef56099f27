/* Exit without a fence, and deflation: src/threads/fat_monitor.cc and monitor_table.cc. No thread may sleep for ever,
   and none may come to own a monitor that has been deflated.

   faults: NO_FENCE NO_SECOND_LOOK DEFLATE_UNDER_HEIR */
#define THREADS 3
#define WORDS 2
#include "tso.pml"

#define OWNED 0
#define NEEDS_HEIR 1

bool mutex, heir_is_awake, deflated;
bool queued[THREADS];
byte running;  /* Threads that stand at no safepoint. */

#define any_queued (queued[0] || queued[1] || queued[2])

inline set_heir(awake) {
  heir_is_awake = awake;
  store_fenced(me, NEEDS_HEIR, !awake && any_queued)
}

/* Any order of the queue is allowed, which covers the real one. */
inline wake_successor() {
  lock(me, mutex);
  if
  :: !heir_is_awake && any_queued ->
    set_heir(true);
    if
    :: queued[0] -> queued[0] = false
    :: queued[1] -> queued[1] = false
    :: queued[2] -> queued[2] = false
    fi
  :: else
  fi;
  unlock(me, mutex)
}

inline try_acquire() {
  compare_and_set(me, OWNED, false, true, won);
  assert(!deflated)
}

inline contend() {
  lock(me, mutex);
  if
  :: heir_is_awake -> queued[me] = true
  :: else -> set_heir(true)
  fi;
  unlock(me, mutex);
  do
  :: d_step { drained(me); running-- }
    d_step { !queued[me]; running++ }
    try_acquire();
    if :: won -> break :: else fi;
    lock(me, mutex);
    queued[me] = true;
    set_heir(false);
    unlock(me, mutex);
#ifndef NO_FENCE
    heavy_fence();
#endif
#ifndef NO_SECOND_LOOK
    if
    :: !load(me, OWNED) -> wake_successor()
    :: else
    fi
#endif
  od;
  lock(me, mutex);
  set_heir(false);
  unlock(me, mutex)
}

active [THREADS] proctype thread() {
  byte me = _pid - 1;
  bool won;
  /* The lock word is read, and the monitor joined, with no safepoint between. */
  atomic { if :: deflated -> goto done :: else -> running++ fi }
  try_acquire();
  if
  :: !won -> contend()
  :: else
  fi;
  store(me, OWNED, false);
  if
  :: load(me, NEEDS_HEIR) -> wake_successor()
  :: else
  fi;
  d_step { drained(me); running-- }
done:
  skip
}

active proctype deflater() {
end:
  d_step {
#ifndef DEFLATE_UNDER_HEIR
    !heir_is_awake &&
#endif
    running == 0 && !memory[OWNED] && !any_queued;
    deflated = true
  }
}
