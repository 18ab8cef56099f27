// Checks compiled Arrays.fill at every width and range, short copies of references into old and young arrays, and the
// caller that an inlined caller-sensitive method sees.
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

public class FillsAndCallers {
    static class Other {
        static Class<?> caller() { return MethodHandles.lookup().lookupClass(); }
    }

    static int fill(int length, int from, int to, int value) {
        byte[] bytes = new byte[length];
        boolean[] flags = new boolean[length];
        char[] chars = new char[length];
        float[] floats = new float[length];
        double[] doubles = new double[length];
        long[] longs = new long[length];
        Arrays.fill(bytes, from, to, (byte) value);
        Arrays.fill(flags, from, to, value % 2 == 0);
        Arrays.fill(chars, (char) -value);
        Arrays.fill(floats, from, to, value / 3f);
        Arrays.fill(doubles, value / -7.0);
        Arrays.fill(longs, from, to, (long) value << 29);
        return Arrays.deepHashCode(new Object[] {bytes, flags, chars, floats, doubles, longs});
    }

    public static void main(String[] args) {
        long digest = 0;
        int callers = 0;
        Object[] old = new Object[70];
        System.gc();
        for (int i = 0; i < 100_000; i++) {
            int length = i % 70;
            digest = digest * 31 + fill(length, length / 6, length - length % 5 / 2, i);
            Object[] young = Arrays.copyOf(old, 70);
            young[length] = "#" + i;
            System.arraycopy(young, length, old, 69 - length, 1);
            if (Other.caller() == Other.class && MethodHandles.lookup().lookupClass() == FillsAndCallers.class) callers++;
            if (i < 99_997) continue;
            try {
                fill(4, i == 99_997 ? -1 : 3, i == 99_998 ? 2 : 5, i);
            } catch (RuntimeException e) {
                System.out.println(e);
            }
        }
        System.out.println(digest + " " + Arrays.hashCode(old) + " " + callers);
    }
}
