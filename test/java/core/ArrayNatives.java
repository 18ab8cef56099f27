// Checks System.arraycopy, clone and java.lang.reflect.Array: their results, which check fails first, and its message.
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.Supplier;

public class ArrayNatives {
    static void show(String name, Supplier<Object> operation) {
        try {
            System.out.println(name + ": " + Arrays.deepToString(new Object[] {operation.get()}));
        } catch (RuntimeException | OutOfMemoryError e) {
            System.out.println(name + ": " + e);
        }
    }

    static void copy(String name, Object from, int fromIndex, Object to, int toIndex, int length) {
        show(name, () -> { System.arraycopy(from, fromIndex, to, toIndex, length); return to; });
    }

    static void set(String name, Object array, int index, Object value) {
        show(name, () -> { Array.set(array, index, value); return array; });
    }

    static void copying() {
        int[] ints = {1, 2, 3};
        Object[] mixed = {"a", 1, null};
        String[] strings = new String[3];
        copy("overlap", ints, 0, ints, 1, 2);
        copy("nothing at the end", ints, 3, ints, 3, 0);
        copy("source is no array", "a", 0, ints, 0, 1);
        copy("target is no array", mixed, 0, "a", 0, 1);
        copy("ints to objects", ints, 0, mixed, 0, 1);
        copy("objects to ints", strings, 0, ints, 0, 1);
        copy("ints to longs", ints, 0, new long[1], 0, 1);
        copy("negative source", ints, -1, ints, 0, 1);
        copy("negative target", mixed, 0, mixed, -1, 1);
        copy("negative length", ints, 0, ints, 0, -1);
        copy("end overflows", mixed, 3, mixed, 0, Integer.MAX_VALUE);
        copy("past the target", ints, 0, ints, 3, 1);
        copy("one bad element", mixed, 0, strings, 0, 3);
        show("copied before it", () -> strings);
        copy("unrelated classes", new Integer[] {1}, 0, strings, 0, 1);
        copy("unrelated arrays", new int[1][1], 0, new long[1][], 0, 1);
        show("clone", () -> new Object[] {ints.clone(), mixed.clone(), new byte[0].clone()});
    }

    static void elements() {
        show("get from no array", () -> Array.get("a", 0));
        show("get past the end", () -> Array.get(new int[1], 1));
        show("getInt from objects", () -> Array.getInt(new Integer[] {1}, 0));
        show("narrowing get", () -> Array.getByte(new int[1], 0));
        show("index before narrowing", () -> Array.getByte(new int[1], 7));
        set("null into ints", new int[1], 5, null);
        set("string into ints", new int[1], 0, "a");
        set("index before type", new String[1], 5, 1);
        set("integer into strings", new String[1], 0, 1);
        Object[] values = {true, (byte) -1, '\uffff', (short) -2, 16_777_217, Long.MIN_VALUE + 1, 0.1f, 0.1};
        for (Class<?> type : new Class<?>[] {
                 boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class}) {
            StringBuilder row = new StringBuilder(type + " takes");
            for (Object value : values) {
                Object array = Array.newInstance(type, 1);
                try {
                    Array.set(array, 0, value);
                    row.append(' ').append(type == char.class ? Array.getInt(array, 0) : Array.get(array, 0));
                } catch (IllegalArgumentException e) {
                    row.append(" -");
                }
            }
            System.out.println(row);
        }
    }

    static void creation() {
        show("two dimensions", () -> Array.newInstance(int[].class, 2, 1));
        show("void", () -> Array.newInstance(void.class, 1));
        show("negative void", () -> Array.newInstance(void.class, -1));
        show("negative behind zero", () -> Array.newInstance(int.class, 0, -2));
        show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        show("255 dimensions", () -> Array.newInstance(int.class, new int[255]));
        show("256 dimensions", () -> Array.newInstance(int[].class, new int[255]));
        show("too long", () -> new byte[Integer.MAX_VALUE - 1]);
    }

    public static void main(String[] args) {
        copying();
        elements();
        creation();
    }
}
