import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.placement.PlacementManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/**
 * Asks a real FairScheduler what it makes of configuration directories, one to a line of input. Each line of output is
 * JSON: a refusal, or the queues with one node. It opens no socket.
 */
public final class FairVerdict {
  public static void main(String[] args) throws Exception {
    org.apache.log4j.LogManager.getLoggerRepository().setThreshold(org.apache.log4j.Level.OFF);
    DefaultMetricsSystem.setMiniClusterMode(true);
    ObjectMapper json = new ObjectMapper();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) System.out.println(json.writeValueAsString(judge(line)));
    System.exit(0);
  }

  private static Map<String, Object> judge(String directory) {
    try {
      SchedulerVerdict.findFilesIn(directory);
      Configuration conf = new YarnConfiguration();
      Method validate = ResourceManager.class.getDeclaredMethod("validateConfigs", Configuration.class);
      validate.setAccessible(true);
      validate.invoke(null, conf);
      FairScheduler scheduler = new FairScheduler();
      RMContextImpl context = new RMContextImpl();
      context.setYarnConfiguration(conf);
      context.setQueuePlacementManager(new PlacementManager());
      context.setScheduler(scheduler);
      scheduler.setRMContext(context);
      scheduler.init(conf);
      Resource size = Resource.newInstance(conf.getInt(YarnConfiguration.NM_PMEM_MB, 0), conf.getInt(YarnConfiguration.NM_VCORES, 0));
      scheduler.handle(new NodeAddedSchedulerEvent(new RMNodeImpl(NodeId.newInstance("n", 1), context, "n", 1, 2, new NodeBase("n", "/r"), size, "")));
      Map<String, Object> queues = new TreeMap<>();
      for (FSQueue queue : scheduler.getQueueManager().getQueues()) queues.put(queue.getName(), describe(queue, size));
      return Map.of("queues", queues);
    } catch (Throwable failure) {
      while (failure.getCause() != null) failure = failure.getCause();
      return Map.of("reason", failure + " at " + failure.getStackTrace()[0]);
    } finally {
      QueueMetrics.clearQueueMetrics();
      DefaultMetricsSystem.shutdown();
    }
  }

  private static Map<String, Object> describe(FSQueue queue, Resource cluster) {
    long maximum = cluster.getMemorySize();
    for (FSQueue each = queue; each != null; each = each.getParent()) maximum = Math.min(maximum, each.getMaxShare().getMemorySize());
    return Map.of(
        "kind", queue instanceof FSLeafQueue ? "leaf" : "parent",
        "ordering", queue.getPolicy().getName().toLowerCase(),
        "steadyShare", queue.getSteadyFairShare().getMemorySize(),
        "maximum", maximum,
        "maxRunningApps", queue.getMaxRunningApps());
  }
}
