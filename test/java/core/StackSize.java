// flags: -Xss512k
// Checks that -Xss bounds the main thread and new threads, and that a thread's own stack size overrides it.
public class StackSize {
    static int depth;

    static void descend() { depth++; descend(); }

    static int measure() {
        depth = 0;
        try { descend(); } catch (StackOverflowError expected) { }
        return depth;
    }

    static int measureOnThread(long stackSize) throws InterruptedException {
        int[] result = new int[1];
        Thread thread = new Thread(null, () -> result[0] = measure(), "deep", stackSize);
        thread.start();
        thread.join();
        return result[0];
    }

    public static void main(String[] args) throws Exception {
        // No frame is smaller than a return address, so 100,000 of them do not fit in 512 KB.
        int main = measure(), standard = measureOnThread(0);
        System.out.println("main thread " + (main > 1000 && main < 100_000));
        System.out.println("new thread " + (standard > 1000 && standard < 100_000));
        System.out.println("32 MB thread " + (measureOnThread(32 << 20) > 100_000));
        System.out.println("a request for 1 byte is rounded up " + (measureOnThread(1) > 20));
    }
}
