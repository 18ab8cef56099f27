// Checks that class files of every version from 45 to 69 run, with jsr and ret where the version allows them,
// and that other versions are refused.
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import java.lang.constant.*;
import java.lang.invoke.*;
import java.util.function.Consumer;

public class ClassFileVersions extends ClassLoader {
    public static void collectOnce(int x) { if (x == 19_000 || x == 19_001) System.gc(); }

    static String run(int major, int minor, Consumer<CodeBuilder> body) throws Throwable {
        var maps = major > 50 ? StackMapsOption.GENERATE_STACK_MAPS : StackMapsOption.DROP_STACK_MAPS;
        byte[] bytes = ClassFile.of(maps).build(ClassDesc.of("Versioned"), c -> c.withVersion(major, minor)
            .withFlags(ACC_PUBLIC).withMethodBody("f", MethodTypeDesc.of(CD_int, CD_int), ACC_PUBLIC | ACC_STATIC, body));
        try {
            Class<?> type = new ClassFileVersions().defineClass(null, bytes, 0, bytes.length);
            MethodHandle f = MethodHandles.publicLookup().findStatic(type, "f", MethodType.methodType(int.class, int.class));
            int digest = 0;
            for (int i = 0; i < 20_000; i++) digest = digest * 31 + (int) f.invokeExact(i);
            return "f(7)=" + (int) f.invokeExact(7) + " digest " + digest;
        } catch (LinkageError e) {
            return e.getClass().getSimpleName();
        }
    }

    static void absoluteDistance(CodeBuilder b) {
        Label positive = b.newLabel();
        b.iload(0).bipush(100).isub().dup().ifge(positive).ineg().labelBinding(positive).ireturn();
    }

    static void nestedSubroutines(CodeBuilder b) {
        Label outer = b.newLabel(), inner = b.newLabel();
        b.with(JsrInstruction.of(outer)).with(JsrInstruction.of(outer)).iload(0).ireturn();
        b.labelBinding(outer).astore(1).iinc(0, 3).with(JsrInstruction.of(inner)).with(RetInstruction.of(1));
        b.labelBinding(inner).astore(2).iload(0).iconst_5().imul().istore(0).with(RetInstruction.of(2));
    }

    // Inside the subroutine slot 1 is a reference or an int, depending on the caller, while the collector runs.
    static void slotOfTwoTypes(CodeBuilder b) {
        Label odd = b.newLabel(), subroutine = b.newLabel();
        b.iload(0).iconst_1().iand().ifne(odd).ldc(0x7654321).istore(1);
        b.with(JsrInstruction.of(subroutine)).iload(1).ireturn();
        b.labelBinding(odd).iload(0).bipush(63).iand().newarray(TypeKind.BYTE).astore(1);
        b.with(JsrInstruction.of(subroutine)).aload(1).arraylength().ireturn();
        b.labelBinding(subroutine).astore(2).iload(0)
            .invokestatic(ClassDesc.of("ClassFileVersions"), "collectOnce", MethodTypeDesc.of(CD_void, CD_int))
            .with(RetInstruction.of(2));
    }

    public static void main(String[] args) throws Throwable {
        for (int major = 44; major <= 70; major++) {
            System.out.println(major + ": " + run(major, 0, ClassFileVersions::absoluteDistance));
        }
        int[][] withMinor = {{45, 3}, {55, 7}, {56, 1}, {68, 65535}, {69, 65535}};
        for (int[] version : withMinor) {
            System.out.println(version[0] + "." + version[1] + ": " + run(version[0], version[1], ClassFileVersions::absoluteDistance));
        }
        for (int major : new int[] {45, 49, 50}) {
            System.out.println(major + " nested subroutines: " + run(major, 3, ClassFileVersions::nestedSubroutines));
        }
        System.out.println("49 slot of two types: " + run(49, 0, ClassFileVersions::slotOfTwoTypes));
    }
}
