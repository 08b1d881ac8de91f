import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The one thread on which all nodes and ApplicationMasters act. How late it runs shows what a busy machine did to a run. */
final class Timers {
  interface Action {
    void run() throws Exception;
  }

  private static final ScheduledExecutorService THREAD = Executors.newSingleThreadScheduledExecutor();
  private static final AtomicLong FIRED = new AtomicLong();
  private static final AtomicLong LATE_NANOS = new AtomicLong();

  static Future<?> after(long ms, Action action) {
    long due = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ms);
    return THREAD.schedule(() -> {
      FIRED.incrementAndGet();
      LATE_NANOS.addAndGet(System.nanoTime() - due);
      try {
        action.run();
      } catch (Throwable failure) {
        fail(failure);
      }
    }, ms, TimeUnit.MILLISECONDS);
  }

  static void forgetLateness() {
    FIRED.set(0);
    LATE_NANOS.set(0);
  }

  static double meanLateMs() {
    return LATE_NANOS.get() / 1e6 / FIRED.get();
  }

  static void fail(Throwable failure) {
    failure.printStackTrace();
    Runtime.getRuntime().halt(1);
  }
}
