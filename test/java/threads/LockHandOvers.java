// A short tour of the ways in which threads meet: a lock that one thread has made its own and others then take,
// contention, wait and notify, park, interrupts and class initialisation.
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

public class LockHandOvers {
    interface Task { void run(int id) throws InterruptedException; }

    static class Counter {
        int value;
        synchronized void add() { value++; }
    }

    static class Lazy {
        static final int[] TABLE = new int[1000];
        static { for (int i = 0; i < TABLE.length; i++) TABLE[i] = i; }
    }

    static volatile int turn;

    static void together(Thread[] threads, Task task) throws InterruptedException {
        for (int i = 0; i < threads.length; i++) {
            int id = i;
            threads[i] = new Thread(() -> {
                try { task.run(id); } catch (InterruptedException e) { System.out.println("interrupted"); }
            });
        }
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws Exception {
        Counter[] counters = new Counter[20];
        for (int i = 0; i < counters.length; i++) {
            counters[i] = new Counter();
            for (int n = 0; n < 100; n++) counters[i].add();
        }
        together(new Thread[4], id -> { for (int n = 0; n < 4000; n++) counters[n / 200].add(); });
        int total = 0;
        for (Counter counter : counters) total += counter.value;
        System.out.println(total);

        Counter baton = new Counter();
        together(new Thread[3], id -> {
            for (int n = 0; n < 100; n++) {
                synchronized (baton) {
                    while (baton.value % 3 != id) baton.wait();
                    baton.add();
                    baton.notifyAll();
                }
            }
        });
        System.out.println(baton.value);

        Thread[] pair = new Thread[2];
        together(pair, id -> {
            for (int n = 0; n < 100; n++) {
                while (turn % 2 != id) LockSupport.park();
                turn++;
                LockSupport.unpark(pair[1 - id]);
            }
        });
        System.out.println(turn);

        together(pair, id -> { if (id == 0) Thread.sleep(600_000); else pair[0].interrupt(); });

        AtomicInteger seen = new AtomicInteger();
        together(new Thread[4], id -> seen.addAndGet(Lazy.TABLE[999]));
        System.out.println(seen.get());
    }
}
