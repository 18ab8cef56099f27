// Checks how a NullPointerException names the null expression, and that the exceptions which the VM builds without
// their constructors behave like constructed ones.
import java.util.List;
import java.util.function.Function;

public class NullMessages {
    interface Action { void run() throws Throwable; }

    static Object sink;
    NullMessages next;
    int[] row;
    int[][] grid = {null};

    static int overwritten(String text) { text = null; return text.length(); }
    static int overwrittenBelow(String text) {
        for (int sum = 0; ; text = null) sum += text.length();
    }
    static int inHandler(String text) {
        try { throw new Error(); } catch (Error expected) { return text.length(); }
    }
    static int stepped(int[][] rows, int index) { index++; return rows[index][0]; }
    static StringBuilder nothing(StringBuilder builder, Object[] objects, List<String> list) { return null; }
    static int zero() { return 0; }
    static void recurse() { recurse(); }
    int nextRow() { return next.next.row.length; }

    static Throwable thrownBy(Action action) {
        try { action.run(); } catch (Throwable thrown) { return thrown; }
        throw new AssertionError("nothing was thrown");
    }
    static void message(Action action) { System.out.println(thrownBy(action).getMessage()); }
    static void behaviour(Action action) {
        Throwable thrown = thrownBy(action);
        thrown.initCause(new Error("cause"));
        thrown.addSuppressed(new Error("suppressed"));
        String origin = thrown.getStackTrace()[0].getMethodName();
        thrown.fillInStackTrace();
        System.out.println(thrown + " in " + origin.replaceAll("\\d", "") + ", then in "
            + thrown.getStackTrace()[0].getMethodName() + ", " + thrown.getCause() + ", " + List.of(thrown.getSuppressed()));
    }

    public static void main(String[] args) {
        NullMessages ring = new NullMessages();
        ring.next = ring;
        Function<String, Integer> length = String::length;
        message(() -> overwritten("x"));
        message(() -> overwrittenBelow(null));
        message(() -> inHandler(null));
        message(() -> stepped(new int[2][], 0));
        message(() -> new NullMessages().nextRow());
        message(() -> nothing(null, null, null).length());
        message(() -> sink = ring.next.next.next.next.next.next.row[0]);
        message(() -> sink = ring.grid[zero()][0]);
        message(() -> sink = ring.grid[zero() * zero()][0]);
        message(() -> sink = (new int[1][])[0][0]);
        message(() -> sink = new NullMessages().row.clone());
        message(() -> ((String) (Object) ring.row).length());
        message(() -> length.apply(null));
        message(() -> System.arraycopy(null, 0, null, 0, 0));
        behaviour(() -> ring.row[0]++);
        behaviour(() -> sink = ring.grid[1]);
        behaviour(() -> sink = 1 / zero());
        System.out.println(thrownBy(NullMessages::recurse).getStackTrace().length);
    }
}
