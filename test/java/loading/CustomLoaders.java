// Checks the three built-in loaders, parent-first and child-first delegation, loading from a jar and a folder,
// and that threads which load one class at once all get the same one.
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Supplier;
import java.util.jar.*;

public class CustomLoaders {
    static final String PLUGIN = "CustomLoaders$Plugin", HELPER = "CustomLoaders$Helper";

    public static class Helper { static int uses; }
    public static class Plugin implements Supplier<String> {
        @Override public String get() { return Helper.class.getClassLoader().getName() + " use " + ++Helper.uses; }
    }

    static byte[] bytesOf(String name) {
        try (InputStream in = CustomLoaders.class.getResourceAsStream(name + ".class")) { return in.readAllBytes(); }
        catch (IOException e) { throw new UncheckedIOException(e); }
    }

    static class ChildFirst extends ClassLoader {
        static { registerAsParallelCapable(); }
        final List<String> defined = new CopyOnWriteArrayList<>();

        ChildFirst() { super("child-first", CustomLoaders.class.getClassLoader()); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.equals(PLUGIN) && !name.equals(HELPER)) return super.loadClass(name, resolve);
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                defined.add(name);
                byte[] bytes = bytesOf(name);
                return defineClass(name, bytes, 0, bytes.length);
            }
        }
    }

    static Object use(ClassLoader loader) throws Exception {
        return ((Supplier<?>) Class.forName(PLUGIN, true, loader).getConstructor().newInstance()).get();
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> type : List.of(String.class, int[].class, java.sql.Date.class, java.sql.Date[].class, CustomLoaders.class)) {
            System.out.println(type.getName() + " " + (type.getClassLoader() == null ? "boot" : type.getClassLoader().getName()));
        }
        try { Class.forName("java.sql.Date", false, null); } catch (ClassNotFoundException e) { System.out.println("boot lacks " + e.getMessage()); }

        Path folder = Files.createTempDirectory(Path.of("."), "classes"), jar = folder.resolve("plugin.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (String name : List.of(PLUGIN, HELPER)) {
                out.putNextEntry(new JarEntry(name + ".class"));
                out.write(bytesOf(name));
                Files.write(folder.resolve(name + ".class"), bytesOf(name));
            }
        }
        URL[] inJar = {jar.toUri().toURL()}, inFolder = {folder.toUri().toURL()};
        System.out.println(use(new URLClassLoader("jar", inJar, null)));
        System.out.println(use(new URLClassLoader("folder", inFolder, ClassLoader.getPlatformClassLoader())));
        System.out.println(use(new URLClassLoader("parent-first", inJar, CustomLoaders.class.getClassLoader())));
        System.out.println(use(new ChildFirst()) + ", " + new Plugin().get());

        Files.delete(folder.resolve(HELPER + ".class"));
        try { use(new URLClassLoader("partial", inFolder, null)); }
        catch (NoClassDefFoundError e) { System.out.println(e + " from " + e.getCause()); }

        Set<String> outcomes = new TreeSet<>();
        try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
            for (int round = 0; round < 20; round++) {
                ChildFirst loader = new ChildFirst();
                Set<Class<?>> classes = new HashSet<>();
                Callable<Class<?>> load = () -> Class.forName(PLUGIN, true, loader);
                for (Future<Class<?>> future : pool.invokeAll(Collections.nCopies(4, load))) classes.add(future.get());
                outcomes.add(classes.size() + " class from " + loader.defined);
            }
        }
        System.out.println(outcomes);
    }
}
