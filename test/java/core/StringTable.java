// flags: -Xmx48m
// Checks that literals and interned strings are one object, across classes, threads and collections,
// and that the table lets go of strings that nobody uses.
import java.util.*;

public class StringTable {
    static class Other {
        static final String CONSTANT = "warp and weft";
        static String wide() { return "\u7e54\u0000\ud83e\uddf5"; }
        static String late() { return "interned before it is a literal"; }
    }

    public static void main(String[] args) throws Exception {
        String copy = new String("warp and weft");
        System.out.println("copy " + (copy == "warp and weft") + " interned " + (copy.intern() == "warp and weft"));
        System.out.println("constant field " + (Other.class.getDeclaredField("CONSTANT").get(null) == "warp and weft"));
        String wide = new String(new int[] {0x7e54, 0, 0x1f9f5}, 0, 3);
        System.out.println("wide " + (wide.intern() == Other.wide()) + " " + Other.wide().chars().boxed().toList());
        System.out.println("latin-1 " + "caf\u00e9".equals(new String(new char[] {'c', 'a', 'f', 0xe9})) + " empty " + (new String().intern() == ""));
        String early = String.join(" ", "interned before", "it is a literal");
        System.out.println("first in wins " + (early.intern() == early) + " " + (Other.late() == early));
        System.out.println("names " + (StringTable.class.getName() == "StringTable") + " " + (Other.class.getDeclaredMethod("wide").getName() == "wide"));

        String[][] seen = new String[4][5000];
        List<Thread> threads = new ArrayList<>();
        for (String[] row : seen) {
            threads.add(Thread.ofPlatform().start(() -> Arrays.setAll(row, i -> Integer.toString(i, 7).intern())));
        }
        for (Thread thread : threads) thread.join();
        System.gc();
        int agreed = 0;
        for (int i = 0; i < seen[0].length; i++) {
            for (String[] row : seen) if (row[i] == Integer.toString(i, 7).intern()) agreed++;
        }
        System.out.println("threads agree on " + agreed);

        String filler = "x".repeat(10_000);
        long bytes = 0;
        for (int i = 0; i < 8_000; i++) bytes += Integer.toString(i).concat(filler).intern().length();
        System.out.println("interned more than the heap holds: " + (bytes > Runtime.getRuntime().maxMemory()));
    }
}
