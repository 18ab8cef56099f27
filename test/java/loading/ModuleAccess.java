// Checks that bytecode may reach another module only if it reads that module and the package is exported to it,
// in a layer made at run time, before and after edges are added.
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.io.*;
import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.module.*;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.*;
import java.util.*;
import java.util.function.Consumer;

public class ModuleAccess {
    static final MethodTypeDesc TO_INT = MethodTypeDesc.of(CD_int);

    static void writeClass(Path module, String name, Consumer<CodeBuilder> body) throws IOException {
        Path file = module.resolve(name.replace('.', '/') + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, ClassFile.of().build(ClassDesc.of(name),
            c -> c.withFlags(ACC_PUBLIC).withMethodBody("get", TO_INT, ACC_PUBLIC | ACC_STATIC, body.andThen(CodeBuilder::ireturn))));
    }

    static void writeDescriptor(Path module, String exported, String... required) throws IOException {
        var attribute = java.lang.classfile.attribute.ModuleAttribute.of(ModuleDesc.of(module.getFileName().toString()), m -> {
            m.moduleVersion("1.2").requires(ModuleDesc.of("java.base"), ACC_MANDATED, null).exports(PackageDesc.of(exported), 0);
            for (String name : required) m.requires(ModuleDesc.of(name), 0, null);
        });
        Files.write(module.resolve("module-info.class"), ClassFile.of().buildModule(attribute));
    }

    static void call(ClassLoader loader, String caller) throws Exception {
        try { System.out.println(caller + " " + loader.loadClass("client." + caller).getMethod("get").invoke(null)); }
        catch (InvocationTargetException e) { System.out.println(caller + " " + e.getCause().getClass().getSimpleName()); }
    }

    public static void main(String[] args) throws Exception {
        Path root = Files.createTempDirectory(Path.of("."), "modules");
        Path library = root.resolve("library"), stranger = root.resolve("stranger"), client = root.resolve("client");
        writeClass(library, "api.Value", b -> b.iconst_1());
        writeClass(library, "internal.Value", b -> b.iconst_2());
        writeClass(stranger, "unread.Value", b -> b.iconst_3());
        // A failed resolution keeps failing, so each attempt has a class of its own.
        Map.of("Exported", "api", "Concealed", "internal", "ExportedLater", "internal", "Unread", "unread", "ReadLater", "unread")
            .forEach((caller, target) -> {
                try { writeClass(client, "client." + caller, b -> b.invokestatic(ClassDesc.of(target + ".Value"), "get", TO_INT)); }
                catch (IOException e) { throw new UncheckedIOException(e); }
            });
        writeDescriptor(library, "api");
        writeDescriptor(stranger, "unread");
        writeDescriptor(client, "client", "library");

        Configuration graph = ModuleLayer.boot().configuration().resolve(ModuleFinder.of(root), ModuleFinder.of(), Set.of("client", "stranger"));
        ModuleLayer.Controller controller = ModuleLayer.defineModulesWithOneLoader(graph, List.of(ModuleLayer.boot()), null);
        ModuleLayer layer = controller.layer();
        ClassLoader loader = layer.findLoader("client");
        for (String caller : List.of("Exported", "Concealed", "Unread")) call(loader, caller);
        Module clientModule = layer.findModule("client").orElseThrow();
        controller.addExports(layer.findModule("library").orElseThrow(), "internal", clientModule);
        controller.addReads(clientModule, layer.findModule("stranger").orElseThrow());
        for (String caller : List.of("ExportedLater", "ReadLater", "Concealed")) call(loader, caller);

        for (Class<?> type : List.of(int.class, Object[].class, java.sql.Date.class, loader.loadClass("api.Value").arrayType(), ModuleAccess.class)) {
            System.out.println(type.getTypeName() + " in " + type.getModule().getName());
        }
        try { String.class.getDeclaredField("value").setAccessible(true); }
        catch (RuntimeException e) { System.out.println(e.getClass().getSimpleName()); }
    }
}
