// flags: -Xmx48m -Xmn4m
// Checks that old objects stay whole while they are moved between old slots by every kind of store, are read back from
// weak references and the string table, and die, so that the old generation has to be collected again and again.
import java.lang.ref.WeakReference;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;

public class OldGenerationChurn {
    static final int SLOTS = 4_000;

    record Item(int id, String name, int[] body) {
        static Item of(int id) {
            int[] body = new int[200 + id % 300];
            body[body.length - 1] = id;
            return new Item(id, ("item " + id % 9_973).intern(), body);
        }

        boolean isWhole() { return body[body.length - 1] == id && name == ("item " + id % 9_973).intern(); }
    }

    static long churn(int seed, int steps) {
        SplittableRandom random = new SplittableRandom(seed);
        Item[] plain = new Item[SLOTS];
        AtomicReferenceArray<Item> atomic = new AtomicReferenceArray<>(SLOTS);
        WeakReference<?>[] weak = new WeakReference<?>[SLOTS];
        Item[] revived = new Item[64];
        for (int i = 0; i < SLOTS; i++) {
            plain[i] = Item.of(i);
            atomic.set(i, Item.of(SLOTS + i));
        }
        long sum = 0;
        for (int step = 0; step < steps; step++) {
            int a = random.nextInt(SLOTS), b = random.nextInt(SLOTS);
            Item taken = plain[a];
            switch (step % 4) {
                case 0 -> plain[a] = atomic.getAndSet(b, taken);
                case 1 -> plain[a] = atomic.compareAndExchange(b, atomic.get(b), taken);
                case 2 -> {
                    System.arraycopy(plain, b, plain, a, 1);
                    plain[b] = taken;
                }
                default -> plain[a] = null;
            }
            weak[b] = new WeakReference<>(plain[b]);
            plain[a] = plain[a] == null ? Item.of(step) : plain[a];
            plain[b] = Item.of(step + 1);
            if (weak[a] != null && weak[a].get() instanceof Item item) revived[a % revived.length] = item;
            Item old = revived[b % revived.length];
            if (!taken.isWhole() || (old != null && !old.isWhole())) throw new AssertionError("damaged at " + step);
            sum += taken.id;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        long[] other = new long[1];
        Thread thread = Thread.ofPlatform().start(() -> other[0] = churn(1, 40_000));
        long own = churn(2, 40_000);
        thread.join();
        System.out.println(own + " " + other[0]);
    }
}
