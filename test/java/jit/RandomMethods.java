// flags: -Xbatch
// Checks the compiler on generated code. Each seed gives a class of random methods, which run until they are hot and
// then meet inputs that they have not seen. The arguments are the first seed and the number of seeds; a third one
// prints the source.
import java.io.*;
import java.lang.invoke.*;
import java.net.URI;
import java.util.*;
import javax.tools.*;

public class RandomMethods {
    static final int METHODS = 12, CALLS = 3000;
    static final String PRELUDE = """
        static class Box { int i; long l; double d; byte b; char c; Box next; volatile int v;
            Box(int x) { i = x; l = x * 77L; } int f(int x) { return x + i; } }
        static class Sub extends Box { Sub(int x) { super(x); } int f(int x) { return x ^ i++; } }
        static final class Rare extends Box { Rare(int x) { super(x); } int f(int x) { return 100 / (x & 7); } }
        record Pair(int a, long b) { }
        static int si; static long sl; static Box shared = new Box(1); static Object sink;
        static final int[] INTS = new int[16]; static final long[] LONGS = new long[8]; static final byte[] BYTES = new byte[32];
        static Box pick(int x) { return x % 1021 == 1020 ? new Rare(x) : (x & 4) == 0 ? new Box(x) : new Sub(x); }
        static long bits(double d) { return Double.doubleToLongBits(d); }
        """;

    final Random random;
    final StringBuilder out = new StringBuilder();
    int method, loops, callsLeft;

    RandomMethods(long seed) { random = new Random(seed); }

    String any(String... choices) { return choices[random.nextInt(choices.length)]; }

