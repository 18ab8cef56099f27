// flags: -Xmx64m -XX:MaxMetaspaceSize=48m
// Checks that hidden classes and loaders are freed to stay under the metadata limit, that a stack trace keeps its
// classes, and that the limit gives an OutOfMemoryError when they are all in use.
import java.lang.classfile.ClassFile;
import java.lang.constant.*;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.util.*;

public class HiddenClassUnloading {
    static final ClassDesc THROWABLE = ConstantDescs.CD_Throwable;
    static final byte[] CODE = ClassFile.of().build(ClassDesc.of("Generated"), c -> {
        c.withFlags(ClassFile.ACC_PUBLIC).withMethodBody("make", MethodTypeDesc.of(THROWABLE), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
            b -> b.new_(THROWABLE).dup().invokespecial(THROWABLE, "<init>", ConstantDescs.MTD_void).areturn());
        for (int i = 0; i < 200; i++) c.withMethodBody("filler" + i, ConstantDescs.MTD_void, ClassFile.ACC_STATIC, b -> b.return_());
    });

    static class Own extends ClassLoader {
        final Class<?> generated = defineClass(null, CODE, 0, CODE.length);
    }

    static Throwable kept;

    static WeakReference<Own> throwFromOwnLoader() throws Throwable {
        Own loader = new Own();
        kept = (Throwable) loader.generated.getMethod("make").invoke(null);
        return new WeakReference<>(loader);
    }

    static boolean isCollected(WeakReference<?> reference, int attempts) throws InterruptedException {
        for (int i = 0; i < attempts && !reference.refersTo(null); i++) { System.gc(); Thread.sleep(5); }
        return reference.refersTo(null);
    }

    public static void main(String[] args) throws Throwable {
        int made = 0;
        for (int i = 0; i < 2000; i++) {
            MethodHandles.Lookup hidden = MethodHandles.lookup().defineHiddenClass(CODE, true);
            if (hidden.findStatic(hidden.lookupClass(), "make", MethodType.methodType(Throwable.class)).invoke() != null) made++;
            if (new Own().generated.getName().equals("Generated")) made++;
        }
        System.out.println("made " + made);

        WeakReference<Own> loader = throwFromOwnLoader();
        System.out.println("collected under a stack trace " + isCollected(loader, 3) + ", top " + kept.getStackTrace()[0].getMethodName());
        kept = null;
        System.out.println("collected without it " + isCollected(loader, 200));

        List<Own> loaders = new ArrayList<>();
        try {
            while (true) loaders.add(new Own());
        } catch (OutOfMemoryError e) {
            loaders.clear();
            System.out.println(e.getMessage().contains("space") ? "out of metadata space" : e.getMessage());
        }
        System.out.println("afterwards " + new Own().generated.getName());
    }
}
