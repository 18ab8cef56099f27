// Runs each of the JVM's opcodes in a generated method, cold and then hot, and lists any opcode that it missed.
import static java.lang.classfile.ClassFile.*;
import static java.lang.classfile.Opcode.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.instruction.*;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import java.lang.constant.*;
import java.util.*;
import java.util.function.*;

public class EveryBytecode extends ClassLoader {
    static final int[] VALUES = {0, 1, -1, 2, 33, -130, 70_000, Integer.MIN_VALUE, Integer.MAX_VALUE};
    static final ClassDesc SELF = ClassDesc.of("Snippet"), OPERATOR = ClassDesc.of("java.util.function.IntBinaryOperator");
    static final MethodTypeDesc BINARY = MethodTypeDesc.of(CD_int, CD_int, CD_int), TO_INT = MethodTypeDesc.of(CD_int);
    static final Set<Opcode> missed = EnumSet.allOf(Opcode.class);

    /** Runs a body that finds its two arguments in slots 1 and 2 and leaves an int on the stack. */
    static void run(Object title, int version, Consumer<CodeBuilder> body) throws Exception {
        var maps = version > 50 ? StackMapsOption.GENERATE_STACK_MAPS : StackMapsOption.DROP_STACK_MAPS;
        byte[] bytes = ClassFile.of(maps).build(SELF, c -> {
            c.withVersion(version, 0).withFlags(ACC_PUBLIC).withInterfaceSymbols(OPERATOR)
                .withField("own", CD_int, 0).withField("shared", CD_int, ACC_STATIC)
                .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, b -> b.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("applyAsInt", BINARY, ACC_PUBLIC, b -> { body.accept(b); b.ireturn(); });
            for (TypeKind kind : List.of(TypeKind.LONG, TypeKind.FLOAT, TypeKind.DOUBLE, TypeKind.REFERENCE)) {
                c.withMethodBody("same", MethodTypeDesc.of(kind.upperBound(), kind.upperBound()), ACC_STATIC,
                    b -> b.loadLocal(kind, 0).return_(kind));
            }
        });
        for (MethodModel method : ClassFile.of().parse(bytes).methods()) {
            for (CodeElement element : method.code().orElseThrow()) if (element instanceof Instruction i) missed.remove(i.opcode());
        }
        Class<?> type = new EveryBytecode().defineClass(null, bytes, 0, bytes.length);
        IntBinaryOperator snippet = (IntBinaryOperator) type.getConstructor().newInstance();
        int cold = digest(snippet), hot = cold;
        for (int i = 0; i < 60; i++) hot = digest(snippet);
        System.out.println(title + " " + cold + (hot == cold ? "" : " but when hot " + hot));
    }

    static void run(Object title, Consumer<CodeBuilder> body) throws Exception { run(title, latestMajorVersion(), body); }

    static int digest(IntBinaryOperator snippet) {
        int digest = 0;
        for (int x : VALUES) {
            for (int y : VALUES) {
                try { digest = digest * 31 + snippet.applyAsInt(x, y); }
                catch (RuntimeException e) { digest = digest * 31 + e.getClass().getName().hashCode(); }
            }
        }
        return digest;
    }

    /** Pushes the argument in a slot as a value of some kind: a reference is null, a string or an Integer. */
    static CodeBuilder push(CodeBuilder b, int slot, TypeKind kind) {
        b.iload(slot);
        return switch (kind.asLoadable()) {
            case LONG -> b.i2l().ldc(0x100000001L).lmul();
            case FLOAT -> b.i2f().ldc(3f).fdiv();
            case DOUBLE -> b.i2d().ldc(3d).ddiv();
            case REFERENCE -> b.invokestatic(ClassDesc.of("EveryBytecode"), "object", MethodTypeDesc.of(CD_Object, CD_int));
            default -> b;
        };
    }

    public static Object object(int x) { return x == 0 ? null : x < 0 ? "negative" : (Object) (x & 63); }