    /** Replaces each #I, #L, #D, #B and #O with an int, long, double, boolean or Box expression. */
    String fill(String template, int depth) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < template.length(); i++) {
            if (template.charAt(i) == '#') text.append('(').append(expression(template.charAt(++i), depth)).append(')');
            else text.append(template.charAt(i));
        }
        return text.toString();
    }

    String expression(char type, int depth) {
        boolean leaf = depth <= 0 || random.nextInt(5) == 0;
        String index = loops > 0 ? "k" + random.nextInt(loops) : "i0";
        return fill(switch (type) {
            case 'I' -> leaf ? any("i0", "i1", "i2", "a", index, index, "si", "o.i", "p.b", "(int) p.c", "o.v", "arr.length", "0", "1", "-1",
                    "7", "31", "32", "255", "65536", "Integer.MIN_VALUE", "Integer.MAX_VALUE", "" + random.nextInt())
                : any("#I + #I", "#I - #I", "#I * #I", "#I & #I", "#I | #I", "#I ^ #I", "#I << #I", "#I >> #I", "#I >>> #I", "-#I", "~#I",
                    "#I / (#I | 1)", "#I % (#I | 1)", "#I / " + any("2", "3", "7", "-8", "1000", "Integer.MIN_VALUE"), "#I % " + any("2", "10", "-16", "641"),
                    "(int) #L", "(int) #D", "(int) (byte) #I", "(int) (char) #I", "(int) (short) #I", "#B ? #I : #I", "INTS[#I & 15]", "(int) BYTES[#I & 31]",
                    "arr[#I & 3]", "arr[" + index + " & 7]", "Math.min(#I, #I)", "Math.max(#I, #I)", "Math.abs(#I)", "Integer.bitCount(#I)",
                    "Integer.numberOfLeadingZeros(#I)", "Long.numberOfTrailingZeros(#L)", "Integer.rotateLeft(#I, #I)", "Long.compare(#L, #L)",
                    "Integer.compareUnsigned(#I, #I)", "Double.compare(#D, #D)", "#O.f(#I)", "#O.i", "new Pair(#I, #L).a()", "Integer.valueOf(#I).hashCode()",
                    "Math.floorMod(#I, 13)", "Integer.reverseBytes(#I)", "i1++", "(i2 += #I)");
            case 'L' -> leaf ? any("l0", "l1", "b", "sl", "o.l", "0L", "1L", "-1L", "Long.MIN_VALUE", "0xffffffffL", random.nextLong() + "L")
                : any("#L + #L", "#L - #L", "#L * #L", "#L & #L", "#L | #L", "#L ^ #L", "#L << #I", "#L >> #I", "#L >>> #I", "-#L", "(long) #I", "(long) #I",
                    "#L / (#L | 1)", "#L % " + any("3", "-7", "1024", "1000000007L"), "#L / " + any("5", "16", "-3", "10000000000L"), "(long) #D", "bits(#D)",
                    "#B ? #L : #L", "LONGS[#I & 7]", "Math.max(#L, #L)", "Math.abs(#L)", "Math.multiplyHigh(#L, #L)", "#I & 0xffffffffL", "#O.l", "new Pair(#I, #L).b()");
            case 'D' -> leaf ? any("d0", "(double) f0", "c", "p.d", "0.0", "-0.0", "1.0", "0.5", "1e300", "Double.NaN", "-3.75")
                : any("#D + #D", "#D - #D", "#D * #D", "#D / #D", "-#D", "(double) #I", "(double) #L", "(double) ((float) #D * f0)", "(double) (float) #L",
                    "Math.sqrt(#D)", "Math.abs(#D)", "Math.min(#D, #D)", "Math.max(#D, #D)", "Math.floor(#D)", "#B ? #D : #D", "#I % 2.5");
            case 'B' -> leaf ? any("a > 2500", "a % 997 == 996", "(a & 1) == 0", "i0 < i1", "o == p", "o.next == null", "p instanceof Sub")
                : any("#I " + any("<", "<=", "==", "!=", ">", ">=") + " #I", "#L " + any("<", "==", ">=") + " #L", "#D " + any("<", "<=", "==", "!=", ">", ">=") + " #D",
                    "#B && #B", "#B || #B", "!#B", "(#I & #I) == 0", "#O instanceof Sub", "#O == #O");
            default -> leaf ? any("o", "p", "p", "shared") : any("new Box(#I)", "new Sub(#I)", "pick(#I)", "#B ? #O : #O", "o.next != null ? o.next : p");
        }, depth - 1);
    }

    void block(int depth) {
        out.append("{\n");
        for (int count = 1 + random.nextInt(4); count > 0; count--) statement(depth);
        out.append("}\n");
    }

    void loop(int depth) {
        String header = any("int K = 0; K < (a & 7); K++", "int K = a & 3; K < arr.length; K++", "int K = arr.length - 1; K >= 0; K--",
            "int K = 0; K <= (a & 7) + (a > 2800 ? 3 : 0); K += 2", "int K = Integer.MAX_VALUE - 4; K < Integer.MAX_VALUE; K++", "int K = 5; K > -2; K -= 3");
        String index = "k" + loops++;
        out.append("for (").append(header.replace("K", index)).append(") {\n");
        if (!header.contains("MAX") && !header.contains("-2")) out.append(fill(any("i0 += arr[K];", "arr[K] = #I;", "").replace("K", index), 1));
        if (random.nextInt(4) == 0) out.append(fill(any("if (#B) break;", "if (#B) continue;"), 2));
        block(depth);
        out.append("}\n");
        loops--;
    }

    void statement(int depth) {
        switch (depth <= 0 ? 9 : random.nextInt(14)) {
            case 0, 1 -> { out.append(fill("if (#B) ", 2)); block(depth - 1); if (random.nextBoolean()) { out.append("else "); block(depth - 1); } }
            case 2, 3 -> loop(depth - 1);
            case 4 -> { out.append("try "); block(depth - 1); out.append(any("catch (RuntimeException e" + depth + ") ", "finally ")); block(depth - 1); }
            case 5 -> { out.append(fill("synchronized (#O) ", 1)); block(depth - 1); }
            case 6 -> {
                out.append(fill("switch (#I & 7) {\n", 2));
                for (String label : List.of("case 0:", "case 1: case 2:", any("case 3:", "case 700:"), "default:")) {
                    out.append(label);
                    block(depth - 2);
                    out.append(any("break;", "break;", ""));
                }
                out.append("}\n");
            }
            default -> {
                if (method > 0 && loops == 0 && callsLeft > 0 && random.nextInt(6) == 0) {
                    callsLeft--;
                    out.append(fill("l0 ^= m" + random.nextInt(method) + "(#I, #L, #D, #O);\n", 1));
                }
                out.append(fill(any("i0 = #I;", "i1 += #I;", "i2 ^= #I;", "l0 = #L;", "l1 += #L;", "d0 = #D;", "f0 = (float) #D;", "si += #I;", "sl ^= #L;", "#O.i = #I;",
                    "p.l += #L;", "p.d = #D;", "p.b += #I;", "p.c = (char) #I;", "o.v = #I;", "p = #O;", "o = #O;", "p.next = #O;", "INTS[#I & 15] = #I;",
                    "LONGS[#I & 7] += #L;", "BYTES[#I & 31] = (byte) #I;", "arr[#I & 7] = #I;", "arr = new int[8 + (#I & 3)];", "arr = arr.clone();",
                    "System.arraycopy(arr, #I & 3, INTS, #I & 7, 4);", "if (#B) shared = #O;", "if (a % 499 == 498) sink = p;", "if (a > 2700) i0 /= #I & 3;",
                    "if (a > 2600) i1 += p.next.i;", "if (a > 2900) i2 += ((Sub) #O).i;", "if (a > 2950) i0 = Math.addExact(#I, #I);", "if (#B && a % 5 == 0) return #L;",
                    "if (#B && a % 64 == 9) throw new IllegalStateException();"), 3)).append('\n');
            }
        }
    }

    String source(String name) {
        out.append("public class ").append(name).append(" {\n").append(PRELUDE);
        for (method = 0; method < METHODS; method++) {
            callsLeft = 1;
            out.append("static long m" + method + "(int a, long b, double c, Box o) {\n")
                .append("int i0 = a, i1 = a * 31, i2 = 5; long l0 = b, l1 = 3; double d0 = c; float f0 = a; Box p = new Box(a); int[] arr = new int[8];\n");
            block(3);
            block(3);
            out.append("return i0 + 3L * i1 + 5L * i2 + l0 * 7 + l1 + bits(d0) + bits(f0) + p.i + p.l + p.b + p.c + bits(p.d) + arr[0] + arr[5];\n}\n");
        }
        out.append("public static long run(int a) {\nlong sum = 0;\n");
        for (int i = 0; i < METHODS; i++) {
            out.append("try { sum = sum * 31 + m" + i + "(a, a * 0x9e3779b97f4a7c15L, a / 8.0 - 40, pick(a)); }")
                .append(" catch (RuntimeException e) { sum += e.getClass().getName().length(); }\n");
        }
        return out.append("return sum + si + sl + shared.i + java.util.Arrays.hashCode(INTS) + java.util.Arrays.hashCode(LONGS) + java.util.Arrays.hashCode(BYTES);\n}\n}\n").toString();
    }

    static ClassLoader compile(String name, String source) {
        Map<String, ByteArrayOutputStream> classes = new HashMap<>();
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        JavaFileManager files = new ForwardingJavaFileManager<>(javac.getStandardFileManager(null, null, null)) {
            @Override public JavaFileObject getJavaFileForOutput(Location where, String type, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:///" + type), kind) {
                    @Override public OutputStream openOutputStream() { return classes.computeIfAbsent(type, key -> new ByteArrayOutputStream()); }
                };
            }
        };
        JavaFileObject file = SimpleJavaFileObject.forSource(URI.create("memory:///" + name + ".java"), source);
        if (!javac.getTask(null, files, null, List.of("-proc:none", "-nowarn", "-Xlint:none"), null, List.of(file)).call()) throw new AssertionError(source);
        return new ClassLoader() {
            @Override protected Class<?> findClass(String type) {
                byte[] bytes = classes.get(type).toByteArray();
                return defineClass(type, bytes, 0, bytes.length);
            }
        };
    }

    public static void main(String[] args) throws Throwable {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 1, count = args.length > 1 ? Integer.parseInt(args[1]) : 3;
        for (int seed = first; seed < first + count; seed++) {
            String name = "Seed" + seed, source = new RandomMethods(seed).source(name);
            if (args.length > 2) System.out.println(source);
            MethodHandle run = MethodHandles.publicLookup().findStatic(compile(name, source).loadClass(name), "run", MethodType.methodType(long.class, int.class));
            long digest = 0;
            for (int i = 0; i < 3 * CALLS; i++) digest = digest * 31 + (long) run.invokeExact(i < CALLS ? i % 2400 : i % CALLS + i / CALLS);
            System.out.println(name + " " + digest);
        }
    }
}
