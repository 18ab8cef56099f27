// Checks what virtual threads promise whether or not they have stacks of their own: identity, blocking, interrupts,
// monitors, thread locals and scoped values.
import java.util.*;
import java.util.concurrent.*;

public class VirtualThreadBasics {
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    static final InheritableThreadLocal<String> COLOUR = new InheritableThreadLocal<>();
    static int counter;

    public static void main(String[] args) throws Exception {
        COLOUR.set("indigo");
        Thread named = Thread.ofVirtual().name("shuttle").unstarted(() -> {
            Thread self = Thread.currentThread();
            System.out.println(self.getName() + " virtual " + self.isVirtual() + " daemon " + self.isDaemon() + " " + COLOUR.get());
            ScopedValue.where(USER, "ada").run(() -> { Thread.yield(); System.out.println(USER.get()); });
            System.out.println("still bound " + USER.isBound());
        });
        System.out.println(named.getState());
        named.start();
        named.join();
        System.out.println(named.getState());

        Thread waiter = Thread.startVirtualThread(() -> {
            try { new CountDownLatch(1).await(); } catch (InterruptedException e) { System.out.println("interrupted"); }
        });
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        waiter.interrupt();
        waiter.join();

        Thread.ofVirtual().uncaughtExceptionHandler((thread, e) -> System.out.println("uncaught " + e))
            .start(() -> { throw new IllegalStateException("snapped"); }).join();

        int count = 200;
        CyclicBarrier allAlive = new CyclicBarrier(count);
        List<Future<Integer>> results = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) {
                int id = i;
                results.add(executor.submit(() -> {
                    allAlive.await();
                    Thread.sleep(1);
                    synchronized (VirtualThreadBasics.class) { counter++; }
                    return id;
                }));
            }
        }
        System.out.println(counter + " " + results.stream().mapToInt(Future::resultNow).sum());
    }
}
