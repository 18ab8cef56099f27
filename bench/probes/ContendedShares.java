// A short critical section at 2, 8 and 64 threads that share one budget of entries. Beside the time it reports how
// unevenly the threads got them (the largest share over an even one) and the 99th percentile of sampled waits.
import java.util.Arrays;

public class ContendedShares {
    static final int SAMPLE_EVERY = 64;
    static final Object lock = new Object();
    static int left, sampled;

    static long contend(int threads, int entries) throws InterruptedException {
        long[] waits = new long[entries / SAMPLE_EVERY + threads], shares = new long[threads];
        left = entries;
        sampled = 0;
        long start = System.nanoTime();
        long total = Rounds.parallel(threads, id -> {
            for (int taken = 0; ; taken++) {
                boolean samples = taken % SAMPLE_EVERY == 0;
                long asked = samples ? System.nanoTime() : 0;
                synchronized (lock) {
                    if (left == 0) return shares[id] = taken;
                    left--;
                    if (samples) waits[sampled++] = System.nanoTime() - asked;
                }
            }
        });
        Rounds.note("entry_ns@" + threads, (double) (System.nanoTime() - start) / entries);
        Arrays.sort(waits, 0, sampled);
        Rounds.note("p99_wait_ns@" + threads, waits[sampled * 99 / 100]);
        Rounds.note("top_share@" + threads, (double) Arrays.stream(shares).max().orElseThrow() * threads / entries);
        return total;
    }

    public static void main(String[] args) throws Exception {
        int entries = Rounds.scaled(args, 3_000_000);
        Rounds.run(() -> contend(2, entries) + contend(8, entries) + contend(64, entries));
    }
}
