// flags: -Xmx256m -Djdk.trackAllThreads=false
// Checks that more virtual threads than there are warm stacks keep their frames, monitors and stack traces while
// they are moved to the heap and back, and that an abandoned one is collected.
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;

public class FrozenStacks {
    static final int THREADS = 3000, ROUNDS = 4;
    static final Semaphore arrived = new Semaphore(0);
    static volatile int round;

    static void awaitRound(int wanted) {
        arrived.release();
        while (round < wanted) LockSupport.park();
    }

    static long descend(int id, int depth, int wanted) {
        long[] kept = {id, depth};
        double half = id / 2.0;
        if (depth > 0) return descend(id, depth - 1, wanted) * 3 + kept[0] + kept[1] + (long) half;
        awaitRound(wanted);
        return wanted;
    }

    static long work(int id) {
        Object own = new Object();
        long sum = 0;
        for (int wanted = 1; wanted <= ROUNDS; wanted++) {
            for (int i = 0; i < 10; i++) synchronized (own) { sum++; }
            if (id % 7 != wanted) sum += descend(id, id % 11, wanted);
            else synchronized (own) { sum += descend(id, 1, wanted) + (Thread.holdsLock(own) ? 1 : -1); }
            if (Thread.holdsLock(own)) throw new AssertionError();
        }
        return sum;
    }

    static WeakReference<Object> abandon() throws InterruptedException {
        AtomicReference<WeakReference<Object>> watched = new AtomicReference<>();
        Thread thread = Thread.startVirtualThread(() -> {
            Object local = new Object();
            watched.set(new WeakReference<>(local));
            while (local.hashCode() != 0) LockSupport.park();
        });
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        return watched.get();
    }

    public static void main(String[] args) throws Exception {
        LongAdder total = new LongAdder();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int id = i;
            threads.add(Thread.startVirtualThread(() -> total.add(work(id))));
        }
        for (int next = 1; next <= ROUNDS; next++) {
            arrived.acquire(THREADS);
            if (next % 2 == 0) System.gc();
            Thread sample = threads.get(5);
            while (sample.getState() != Thread.State.WAITING) Thread.sleep(1);
            System.out.println(Arrays.stream(sample.getStackTrace()).filter(f -> f.getMethodName().equals("descend")).count());
            round = next;
            threads.forEach(LockSupport::unpark);
        }
        for (Thread thread : threads) thread.join();
        System.out.println("total " + total);

        WeakReference<Object> local = abandon();
        for (int i = 0; i < 100 && !local.refersTo(null); i++) { System.gc(); Thread.sleep(10); }
        System.out.println("abandoned stack collected " + local.refersTo(null));
    }
}
