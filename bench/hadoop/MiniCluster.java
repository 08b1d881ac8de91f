import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.nativeio.NativeIO;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/**
 * A MiniYARNCluster of three nodes, without their web servers. With "once" it runs one container from this JVM, as a test
 * would. Otherwise it prints its client and scheduler addresses on one line, and serves until its input ends.
 */
public class MiniCluster {
  static final int NODES = 3;

  interface Work {
    void run() throws Exception;
  }

  /** Hadoop's threads would keep the JVM alive. */
  static void haltAfter(Work work) {
    try {
      work.run();
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0);
  }

  public static void main(String[] args) {
    haltAfter(() -> {
      if (Boolean.getBoolean("needs.native") && !NativeIO.isAvailable()) {
        throw new IllegalStateException("Hadoop's native library did not load.");
      }
      MiniYARNCluster cluster = new MiniYARNCluster("mini", NODES, 1, 1, false);
      cluster.init(new YarnConfiguration());
      cluster.start();
      if (!cluster.waitForNodeManagersToConnect(60_000)) throw new IllegalStateException("A node is missing.");
      Configuration conf = cluster.getConfig();
      if (args[0].equals("once")) new StockMaster(StockMaster.connect(new YarnConfiguration(conf))).runContainers(1);
      else {
        System.out.println(
            conf.get(YarnConfiguration.RM_ADDRESS) + " " + conf.get(YarnConfiguration.RM_SCHEDULER_ADDRESS));
        System.in.read();
      }
      // A node that is stopped while it still holds an application sleeps for a second.
      for (int node = 0; node < NODES; node++) {
        while (!cluster.getNodeManager(node).getNMContext().getApplications().isEmpty()) Thread.sleep(5);
      }
      cluster.stop();
    });
  }
}
