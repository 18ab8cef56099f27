// Checks that closing a shared Arena stops the threads that are using it before its memory goes. The memory is a mapped
// file, so an access that came too late would crash.
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.concurrent.*;

public class SharedArenaClose {
    static final int ROUNDS = 30, READERS = 3;

    static boolean readUntilClosed(MemorySegment segment, CountDownLatch reading) {
        reading.countDown();
        try {
            for (long i = 0; segment.get(ValueLayout.JAVA_BYTE, i % segment.byteSize()) == 0; i++) { }
            return false;
        } catch (IllegalStateException closed) {
            return true;
        }
    }

    public static void main(String[] args) throws Exception {
        Path file = Files.createTempFile("arena", ".bin");
        int refused = 0;
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE,
                 StandardOpenOption.DELETE_ON_CLOSE);
             ExecutorService pool = Executors.newFixedThreadPool(READERS)) {
            for (int round = 0; round < ROUNDS; round++) {
                Arena arena = Arena.ofShared();
                MemorySegment segment = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8192, arena);
                CountDownLatch reading = new CountDownLatch(READERS);
                CompletionService<Boolean> readers = new ExecutorCompletionService<>(pool);
                for (int i = 0; i < READERS; i++) readers.submit(() -> readUntilClosed(segment, reading));
                reading.await();
                arena.close();
                for (int i = 0; i < READERS; i++) if (readers.take().get()) refused++;
            }
        }
        System.out.println("readers that were refused: " + refused);
    }
}
