import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Base64;
import java.util.Set;

import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.Statement;
import org.junit.internal.runners.statements.FailOnTimeout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * `RunTests REPORT PATIENCE CLASS [TEST...]` runs a JUnit 4 class. It writes a line to REPORT as each test starts,
 * fails, is skipped or ends, so that a JVM which is killed still leaves its results.
 */
public class RunTests {
  /** Multiplies each test's own time limit, for a loaded machine. */
  private static Request patient(Class<?> tests, double patience) throws Exception {
    if (tests.isAnnotationPresent(RunWith.class) || tests.isAnnotationPresent(Ignore.class)) return Request.aClass(tests);
    return Request.runner(new BlockJUnit4ClassRunner(tests) {
      @Override
      @SuppressWarnings("deprecation")
      protected Statement withPotentialTimeout(FrameworkMethod method, Object test, Statement next) {
        long limit = (long) (method.getAnnotation(Test.class).timeout() * patience);
        return limit == 0 ? next : FailOnTimeout.builder().withTimeout(limit, MILLISECONDS).build(next);
      }
    });
  }

  private static Filter named(Set<String> names) {
    return new Filter() {
      @Override
      public boolean shouldRun(Description test) {
        return !test.isTest() || names.isEmpty() || names.contains(test.getMethodName());
      }

      @Override
      public String describe() {
        return names.toString();
      }
    };
  }

  public static void main(String[] args) throws Exception {
    PrintWriter report = new PrintWriter(args[0], UTF_8);
    JUnitCore junit = new JUnitCore();
    junit.addListener(new RunListener() {
      private void write(String event, Description test, String detail) {
        String name = test.getMethodName() == null ? "" : test.getMethodName();
        String encoded = Base64.getEncoder().encodeToString(detail.getBytes(UTF_8));
        report.println(String.join("\t", event, name, "" + System.currentTimeMillis(), encoded));
        report.flush();
      }

      @Override
      public void testStarted(Description test) {
        write("started", test, "");
      }

      @Override
      public void testFailure(Failure failure) {
        write("failed", failure.getDescription(), failure.getTrace());
      }

      @Override
      public void testAssumptionFailure(Failure failure) {
        write("skipped", failure.getDescription(), "");
      }

      @Override
      public void testFinished(Description test) {
        write("ended", test, "");
      }
    });
    Set<String> names = Set.of(Arrays.copyOfRange(args, 3, args.length));
    Class<?> tests = Class.forName(args[2], false, RunTests.class.getClassLoader());
    junit.run(patient(tests, Double.parseDouble(args[1])).filterWith(named(names)));
    // As Surefire does, since the tests leave threads behind.
    System.exit(0);
  }
}
