// Draws the Mandelbrot set, with its rows shared among the threads of the common fork/join pool.
// Run it with: ./dev run examples/Mandelbrot.java

static final int WIDTH = 78, HEIGHT = 27, LIMIT = 20_000;
static final String SHADES = "  ..,,::--==++**%%";

char shade(double re, double im) {
    double x = 0, y = 0;
    for (int step = 0; step < LIMIT; step++) {
        if (x * x + y * y > 4) return SHADES.charAt(Math.min(step, SHADES.length() - 1));
        double nextX = x * x - y * y + re;
        y = 2 * x * y + im;
        x = nextX;
    }
    return '@';
}

void main() {
    Set<Thread> painters = ConcurrentHashMap.newKeySet();
    long start = System.nanoTime();
    List<String> rows = IntStream.range(0, HEIGHT).parallel().mapToObj(row -> {
        painters.add(Thread.currentThread());
        var line = new StringBuilder();
        for (int column = 0; column < WIDTH; column++) {
            line.append(shade(-2.2 + 3.0 * column / WIDTH, -1.2 + 2.4 * row / (HEIGHT - 1)));
        }
        return line.toString();
    }).toList();
    long millis = (System.nanoTime() - start) / 1_000_000;

    rows.forEach(IO::println);
    IO.println("Drawn in " + millis + " ms by " + painters.size() + " threads on " + System.getProperty("java.vm.name"));
}
