// Writes to an address that is never mapped, which takes the VM down.
@SuppressWarnings("removal")
public class Crash {
    static void poke(sun.misc.Unsafe unsafe) {
        unsafe.putAddress(8, 1);
    }

    public static void main(String[] args) throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        poke((sun.misc.Unsafe) field.get(null));
    }
}
