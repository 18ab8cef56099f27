// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// Checks that virtual threads which wait for a class's initialiser give up their carrier. The initialiser here needs
// another virtual thread to run, so on a VM that pins them, as HotSpot 25 does, this program never ends.
import java.util.*;
import java.util.concurrent.*;

public class CarriersDuringClassInit {
    static final CountDownLatch started = new CountDownLatch(1), helped = new CountDownLatch(1);

    static class Slow {
        static final int VALUE;
        static {
            started.countDown();
            try { helped.await(); } catch (InterruptedException e) { throw new AssertionError(e); }
            VALUE = 42;
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.ofPlatform().start(() -> Objects.hash(Slow.VALUE));
        started.await();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            CountDownLatch asking = new CountDownLatch(20);
            List<Future<Integer>> values = new ArrayList<>();
            for (int i = 0; i < 20; i++) values.add(pool.submit(() -> { asking.countDown(); return Slow.VALUE; }));
            asking.await();
            pool.submit(helped::countDown);
            int sum = 0;
            for (Future<Integer> value : values) sum += value.get();
            System.out.println("sum " + sum);
        }
    }
}
