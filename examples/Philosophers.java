// Five philosophers share five forks. Each takes the lower-numbered fork first, so they cannot deadlock.
// Run it with: ./dev run examples/Philosophers.java

static final int MEALS = 200_000;

static class Fork {
    int uses;  // Guarded by the fork's monitor.
}

void dine(Fork first, Fork second) {
    for (int meal = 0; meal < MEALS; meal++) {
        synchronized (first) {
            synchronized (second) {
                first.uses++;
                second.uses++;
            }
        }
    }
}

void main() throws InterruptedException {
    var names = List.of("Hypatia", "Avicenna", "Spinoza", "Laozi", "Arendt");
    var forks = Stream.generate(Fork::new).limit(names.size()).toList();
    IO.println("Dinner is served on " + System.getProperty("java.vm.name"));

    long start = System.nanoTime();
    var diners = new ArrayList<Thread>();
    for (int seat = 0; seat < names.size(); seat++) {
        int next = (seat + 1) % names.size();
        Fork first = forks.get(Math.min(seat, next)), second = forks.get(Math.max(seat, next));
        diners.add(Thread.ofPlatform().name(names.get(seat)).start(() -> {
            dine(first, second);
            IO.println("  " + Thread.currentThread().getName() + " has eaten");
        }));
    }
    for (Thread diner : diners) diner.join();

    int meals = forks.stream().mapToInt(fork -> fork.uses).sum() / 2;
    IO.println(meals + " of " + MEALS * names.size() + " meals in " + (System.nanoTime() - start) / 1_000_000 + " ms");
}
