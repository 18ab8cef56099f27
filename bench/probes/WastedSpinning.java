// Where spinning cannot help: holders that sleep, and 64 threads that compute between their entries. It reports the
// processor time of each part. Run it under `taskset -c 0` too.
public class WastedSpinning {
    static final Object lock = new Object();
    static long shared;

    static long measure(String name, int threads, Rounds.Task task) throws InterruptedException {
        long before = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
        long result = Rounds.parallel(threads, task);
        Rounds.add(name, ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() - before);
        return result;
    }

    public static void main(String[] args) throws Exception {
        int turns = Rounds.scaled(args, 50);
        Rounds.run(() -> measure("long_waits_cpu_ms", 4, id -> {
            for (int i = 0; i < turns; i++) synchronized (lock) { Thread.sleep(1); }
            return id;
        }) + measure("busy_cpu_ms", 64, id -> {
            long x = id + 1;
            for (int i = 0; i < 40 * turns; i++) {
                for (int step = 0; step < 1000; step++) x = x * 6364136223846793005L + (x >>> 33);
                synchronized (lock) { shared += x; }
            }
            return x;
        }));
    }
}
