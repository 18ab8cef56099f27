// Runs litmus shapes many times, cold and hot, and counts outcomes that the Java memory model forbids.
import java.lang.invoke.*;
import java.util.concurrent.CyclicBarrier;
import java.util.function.*;

public class ForbiddenOutcomes {
    static final class Frozen {
        final int value;
        Frozen() { value = 1; }
    }

    static final class State {
        volatile int x, y;
        int data, flag, first, second;
        Frozen published;
    }

    static final VarHandle FLAG, DATA;
    static {
        try {
            FLAG = MethodHandles.lookup().findVarHandle(State.class, "flag", int.class);
            DATA = MethodHandles.lookup().findVarHandle(State.class, "data", int.class);
        } catch (ReflectiveOperationException e) { throw new AssertionError(e); }
    }

    static void litmus(String title, Consumer<State> left, Consumer<State> right, Predicate<State> forbidden) throws Exception {
        State[] states = new State[1000];
        int[] count = new int[1];
        CyclicBarrier nextBatch = new CyclicBarrier(2, () -> {
            for (int i = 0; i < states.length; i++) {
                if (states[i] != null && forbidden.test(states[i])) count[0]++;
                states[i] = new State();
            }
        });
        Thread other = new Thread(() -> act(nextBatch, states, right));
        other.start();
        act(nextBatch, states, left);
        other.join();
        System.out.println(title + ": " + count[0] + " forbidden");
    }

    static void act(CyclicBarrier nextBatch, State[] states, Consumer<State> actor) {
        try {
            nextBatch.await();
            for (int batch = 0; batch < 150; batch++) {
                for (State state : states) actor.accept(state);
                nextBatch.await();
            }
        } catch (Exception e) { throw new AssertionError(e); }
    }

    public static void main(String[] args) throws Exception {
        Predicate<State> neitherSeen = s -> s.first == 0 && s.second == 0, onlyFirstSeen = s -> s.first == 1 && s.second == 0;
        litmus("store buffering, volatile", s -> { s.x = 1; s.first = s.y; }, s -> { s.y = 1; s.second = s.x; }, neitherSeen);
        litmus("store buffering, full fences",
            s -> { DATA.setOpaque(s, 1); VarHandle.fullFence(); s.first = (int) FLAG.getOpaque(s); },
            s -> { FLAG.setOpaque(s, 1); VarHandle.fullFence(); s.second = (int) DATA.getOpaque(s); }, neitherSeen);
        litmus("store buffering, one monitor", s -> { synchronized (s) { s.data = 1; s.first = s.flag; } },
            s -> { synchronized (s) { s.flag = 1; s.second = s.data; } }, s -> s.first + s.second != 1);
        // The early read of data tempts a compiler to reuse it after the acquiring read.
        litmus("message passing, volatile", s -> { s.data = 1; s.x = 1; },
            s -> { int early = s.data; s.first = s.x; s.second = s.data | early; }, onlyFirstSeen);
        litmus("message passing, release and acquire", s -> { s.data = 1; FLAG.setRelease(s, 1); },
            s -> { int early = s.data; s.first = (int) FLAG.getAcquire(s); s.second = s.data | early; }, onlyFirstSeen);
        litmus("coherence, opaque", s -> DATA.setOpaque(s, 1),
            s -> { s.first = (int) DATA.getOpaque(s); s.second = (int) DATA.getOpaque(s); }, onlyFirstSeen);
        litmus("final field", s -> s.published = new Frozen(),
            s -> { Frozen frozen = s.published; if (frozen != null) { s.first = 1; s.second = frozen.value; } }, onlyFirstSeen);
        litmus("compare-and-set", s -> s.first = FLAG.compareAndSet(s, 0, 1) ? 1 : 0,
            s -> s.second = FLAG.compareAndSet(s, 0, 2) ? 1 : 0, s -> s.first + s.second != 1);
    }
}
