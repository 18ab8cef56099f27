// Runs the benchmarks on Heddle and on HotSpot, turn about, and prints HotSpot's time divided by Heddle's.
// ./dev bench starts it on the stock JDK.
import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

public class Compare {
    static final String USAGE = "Usage: ./dev bench [--runs N] [--scale X] [--flag VM_FLAG]... [GROUP | PROGRAM]...";
    static final int LIMIT_SECONDS = 600;

    /** `figures` has each line "name number" that the program printed, "time_ms" first. */
    record Result(String checksum, SequencedMap<String, Double> figures) { }

    static class Failure extends Exception {
        Failure(String message) { super(message); }
    }

    final Path bench, heddle, scratch;
    final Path hotspot = Path.of(System.getProperty("java.home"));
    final List<String> heddleFlags = new ArrayList<>(), selection = new ArrayList<>();
    int runs = 3;
    double scale = 1;

    Compare(Path root, Path scratch) {
        bench = root.resolve("bench");
        heddle = root.resolve("dist");
        this.scratch = scratch;
    }

    static String group(Path source) { return source.getParent().getFileName().toString(); }

    static String name(Path source) { return source.getFileName().toString().replace(".java", ""); }

    static Optional<String> after(String prefix, List<String> lines) {
        return lines.stream().filter(line -> line.startsWith(prefix)).map(line -> line.substring(prefix.length())).findFirst();
    }

    static double median(double[] values) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
    }

    void parse(Iterator<String> arguments) throws Failure {
        while (arguments.hasNext()) {
            String argument = arguments.next();
            try {
                switch (argument) {
                    case "--runs" -> runs = Integer.parseInt(arguments.next());
                    case "--scale" -> scale = Double.parseDouble(arguments.next());
                    case "--flag" -> heddleFlags.add(arguments.next());
                    default -> selection.add(argument);
                }
            } catch (NoSuchElementException | NumberFormatException e) {
                throw new Failure(argument + " needs a valid value");
            }
        }
        if (runs < 1 || !(scale > 0)) throw new Failure("--runs and --scale must be positive");
    }

    List<Path> selectPrograms() throws IOException, Failure {
        List<Path> all;
        try (Stream<Path> files = Files.walk(bench)) {
            all = files.filter(file -> file.toString().endsWith(".java") && !file.getParent().equals(bench)).sorted().toList();
        }
        Set<Path> chosen = new TreeSet<>(selection.isEmpty() ? all : List.of());
        for (String word : selection) {
            List<Path> matches = all.stream().filter(source -> word.equals(group(source)) || word.equals(name(source))).toList();
            if (matches.isEmpty()) throw new Failure("no group or program in bench/ is named " + word);
            chosen.addAll(matches);
        }
        return List.copyOf(chosen);
    }

    Result run(Path home, List<String> flags, Path source, Path classes) throws Exception {
        List<String> command = new ArrayList<>(List.of(home.resolve("bin/java").toString()));
        command.addAll(flags);
        after("// flags: ", Files.readAllLines(source)).ifPresent(line -> command.addAll(List.of(line.split(" +"))));
        command.addAll(List.of("-cp", classes.toString(), name(source), Double.toString(scale)));
        Path output = scratch.resolve("output");
        Process process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile()).start();
        if (!process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS)) {
            process.destroyForcibly();
            throw new Failure(home + ": no end in " + LIMIT_SECONDS + " s");
        }
        List<String> lines = Files.readAllLines(output);
        Optional<String> checksum = after("checksum ", lines), millis = after("time_ms ", lines);
        if (process.exitValue() != 0 || checksum.isEmpty() || millis.isEmpty()) {
            throw new Failure(home + ": exit status " + process.exitValue() + ", " + lines.stream().findFirst().orElse("no output"));
        }
        SequencedMap<String, Double> figures = new LinkedHashMap<>();
        for (String line : lines.subList(lines.indexOf("time_ms " + millis.get()), lines.size())) {
            if (line.matches("\\S+ [0-9.]+")) figures.put(line.split(" ")[0], Double.parseDouble(line.split(" ")[1]));
        }
        return new Result(checksum.get(), figures);
    }

    /** Prints a line of medians and returns the median ratio. */
    static double report(String label, String figure, List<Result> ours, List<Result> theirs) {
        double[] own = ours.stream().mapToDouble(result -> result.figures.get(figure)).toArray();
        double[] peer = theirs.stream().mapToDouble(result -> result.figures.get(figure)).toArray();
        double ratio = median(IntStream.range(0, own.length).mapToDouble(i -> peer[i] / own[i]).toArray());
        System.out.printf("%-30s %10.1f %10.1f %7.2fx%n", label, median(own), median(peer), ratio);
        return ratio;
    }

    /** Prints the program's time and its further figures, and returns the ratio of the times. */
    double measure(Path source) throws Exception {
        Path classes = scratch.resolve(name(source));
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null,
            "-nowarn", "-d", classes.toString(), source.toString(), bench.resolve("Rounds.java").toString());
        if (status != 0) throw new Failure("does not compile");
        List<Result> ours = new ArrayList<>(), theirs = new ArrayList<>();
        for (int i = 0; i < runs; i++) {
            // The order alternates, so that a drift in the machine's speed favours neither.
            Result own = i % 2 == 1 ? run(heddle, heddleFlags, source, classes) : null;
            Result peer = run(hotspot, List.of(), source, classes);
            if (own == null) own = run(heddle, heddleFlags, source, classes);
            if (!own.checksum.equals(peer.checksum)) throw new Failure("checksum " + own.checksum + ", HotSpot's " + peer.checksum);
            ours.add(own);
            theirs.add(peer);
        }
        double ratio = report(group(source) + "/" + name(source), "time_ms", ours, theirs);
        ours.getFirst().figures.keySet().stream().skip(1).forEach(figure -> report("  " + figure, figure, ours, theirs));
        return ratio;
    }

    /** Returns whether every program ran and agreed with HotSpot. */
    boolean compare(List<Path> programs) throws Exception {
        System.out.printf("%-30s %10s %10s %8s%n", "Program", "Heddle ms", "HotSpot ms", "Speed");
        Map<String, DoubleSummaryStatistics> logRatios = new TreeMap<>();
        boolean passed = true;
        for (Path source : programs) {
            try {
                double ratio = measure(source);
                logRatios.computeIfAbsent(group(source), _ -> new DoubleSummaryStatistics()).accept(Math.log(ratio));
            } catch (Failure failure) {
                System.out.printf("%-30s failed: %s%n", group(source) + "/" + name(source), failure.getMessage());
                passed = false;
            }
        }
        System.out.println("\nGeometric means; above 1, Heddle is ahead");
        logRatios.forEach((group, logs) -> System.out.printf("%-52s %7.2fx%n", group, Math.exp(logs.getAverage())));
        return passed;
    }

    /** The arguments are the project's root, an empty folder and then the user's. */
    public static void main(String[] args) throws Exception {
        Locale.setDefault(Locale.ROOT);
        Compare compare = new Compare(Path.of(args[0]), Path.of(args[1]));
        try {
            compare.parse(Arrays.asList(args).listIterator(2));
            System.exit(compare.compare(compare.selectPrograms()) ? 0 : 1);
        } catch (Failure failure) {
            System.err.println("bench: " + failure.getMessage() + "\n" + USAGE);
            System.exit(2);
        }
    }
}
