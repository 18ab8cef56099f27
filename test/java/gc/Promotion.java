// flags: -Xms24m -Xmx24m -Xmn4m
// Checks objects of every age through many young collections: contents and identity hashes survive moving,
// old objects keep young ones alive, and promoted garbage is reclaimed.
import java.lang.ref.WeakReference;
import java.util.Arrays;

public class Promotion {
    static final class Cell {
        final int id, hash;
        final byte[] payload;
        Cell young;

        Cell(int id) {
            this.id = id;
            hash = id % 3 == 0 ? System.identityHashCode(this) : 0;
            payload = new byte[id % 200];
            Arrays.fill(payload, (byte) id);
        }

        long check() {
            if (id % 3 == 0 && hash != System.identityHashCode(this)) throw new AssertionError("the hash of " + id + " changed");
            for (byte b : payload) if (b != (byte) id) throw new AssertionError("the payload of " + id + " changed");
            return id + (young == null ? 0 : young.check());
        }
    }

    static byte[] garbage;

    public static void main(String[] args) {
        // Slots of the three rings are overwritten within one collection, after a few, and after promotion.
        Cell[][] rings = {new Cell[50], new Cell[2_000], new Cell[20_000]};
        Cell[] permanent = new Cell[1_000];
        Arrays.setAll(permanent, Cell::new);
        WeakReference<Object> dead = new WeakReference<>(new Object()), live = new WeakReference<>(permanent[1]);
        long sum = 0;
        for (int step = 0; step < 100_000; step++) {
            for (Cell[] ring : rings) {
                Cell replaced = ring[step % ring.length];
                if (replaced != null && step % 16 == 0) sum += replaced.check();
                ring[step % ring.length] = new Cell(step);
            }
            if (step % 50 == 0) permanent[step / 50 * 7 % permanent.length].young = new Cell(step);
            garbage = new byte[1_000];
        }
        System.out.println("replaced " + sum);
        System.out.println("permanent " + Arrays.stream(permanent).mapToLong(Cell::check).sum());
        System.gc();
        System.out.println("after a full collection " + Arrays.stream(permanent).mapToLong(Cell::check).sum()
            + " dead " + dead.refersTo(null) + " live " + live.refersTo(permanent[1]));
        System.out.println("-Xmx holds " + (Runtime.getRuntime().maxMemory() <= 24 << 20));
    }
}
