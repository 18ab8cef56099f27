// Checks every VarHandle access mode on instance fields, static fields, array elements and byte array views.
import java.lang.invoke.*;
import java.lang.invoke.VarHandle.AccessMode;
import java.nio.ByteOrder;
import java.util.*;

public class VarHandleModes {
    boolean z; byte b; char c; short s; int i; long j; float f; double d; String l;
    final int constant = Integer.parseInt("3");
    static long sharedLong;
    static String sharedString;

    /** Applies each mode with the variable holding `first`, and digests its result and what the variable holds after. */
    static void exercise(String title, VarHandle handle, Object first, Object second, Object... at) throws Throwable {
        List<Object> outcomes = new ArrayList<>();
        int supported = 0;
        for (AccessMode mode : AccessMode.values()) {
            if (!handle.isAccessModeSupported(mode)) continue;
            supported++;
            call(handle, AccessMode.SET, at, first);
            int operands = handle.accessModeType(mode).parameterCount() - at.length;
            if (operands == 2) outcomes.add(call(handle, mode, at, second, second));
            Object[] values = operands == 0 ? new Object[0] : operands == 1 ? new Object[] {second} : new Object[] {first, second};
            Object result = call(handle, mode, at, values);
            // A weak compare-and-set may fail for no reason.
            while (mode.name().startsWith("WEAK") && result.equals(false)) result = call(handle, mode, at, values);
            outcomes.add(result);
            outcomes.add(call(handle, AccessMode.GET, at));
        }
        System.out.println(title + ": " + supported + " modes, digest " + outcomes.toString().hashCode());
    }

    static Object call(VarHandle handle, AccessMode mode, Object[] at, Object... values) throws Throwable {
        List<Object> arguments = new ArrayList<>(Arrays.asList(at));
        arguments.addAll(Arrays.asList(values));
        return handle.toMethodHandle(mode).invokeWithArguments(arguments);
    }

    static void fails(String title, Runnable access) {
        try { access.run(); System.out.println(title + ": allowed"); }
        catch (RuntimeException e) { System.out.println(title + ": " + e.getClass().getSimpleName()); }
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Object[][] samples = {{"z", true, false}, {"b", (byte) -100, (byte) 77}, {"c", '\uff00', 'a'}, {"s", (short) -2, (short) 30_000},
            {"i", -5, 1 << 30}, {"j", 1L << 40, -3L}, {"f", -0f, 2.5f}, {"d", 1e300, -0.25}, {"l", "old", "new"}};
        for (Object[] sample : samples) {
            var field = VarHandleModes.class.getDeclaredField((String) sample[0]);
            String type = field.getType().getSimpleName();
            exercise(type + " field", lookup.unreflectVarHandle(field), sample[1], sample[2], new VarHandleModes());
            exercise(type + " element", MethodHandles.arrayElementVarHandle(field.getType().arrayType()), sample[1], sample[2],
                java.lang.reflect.Array.newInstance(field.getType(), 5), 3);
        }
        exercise("static long", lookup.findStaticVarHandle(VarHandleModes.class, "sharedLong", long.class), 7L, -1L << 33);
        exercise("static String", lookup.findStaticVarHandle(VarHandleModes.class, "sharedString", String.class), "old", "new");
        exercise("unaligned view", MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN), 1L, -2L, new byte[16], 3);

        VarHandle constant = lookup.findVarHandle(VarHandleModes.class, "constant", int.class);
        VarHandle objects = MethodHandles.arrayElementVarHandle(Object[].class);
        fails("final field", () -> constant.setVolatile(new VarHandleModes(), 1));
        fails("null holder", () -> constant.getAcquire((VarHandleModes) null));
        fails("index", () -> objects.getOpaque(new Object[1], 1));
        fails("element type", () -> objects.setRelease(new String[1], 0, 5));
        fails("wrong arguments", () -> objects.get("only one"));
    }
}
