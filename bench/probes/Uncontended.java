// One thread enters and exits the monitors of a few shared objects, which no compiler can remove or merge.
public class Uncontended {
    static final class Cell { long value; }

    static Cell[] cells = {new Cell(), new Cell(), new Cell(), new Cell()};

    public static void main(String[] args) throws Exception {
        int entries = Rounds.scaled(args, 10_000_000);
        Rounds.run(() -> {
            for (int i = 0; i < entries; i++) {
                Cell cell = cells[i & 3];
                synchronized (cell) { cell.value += i; }
            }
            return cells[1].value;
        });
    }
}
