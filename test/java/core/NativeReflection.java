// flags: -Djdk.reflect.useNativeAccessorOnly=true
// Checks Method.invoke and Constructor.newInstance as the VM itself performs them, and the rarer natives of Class.
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

public class NativeReflection {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.RECORD_COMPONENT})
    @interface Mark { long number() default 1L << 40; float ratio() default 0.5f; double scale() default 2.5; String text() default "t"; }

    sealed interface Shape permits Square, Circle { default String name() { return "shape"; } }
    record Square(@Mark(ratio = 1.5f) List<@Mark String> sides) implements Shape { }
    static final class Circle implements Shape {
        @Mark(number = 3, scale = -1) int radius;
        Circle(long radius) { if (radius < 0) throw new ArithmeticException("negative"); }
        @Override public @Mark(text = "result") String name() { return "circle"; }
    }
    abstract static class Abstract { }

    static double widen(long whole, double real, CharSequence text) { return whole + real + text.length(); }
    static void nothing() { }

    static void show(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (InvocationTargetException e) {
            System.out.println("wrapped " + e.getCause());
        } catch (Throwable e) {
            System.out.println(e);
        }
    }

    static String sorted(Class<?>[] classes) { return Arrays.stream(classes).map(Class::getName).sorted().toList().toString(); }

    public static void main(String[] args) throws Exception {
        Method widen = NativeReflection.class.getDeclaredMethod("widen", long.class, double.class, CharSequence.class);
        show(() -> widen.invoke(null, 'a', 0.5f, "xy"));
        show(() -> widen.invoke(null, 1.0, 1, ""));
        show(() -> widen.invoke(null, 1, 1, 1));
        show(() -> widen.invoke(null, 1));
        show(() -> NativeReflection.class.getDeclaredMethod("nothing").invoke("ignored", (Object[]) null));

        Method name = Shape.class.getMethod("name");
        show(() -> name.invoke(new Circle(1)) + " " + name.invoke(new Square(null)));
        show(() -> name.invoke("text"));
        show(() -> Circle.class.getDeclaredConstructor(long.class).newInstance((byte) 2).name());
        show(() -> Circle.class.getDeclaredConstructor(long.class).newInstance(-1));
        show(() -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(MethodHandles.zero(int.class), (Object) null));
        try { Abstract.class.getDeclaredConstructor().newInstance(); } catch (InstantiationException e) { System.out.println("abstract"); }

        for (String className : new String[] {"java/lang/String", "no.Such", "[Lno.Such;", "[[I", "[V", "int", "", "a..b", "[Ljava.lang.String"}) {
            show(() -> Class.forName(className, false, null));
        }
        for (Class<?> type : new Class<?>[] {int.class, void.class, Shape[].class, Shape.class, Square.class, new Object() { }.getClass()}) {
            System.out.println(type + " " + type.getSuperclass() + Arrays.toString(type.getInterfaces()) + type.getNestHost() + " "
                + type.getDeclaringClass() + " " + type.getEnclosingMethod() + " '" + type.getSimpleName() + "' " + type.isRecord()
                + " " + type.isSealed() + " " + type.accessFlags().size() + " " + type.getDeclaredFields().length);
        }
        System.out.println(sorted(Shape.class.getPermittedSubclasses()) + sorted(NativeReflection.class.getDeclaredClasses()));
        System.out.println(sorted(Circle.class.getNestMembers()));
        System.out.println(Arrays.stream(Class.class.getDeclaredFields()).anyMatch(field -> field.getName().contains(":")));

        var component = Square.class.getRecordComponents()[0];
        System.out.println(component.getAccessor() + " " + component.getGenericType() + " " + component.getAnnotation(Mark.class).ratio());
        System.out.println(Square.class.getDeclaredConstructors()[0].getParameters()[0]);
        Mark onField = Circle.class.getDeclaredField("radius").getAnnotatedType().getAnnotation(Mark.class);
        Mark onResult = Circle.class.getMethod("name").getAnnotatedReturnType().getAnnotation(Mark.class);
        System.out.println(onField.number() + " " + onField.scale() + " " + onResult.number() + " " + onResult.text());
    }
}
