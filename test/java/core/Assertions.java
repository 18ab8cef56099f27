// flags: -ea -da:Silenced -da:java.util... -ea:java.util.zip... -esa -dsa
// Checks that assertion flags select by class and by package, the most specific one winning.
import java.util.zip.CRC32;

class Checked { static void run() { assert false : "checked"; } }
class Silenced { static void run() { assert false : "silenced"; } }
class SetByLoader { static void run() { assert false : "set by loader"; } }

public class Assertions {
    static void attempt(Runnable task) {
        try { task.run(); System.out.println("passed"); } catch (AssertionError e) { System.out.println("failed: " + e.getMessage()); }
    }

    public static void main(String[] args) {
        attempt(Checked::run);
        attempt(Silenced::run);
        for (Class<?> type : new Class<?>[] {String.class, java.util.List.class, CRC32.class, Assertions.class}) {
            System.out.println(type.getName() + " " + type.desiredAssertionStatus());
        }
        // From here on the loader answers, from its copy of the VM's directives.
        Assertions.class.getClassLoader().setClassAssertionStatus("SetByLoader", false);
        attempt(SetByLoader::run);
        System.out.println(Checked.class.desiredAssertionStatus() + " " + Silenced.class.desiredAssertionStatus());
    }
}