    static CodeBuilder hash(CodeBuilder b, TypeKind kind) {
        ClassDesc owner = switch (kind.asLoadable()) {
            case LONG -> CD_Long;
            case FLOAT -> CD_Float;
            case DOUBLE -> CD_Double;
            case REFERENCE -> ClassDesc.of("java.util.Objects");
            default -> CD_Integer;
        };
        return b.invokestatic(owner, "hashCode", MethodTypeDesc.of(CD_int, kind.asLoadable().upperBound()));
    }

    static CodeBuilder newArray(CodeBuilder b, TypeKind kind) {
        return kind == TypeKind.REFERENCE ? b.anewarray(CD_Integer) : b.newarray(kind);
    }

    static void operator(CodeBuilder b, Opcode op) {
        TypeKind kind = OperatorInstruction.of(op).typeKind();
        push(b, 1, kind);
        if (!op.name().endsWith("NEG")) push(b, 2, op.name().contains("SH") ? TypeKind.INT : kind);
        hash(b.with(OperatorInstruction.of(op)), op.name().contains("CMP") ? TypeKind.INT : kind);
    }

    static void branch(CodeBuilder b, Opcode op) {
        TypeKind kind = op.name().contains("ACMP") || op.name().contains("NULL") ? TypeKind.REFERENCE : TypeKind.INT;
        Label taken = b.newLabel();
        if (op.name().startsWith("IF")) {
            push(b, 1, kind);
            if (op.name().contains("CMP")) push(b, 2, kind);
            b.branch(op, taken).iconst_0().ireturn();
        } else {
            b.branch(op, taken);
        }
        b.labelBinding(taken).iload(2);
    }

    static void local(CodeBuilder b, Opcode op) {
        String name = op.name();
        int slot = op.isWide() ? 300 : name.contains("_") ? name.charAt(name.length() - 1) - '0' : 7;
        TypeKind kind = name.startsWith("A") ? TypeKind.REFERENCE : TypeKind.fromDescriptor(name.startsWith("L") ? "J" : name.substring(0, 1));
        hash(push(b, 1, kind).storeLocal(kind, slot).loadLocal(kind, slot), kind);
    }

    static void arrayElement(CodeBuilder b, Opcode op) {
        TypeKind kind = ArrayStoreInstruction.of(op).typeKind();
        push(newArray(b.iconst_3(), kind).dup().iload(1), 2, kind).arrayStore(kind);
        hash(b.iconst_1().arrayLoad(kind), kind);
    }

    static void shuffle(CodeBuilder b, Opcode op) {
        b.iload(1).iload(2).bipush(11).bipush(13).with(StackInstruction.of(op));
        int depth = switch (op) { case POP -> 3; case POP2 -> 2; case SWAP -> 4; case DUP, DUP_X1, DUP_X2 -> 5; default -> 6; };
        for (int i = 1; i < depth; i++) b.bipush(37).imul().iadd();
    }

    static void select(CodeBuilder b, boolean table) {
        Label zero = b.newLabel(), two = b.newLabel(), other = b.newLabel();
        List<SwitchCase> cases = List.of(SwitchCase.of(table ? -1 : Integer.MIN_VALUE, two), SwitchCase.of(0, zero), SwitchCase.of(2, two));
        if (table) b.iload(1).tableswitch(-1, 2, other, cases); else b.iload(1).lookupswitch(other, cases);
        b.labelBinding(zero).iconst_3().ireturn().labelBinding(two).iconst_4().ireturn().labelBinding(other).iload(2);
    }

    static void subroutine(CodeBuilder b, Opcode jump, int slot) {
        Label start = b.newLabel(), end = b.newLabel();
        b.with(JsrInstruction.of(jump, start)).goto_(end);
        b.labelBinding(start).astore(slot).iinc(1, 9).with(RetInstruction.of(slot)).labelBinding(end).iload(1);
    }

