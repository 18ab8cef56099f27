// flags: -Xmx4g
// Parks a million virtual threads, and reports the process's resident memory. A round wakes a thousand of them.
import java.nio.file.*;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

public class MillionParked {
    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[Rounds.capped(args, 1_000_000)];
        Semaphore parking = new Semaphore(0);
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                while (true) {
                    parking.release();
                    LockSupport.park();
                }
            });
        }
        parking.acquire(threads.length);
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) Rounds.note("resident_mb", Long.parseLong(line.replaceAll("\\D", "")) / 1024.0);
        }
        int woken = Math.min(1000, threads.length);
        Rounds.run(() -> {
            for (int i = 0; i < woken; i++) LockSupport.unpark(threads[i]);
            parking.acquire(woken);
            return woken;
        });
    }
}
