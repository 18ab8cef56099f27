// flags: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
// Checks one monitor shared by platform threads and by virtual threads that block, wait and time out on it.
import java.util.*;

public class MixedContention {
    static final int TURNS = 400;
    static final Object lock = new Object();
    static int tokens, taken;
    static long counter;

    static void run(int id) {
        try {
            for (int turn = 0; turn < TURNS; turn++) {
                synchronized (lock) {
                    long seen = counter;
                    if ((id + turn) % 50 == 0) Thread.yield();
                    counter = seen + id;
                    if (id % 2 == 0) {
                        tokens++;
                        lock.notifyAll();
                    } else {
                        while (tokens == 0) lock.wait(turn % 3);
                        tokens--;
                        taken++;
                    }
                }
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            int id = i;
            threads.add((i % 5 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(() -> run(id)));
        }
        for (Thread thread : threads) thread.join();
        System.out.println("counter " + counter + " taken " + taken + " left " + tokens);
    }
}
