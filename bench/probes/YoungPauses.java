// flags: -Xmx6g -Xmn32m
// The mean young pause beside 2 GiB of old, untouched data. A scale below 1 shrinks that data, and nothing else.
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.ToLongFunction;

public class YoungPauses {
    static byte[][][] old;
    static final byte[][] RECENT = new byte[4096][];

    static long total(ToLongFunction<GarbageCollectorMXBean> figure) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(figure).sum();
    }

    public static void main(String[] args) {
        old = new byte[Rounds.capped(args, 2048)][1024][1008];
        System.gc();
        long count = total(GarbageCollectorMXBean::getCollectionCount);
        long millis = total(GarbageCollectorMXBean::getCollectionTime);
        long start = System.nanoTime();
        for (int i = 0; i < 100_000_000; i++) RECENT[i % RECENT.length] = new byte[100];
        long elapsed = System.nanoTime() - start;
        count = total(GarbageCollectorMXBean::getCollectionCount) - count;
        millis = total(GarbageCollectorMXBean::getCollectionTime) - millis;
        System.out.println("checksum " + (old.length + RECENT[0].length));
        Rounds.printMillis("time_ms", elapsed);
        Rounds.printMillis("pause_ms", millis * 1_000_000 / Math.max(count, 1));
    }
}
