// Checks hidden classes: their names, nests, class data and lazy initialisation, that they cannot be found by name,
// and that stack traces leave out their frames.
import static java.lang.invoke.MethodHandles.Lookup.ClassOption.NESTMATE;

import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.*;
import java.util.function.*;

public class HiddenClasses {
    static int initialisations;
    private static String secret() { return "secret"; }

    static class Template implements Supplier<Object>, Consumer<Runnable> {
        static int calls;
        static { initialisations++; }
        final int fixed = calls;

        @Override public Object get() { return ++calls + " " + (Template.class == getClass()) + " " + secret(); }
        @Override public void accept(Runnable task) { task.run(); }
    }

    @SuppressWarnings("unchecked")
    static <T> T create(Lookup hidden) throws Throwable {
        return (T) hidden.findConstructor(hidden.lookupClass(), MethodType.methodType(void.class)).invoke();
    }

    public static void main(String[] args) throws Throwable {
        byte[] bytes = HiddenClasses.class.getResourceAsStream("HiddenClasses$Template.class").readAllBytes();
        Lookup first = MethodHandles.lookup().defineHiddenClass(bytes, false, NESTMATE);
        System.out.println("initialised early " + initialisations);
        Lookup second = MethodHandles.lookup().defineHiddenClassWithClassData(bytes, List.of("data"), true, NESTMATE);
        System.out.println("initialised on request " + initialisations + " " + MethodHandles.classData(second, "_", List.class));

        Class<?> type = first.lookupClass();
        System.out.println("hidden " + type.isHidden() + " name " + type.getName().startsWith("HiddenClasses$Template/")
            + " distinct " + !type.getName().equals(second.lookupClass().getName()) + " host " + type.getNestHost().getName()
            + " array " + type.arrayType().getName().equals("[L" + type.getName() + ";"));
        Supplier<Object> one = create(first), two = create(second);
        System.out.println(one.get() + ", " + one.get() + ", " + two.get());
        try { Class.forName(type.getName()); } catch (ClassNotFoundException e) { System.out.println("not found by name"); }

        var fixed = type.getDeclaredField("fixed");
        fixed.setAccessible(true);
        try { fixed.setInt(one, 5); } catch (IllegalAccessException e) { System.out.println("final fields stay final"); }

        Supplier<Object> outsider = create(MethodHandles.lookup().defineHiddenClass(bytes, true));
        try { outsider.get(); } catch (IllegalAccessError e) { System.out.println("no private access outside the nest"); }

        Consumer<Runnable> caller = create(first);
        caller.accept(() -> System.out.println(Arrays.stream(new Throwable().getStackTrace()).map(StackTraceElement::getClassName).toList()));
    }
}
