// Two platform threads take turns through wait and notify.
public class WaitNotifyPingPong {
    static final Object lock = new Object();
    static int turn;

    public static void main(String[] args) throws Exception {
        int turns = Rounds.scaled(args, 4_000);
        Rounds.run(() -> Rounds.parallel(2, id -> {
            for (int i = 0; i < turns; i++) {
                synchronized (lock) {
                    while (turn != id) lock.wait();
                    turn = 1 - id;
                    lock.notify();
                }
            }
            return turns;
        }));
    }
}
