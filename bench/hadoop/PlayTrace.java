import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.sls.AMDefinition;
import org.apache.hadoop.yarn.sls.AMDefinitionFactory;
import org.apache.hadoop.yarn.sls.AMRunner;
import org.apache.hadoop.yarn.sls.RMRunner;
import org.apache.hadoop.yarn.sls.SLSRunner;
import org.apache.hadoop.yarn.sls.appmaster.AMSimulator;

/**
 * Plays an SLS trace on the Scheduler Load Simulator, and prints the nodes, jobs and containers that it ran as JSON.
 * Arguments: the trace, the topology, and a directory for SLS's own files.
 *
 * SLSRunner's own main will not do. Hadoop 3.4.2 reads each job as a map of strings, and so fails on its list of tasks;
 * and with metrics off it never ends.
 */
public class PlayTrace {
  static Object field(Class<?> owner, Object object, String name) throws Exception {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(object);
  }

  @SuppressWarnings("unchecked")
  static void play(String trace, String topology, String output) throws Exception {
    SLSRunner sls = new SLSRunner(new Configuration());
    sls.setSimulationParams(SLSRunner.TraceType.SLS, new String[0], topology, output, Set.of(), false);
    sls.start();

    AMRunner masters = (AMRunner) field(SLSRunner.class, sls, "amRunner");
    Method start = AMRunner.class.getDeclaredMethod("startAMs", AMDefinition.class);
    start.setAccessible(true);
    int jobs = 0;
    for (Iterator<Map<String, String>> each = new ObjectMapper().readerFor(Map.class).readValues(new File(trace)); each.hasNext(); jobs++) {
      start.invoke(masters, AMDefinitionFactory.createFromSlsTrace(each.next(), sls));
    }

    Map<?, RMApp> apps = ((RMRunner) field(SLSRunner.class, sls, "rmRunner")).getRm().getRMContext().getRMApps();
    while (apps.values().stream().filter(app -> app.getFinalApplicationStatus() != FinalApplicationStatus.UNDEFINED).count() < jobs) {
      Thread.sleep(100);
    }
    long finished = apps.values().stream().filter(app -> app.getFinalApplicationStatus() == FinalApplicationStatus.SUCCEEDED).count();
    int containers = 0;
    for (AMSimulator master : masters.getAmMap().values()) containers += (int) field(AMSimulator.class, master, "finishedContainers");
    System.out.printf("{\"nodes\": %d, \"jobs\": %d, \"containers\": %d}%n", sls.getNmMap().size(), finished, containers);
  }

  public static void main(String[] args) {
    try {
      play(args[0], args[1], args[2]);
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    // The ResourceManager's orderly shutdown is no part of the work.
    Runtime.getRuntime().halt(0);
  }
}