    public static void main(String[] args) throws Exception {
        for (Opcode op : Opcode.values()) {
            switch (op.kind()) {
                case OPERATOR -> { if (op != ARRAYLENGTH) run(op, b -> operator(b, op)); }
                case BRANCH -> run(op, b -> branch(b, op));
                case STORE -> run(op, b -> local(b, op));
                case ARRAY_STORE -> run(op, b -> arrayElement(b, op));
                case STACK -> run(op, b -> shuffle(b, op));
                case CONVERT -> {
                    ConvertInstruction convert = ConvertInstruction.of(op);
                    run(op, b -> hash(push(b, 1, convert.fromType()).with(convert), convert.toType()));
                }
                case CONSTANT -> {
                    if (op.sizeIfFixed() > 1) continue;
                    ConstantInstruction constant = ConstantInstruction.ofIntrinsic(op);
                    run(op, b -> hash(b.with(constant), constant.typeKind()));
                }
                default -> { }
            }
        }
        run("pushes", b -> b.nop().bipush(-7).sipush(-30_000).iadd()
            .with(ConstantInstruction.ofLoad(LDC_W, b.constantPool().intEntry(123_456))).iadd());
        run("increments", b -> b.iinc(1, -128).iinc(2, 20_000).iload(1).iload(2).ixor());
        run("tableswitch", b -> select(b, true));
        run("lookupswitch", b -> select(b, false));
        run("fields", b -> b.aload(0).iload(1).putfield(SELF, "own", CD_int).iload(2).putstatic(SELF, "shared", CD_int)
            .aload(0).getfield(SELF, "own", CD_int).getstatic(SELF, "shared", CD_int).isub());
        for (TypeKind kind : List.of(TypeKind.LONG, TypeKind.FLOAT, TypeKind.DOUBLE, TypeKind.REFERENCE)) {
            run("return " + kind, b -> hash(push(b, 1, kind).invokestatic(SELF, "same", MethodTypeDesc.of(kind.upperBound(), kind.upperBound())), kind));
        }
        run("invokevirtual", b -> push(b, 1, TypeKind.REFERENCE).invokevirtual(CD_Object, "hashCode", TO_INT));
        ClassDesc text = ClassDesc.of("java.lang.CharSequence");
        run("invokeinterface", b -> push(b, 1, TypeKind.REFERENCE).checkcast(text).invokeinterface(text, "length", TO_INT));
        run("invokedynamic", b -> hash(b.iload(1).iload(2).invokedynamic(DynamicCallSiteDesc.of(
            ofCallsiteBootstrap(ClassDesc.of("java.lang.invoke.StringConcatFactory"), "makeConcat", CD_CallSite),
            MethodTypeDesc.of(CD_String, CD_int, CD_int))), TypeKind.REFERENCE));
        run("instanceof", b -> push(b, 1, TypeKind.REFERENCE).instanceOf(CD_Number));
        run("multianewarray", b -> b.iload(1).iconst_3().irem().iload(2).iconst_5().irem()
            .multianewarray(CD_int.arrayType(3), 2).iconst_0().aaload().arraylength());
        run("monitors", b -> push(b, 1, TypeKind.REFERENCE).dup().astore(3).monitorenter().aload(3)
            .invokestatic(ClassDesc.of("java.lang.Thread"), "holdsLock", MethodTypeDesc.of(CD_boolean, CD_Object)).aload(3).monitorexit());
        ClassDesc failure = ClassDesc.of("java.lang.IllegalStateException");
        run("athrow", b -> b.iload(1).ifThen(IFEQ, t -> t.new_(failure).dup().invokespecial(failure, INIT_NAME, MTD_void).athrow()).iload(2));
        run("jsr", 49, b -> subroutine(b, JSR, 3));
        run("jsr_w", 49, b -> subroutine(b, JSR_W, 300));
        System.out.println("missed " + missed);
    }
}
