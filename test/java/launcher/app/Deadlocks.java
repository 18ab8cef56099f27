import java.util.concurrent.*;
import java.util.concurrent.locks.*;

// Deadlocks in three ways, has the VM dump its threads, and ends once the test has read the dump.
public class Deadlocks {
    static final CyclicBarrier holding = new CyclicBarrier(4);
    static final Object monitor = new Object();
    static final Lock lock = new ReentrantLock();

    static void meet() {
        try { holding.await(); } catch (InterruptedException | BrokenBarrierException e) { throw new AssertionError(e); }
    }

    static class Hen { static { meet(); Egg.touch(); } static void touch() { } }
    static class Egg { static { meet(); Hen.touch(); } static void touch() { } }

    public static void main(String[] args) throws Exception {
        Thread.ofPlatform().name("locker").daemon().start(() -> { synchronized (monitor) { meet(); lock.lock(); } });
        Thread.ofVirtual().name("syncer").start(() -> { lock.lock(); meet(); synchronized (monitor) { } });
        Thread.ofPlatform().name("hen").daemon().start(Hen::touch);
        Thread.ofPlatform().name("egg").daemon().start(Egg::touch);
        Thread.ofPlatform().name("narcissus").daemon().start(() -> {
            try { Thread.currentThread().join(); } catch (InterruptedException e) { throw new AssertionError(e); }
        });
        System.out.println("pid " + ProcessHandle.current().pid());
        System.in.read();
    }
}
