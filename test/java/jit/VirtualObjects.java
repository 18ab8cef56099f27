// Checks what the compiler may leave unallocated or allocate late: boxes keep their identity and value across a
// deoptimisation, objects whose constructor arguments call out stay one object, and arrays that a loop addresses
// directly are still found after a collection has moved them.
public class VirtualObjects {
    record Pair(Object left, Object right) {}

    static final int ROUNDS = 30_000;
    static Object sink;

    static String boxes(int round, int small, long large) {
        Integer cached = small;
        Long fresh = large;
        Long alias = fresh;
        if (round < ROUNDS - 1) return cached + fresh > 0 ? "" : "negative";
        return (cached == Integer.valueOf(small)) + " " + (fresh == alias) + " " + cached + " " + fresh;
    }

    static Object tree(int depth, int round) {
        if (depth == 0) return round == ROUNDS - 1 ? "last" : null;
        return new Pair(tree(depth - 1, round), depth % 2 == 0 ? tree(depth - 1, round) : depth);
    }

    static int classify(Object value) {
        return switch (value) {
            case Pair(Pair(Object a, Integer b), Object c) when b > 1 -> 1;
            case Pair(Pair inner, Integer n) when n > 3 -> 2 + classify(inner);
            case Pair(Object a, Integer n) -> 3;
            case Pair pair -> 4;
            case null, default -> 5;
        };
    }

    static long sumWhileAllocating(int[] values, long[] totals) {
        for (int i = 0; i < values.length; i++) {
            sink = new byte[200];
            totals[i] += values[i] + (i > 0 ? totals[i - 1] : 0);
        }
        return totals[totals.length - 1];
    }

    public static void main(String[] args) {
        String boxes = "";
        Object tree = null;
        long classes = 0, sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            boxes = boxes(round, round % 200 - 150, 1000L + round);
            tree = tree(3, round);
            classes += classify(tree(round % 6, round));
            int[] values = new int[50];
            java.util.Arrays.fill(values, round);
            sum += sumWhileAllocating(values, new long[50]);
        }
        System.out.println(boxes);
        System.out.println(tree);
        System.out.println(classes + " " + sum);
    }
}
