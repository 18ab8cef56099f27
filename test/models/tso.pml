/* x86's memory: each thread's stores wait in a queue of its own, and its loads see that queue first.
   Define THREADS and WORDS before including this. */
#define DEPTH 3

byte memory[WORDS];
typedef Buffer { byte length; byte place[DEPTH]; byte value[DEPTH] };
Buffer buffer[THREADS];
hidden byte at;

inline drain_one(t) {
  memory[buffer[t].place[0]] = buffer[t].value[0];
  for (at : 1 .. DEPTH - 1) { buffer[t].place[at - 1] = buffer[t].place[at]; buffer[t].value[at - 1] = buffer[t].value[at] }
  buffer[t].place[DEPTH - 1] = 0;
  buffer[t].value[DEPTH - 1] = 0;
  buffer[t].length--
}

#define drained(t) (buffer[t].length == 0)
#define pending(t, i, word) (buffer[t].length > i && buffer[t].place[i] == word)
#define load(t, word) \
  (pending(t, 2, word) -> buffer[t].value[2] : (pending(t, 1, word) -> buffer[t].value[1] : \
  (pending(t, 0, word) -> buffer[t].value[0] : memory[word])))

inline store(t, word, new) {
  d_step {
    buffer[t].length < DEPTH;
    buffer[t].place[buffer[t].length] = word;
    buffer[t].value[buffer[t].length] = new;
    buffer[t].length++
  }
}

/* Locked instructions wait for the thread's own queue. */
inline store_fenced(t, word, new) { d_step { drained(t); memory[word] = new } }
inline compare_and_set(t, word, old, new, won) {
  d_step { drained(t); won = memory[word] == old; memory[word] = (won -> new : memory[word]) }
}
inline lock(t, mutex) { d_step { drained(t) && !mutex; mutex = true } }
inline unlock(t, mutex) { d_step { drained(t); mutex = false } }

/* membarrier. */
inline heavy_fence() { drained(0); drained(1); drained(THREADS - 1) }

active proctype hardware() {
end:
  do
  :: d_step { !drained(0); drain_one(0) }
  :: d_step { !drained(1); drain_one(1) }
  :: d_step { !drained(THREADS - 1); drain_one(THREADS - 1) }
  od
}
