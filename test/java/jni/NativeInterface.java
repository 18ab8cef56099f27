// flags: --enable-native-access=ALL-UNNAMED -Xmx64m
// Checks each group of JNI's functions, and the binding of native methods, through native_interface.c.
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Callable;

public class NativeInterface {
    static class Base {
        boolean z; byte b; char c; short s; int i; volatile long j; float f; double d; Object l;
        static long shared = 40;
        static String label = "old";

        Base(int i) { this.i = i; }
        String who() { return "base"; }
        String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
            return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l;
        }
        static double half(long value) { return value / 2.0; }
        static void fail() { throw new IllegalStateException("from Java"); }
    }

    static class Derived extends Base implements Callable<String> {
        Derived() { super(7); }
        @Override String who() { return "derived"; }
        @Override public String call() { return "called"; }
    }

    static class Defined { @Override public String toString() { return "defined by native code"; } }

    static native double sum(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l,
                             double d2, double d3, double d4, double d5, double d6, double d7, float f2, byte b2);
    static native char lastOfSix(byte b, short s, Object l, long j, boolean z, int i);
    static native short narrowToShort(int value);
    static native byte narrow(int value);
    static native boolean truthy(int value);
    static native int over_loaded(int value);
    static native int over_loaded(String[] values);
    static native int größe();
    static native int registered();
    static native void unregister();
    static native void missing(int[] values, String text);
    synchronized native boolean whileLocked(Runnable task);

    static native String[] calls(Base receiver);
    static native Object construct(Class<?> type, boolean runConstructor);
    static native void fields(Base object);
    static native void lookUp(int which);
    static native Object[] roundTrip(Method method, Field field);
    static native Class<?> define(String name, ClassLoader loader, byte[] bytes);
    static native int relations(Object object, Class<?> type);
    static native Module moduleOf(Class<?> type);

    static native long[] arrays(int[] values, double[] aborted, byte[] pinned);
    static native void region(int[] values, int start, int length);
    static native Object[] store(Object value, int index);
    static native String[] strings(String text);
    static native void stringRegion(String text, int start, int length);
    static native ByteBuffer wrap(ByteBuffer direct, ByteBuffer onHeap);

    static native int[] references();
    static native Object exceptions(int which);
    static native int monitors(Object lock);
    static native int fromNativeThread(Object lock, boolean daemon);

    static void collect() { System.gc(); }
    static boolean holds(Object lock) { return Thread.holdsLock(lock); }

    static volatile Thread attached;
    static void onAttached() {
        attached = Thread.currentThread();
        System.out.println(attached.getName() + " daemon " + attached.isDaemon() + " in " + attached.getThreadGroup().getName());
    }

    interface Action { void run() throws Exception; }

    static void attempt(Action action) {
        try { action.run(); System.out.println("no exception"); } catch (Throwable e) { System.out.println(e); }
    }

    static String escape(String text) {
        StringBuilder out = new StringBuilder();
        text.chars().forEach(c -> out.append(c > 31 && c < 127 ? String.valueOf((char) c) : "<" + c + ">"));
        return out.toString();
    }

    static void binding() {
        System.out.println(sum(true, (byte) -2, '\uffff', (short) -4, 5, 1L << 40, 0.5f, 0.25, null, 1, 2, 3, 4, 5, 6, 7f, (byte) -8));
        System.out.println((int) lastOfSix((byte) -1, (short) -2, "", 1L << 32, true, -5) + " " + narrowToShort(0x18000) + " " + narrow(0x1ff) + " " + truthy(2) + " " + truthy(0));
        System.out.println(over_loaded(1) + " " + over_loaded(new String[5]) + " " + größe() + " " + registered());
        unregister();
        attempt(NativeInterface::registered);
        attempt(() -> missing(null, null));
        NativeInterface self = new NativeInterface();
        System.out.println(self.whileLocked(NativeInterface::collect) + " " + holds(self));
    }

    static void members() throws Exception {
        for (String line : calls(new Derived())) System.out.println(line);
        System.out.println(((Base) construct(Derived.class, true)).i + " " + ((Base) construct(Derived.class, false)).i);
        attempt(() -> construct(Number.class, false));
        Base base = new Derived();
        fields(base);
        System.out.println(base.all(base.z, base.b, base.c, base.s, base.i, base.j, base.f, base.d, base.l) + " " + Base.shared + " " + (Base.label == null));
        for (int which = 0; which < 6; which++) { int chosen = which; attempt(() -> lookUp(chosen)); }
        System.out.println(Arrays.toString(roundTrip(Base.class.getDeclaredMethod("half", long.class), Base.class.getDeclaredField("j"))));
        System.out.println(relations("text", CharSequence.class) + " " + relations(new int[0], Integer.class) + " " + moduleOf(String.class));

        byte[] bytes = NativeInterface.class.getResourceAsStream("NativeInterface$Defined.class").readAllBytes();
        ClassLoader loader = new ClassLoader(null) { };
        Class<?> defined = define("NativeInterface$Defined", loader, bytes);
        System.out.println(construct(defined, true) + " " + (defined.getClassLoader() == loader));
    }

    static void data() {
        int[] values = {1, 2, 3};
        double[] aborted = {1.5};
        byte[] pinned = new byte[4];
        System.out.println(Arrays.toString(arrays(values, aborted, pinned)) + Arrays.toString(values) + Arrays.toString(aborted) + Arrays.toString(pinned));
        attempt(() -> region(values, 3, 0));
        attempt(() -> region(values, 2, 2));
        attempt(() -> region(values, 0, -1));
        attempt(() -> region(values, Integer.MAX_VALUE, 1));
        System.out.println(Arrays.toString(store("set", 1)));
        attempt(() -> store("set", 2));
        try { store(1, 0); } catch (ArrayStoreException e) { System.out.println("wrong element type"); }

        for (String text : new String[] {"plain", "caf\u00e9\0!", "\u20ac\ud83d\ude00?"}) {
            String[] copies = strings(text);
            System.out.println(escape(String.join("|", copies)) + " " + copies[0].equals(text) + " " + copies[1].equals(text));
        }
        attempt(() -> stringRegion("abc", 2, 2));

        ByteBuffer direct = ByteBuffer.allocateDirect(8).put(2, (byte) 42);
        ByteBuffer view = wrap(direct, ByteBuffer.allocate(8));
        System.out.println(view.get(0) + " " + view.capacity() + " " + direct.capacity());
    }

    static void control() {
        System.out.println(Arrays.toString(references()));
        System.out.println(exceptions(0));
        for (int which = 1; which < 4; which++) { int chosen = which; attempt(() -> exceptions(chosen)); }
        Object lock = new Object();
        System.out.println(monitors(lock) + " " + holds(lock));
        for (boolean daemon : new boolean[] {false, true}) {
            System.out.println(fromNativeThread(lock, daemon) + " alive " + attached.isAlive());
            synchronized (lock) { System.out.println("detaching released the monitor"); }
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native_interface");
        members();
        data();
        control();
        binding();
    }
}
