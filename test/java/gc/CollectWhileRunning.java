// flags: -Xmx32m -Xmn2m
// Checks that collections move the objects of threads that are allocating, blocked, waiting and parked.
import java.util.*;
import java.util.concurrent.*;

public class CollectWhileRunning {
    record Link(int value, int[] ballast, Link next) { }

    static Link chain(int length) {
        Link head = null;
        for (int i = 1; i <= length; i++) head = new Link(i, new int[100], head);
        return head;
    }

    static long sum(Link link) {
        long sum = 0;
        for (; link != null; link = link.next) sum += link.value + link.ballast[99];
        return sum;
    }

    public static void main(String[] args) throws Exception {
        BlockingQueue<Link> queue = new ArrayBlockingQueue<>(4);
        long[] total = new long[1];
        List<Callable<Object>> tasks = new ArrayList<>();
        for (int pair = 0; pair < 2; pair++) {
            tasks.add(() -> {
                for (int i = 0; i < 100; i++) queue.put(chain(100));
                return null;
            });
            tasks.add(() -> {
                for (int i = 0; i < 100; i++) {
                    Link link = queue.take();
                    synchronized (total) {
                        if (i % 50 == 25) System.gc();
                        total[0] += sum(link);
                    }
                }
                return null;
            });
        }
        try (ExecutorService pool = Executors.newCachedThreadPool()) {
            for (Future<Object> done : pool.invokeAll(tasks)) done.get();
        }
        System.out.println("total " + total[0]);
    }
}
