/* Taking a bias away by a handshake: src/threads/monitors.cc and safepoint.cc. The owner locks with plain loads and
   stores, and goes in and out of native code with no fence. The two threads must never both hold the monitor.

   faults: NO_FENCE NO_SECOND_LOOK NO_CLAIM */
#define THREADS 2
#define WORDS 3
#include "tso.pml"

#define OWNER 0
#define RIVAL 1

#define WORD 0
#define STATE 1
#define TRIGGER 2

#define BIASED 0
#define BIASED_HELD 1
#define FREE 2
#define HELD 3 /* Thin or fat. */

#define RUNNING 0
#define SAFE 1

bool claim, requested;
byte first_look, holders;

inline revoke(t, word) {
#ifdef NO_SECOND_LOOK
  word = first_look;
#else
  word = load(t, WORD);
#endif
  store(t, WORD, (word == BIASED -> FREE : HELD));
  requested = false
}

inline poll() {
  if
  :: load(OWNER, TRIGGER) ->
    store_fenced(OWNER, TRIGGER, false);
#ifndef NO_CLAIM
    lock(OWNER, claim);
    if
    :: requested -> revoke(OWNER, word)
    :: else
    fi;
    unlock(OWNER, claim)
#endif
  :: else
  fi
}

inline maybe_native_call() {
  if
  :: store(OWNER, STATE, SAFE); store(OWNER, STATE, RUNNING)
  :: skip
  fi;
  poll()
}

inline hold() { holders++; assert(holders == 1) }

active proctype owner() {
  byte word, round;
  bool won;
  for (round : 1 .. 2) {
    maybe_native_call();
    word = load(OWNER, WORD);
    if
    :: word == BIASED -> store(OWNER, WORD, BIASED_HELD)
    :: else ->
      do
      :: compare_and_set(OWNER, WORD, FREE, HELD, won); if :: won -> break :: else fi
      od
    fi;
    hold();
    maybe_native_call();
    holders--;
    word = load(OWNER, WORD);
    store(OWNER, WORD, (word == BIASED_HELD -> BIASED : FREE))
  }
  store(OWNER, STATE, SAFE)
}

active proctype rival() {
  byte word;
  bool won, fenced;
  first_look = load(RIVAL, WORD);
  lock(RIVAL, claim);
  requested = true;
  store_fenced(RIVAL, TRIGGER, true);
  unlock(RIVAL, claim);
  do
  :: lock(RIVAL, claim);
    if
    :: requested && fenced && load(RIVAL, STATE) == SAFE -> revoke(RIVAL, word)
    :: else
    fi;
    won = !requested;
    unlock(RIVAL, claim);
    if :: won -> break :: else fi;
#ifndef NO_FENCE
    heavy_fence();
#endif
    fenced = true
  od;
  do
  :: compare_and_set(RIVAL, WORD, FREE, HELD, won); if :: won -> break :: else fi
  od;
  hold();
  holders--;
  store(RIVAL, WORD, FREE)
}
