import java.net.InetAddress;
import java.net.ServerSocket;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.ServerRMProxy;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerExpiredSchedulerEvent;
import org.apache.hadoop.yarn.util.Records;

/**
 * Hadoop's ResourceManager on 127.0.0.1, with its own threads and RPC servers, and without its web pages. Clients,
 * masters and nodes reach it by RPC alone.
 */
final class Cluster implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final String SCHEDULER = "yarn.scheduler.capacity.";
  /** An application goes back and forth between the ResourceManager's queues of events, but never this often. */
  private static final int HOPS = 8;

  /** The reproduction's own keys. */
  final Map<String, String> settings = new TreeMap<>();
  final Configuration conf = new YarnConfiguration();
  private final int nodePort;
  private final List<Node> nodes = new ArrayList<>();
  private final List<Object> proxies = new ArrayList<>();
  private ResourceManager rm;

  /** `nodePort` is where the ResourceManager will try to launch ApplicationMasters. */
  Cluster(int nodePort, Map<String, String> site) {
    this.nodePort = nodePort;
    site.forEach(conf::set);
  }

  /** Takes `key=value` words. A key that does not begin with `yarn.` is the CapacityScheduler's. */
  void start(String... keys) throws Exception {
    for (String setting : String.join(" ", keys).trim().split(" +")) {
      String[] parts = setting.split("=");
      settings.put(parts[0].startsWith("yarn.") ? parts[0] : SCHEDULER + parts[0], parts[1]);
    }
    settings.forEach(conf::set);
    conf.set(YarnConfiguration.RM_HOSTNAME, HOST);
    conf.setInt(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 0);
    // The nodes beat only when told to, and Hadoop passes over one that has missed two beats.
    conf.setInt(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 200_000);
    List<ServerSocket> held = new ArrayList<>();
    for (String service : List.of("", "scheduler.", "resource-tracker.", "admin.")) {
      ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST));
      held.add(socket);
      conf.set("yarn.resourcemanager." + service + "address", HOST + ":" + socket.getLocalPort());
    }
    rm = new ResourceManager() {
      @Override
      protected void startWepApp() {}
    };
    rm.init(conf);
    for (ServerSocket socket : held) socket.close();
    rm.start();
  }

  @Override
  public void close() {
    proxies.forEach(RPC::stopProxy);
    if (rm != null) rm.stop();
    QueueMetrics.clearQueueMetrics();
    ClusterMetrics.destroy();
    YarnAuthorizationProvider.destroy();
    DefaultMetricsSystem.shutdown();
  }

  <T> T connect(UserGroupInformation user, Class<T> protocol) throws Exception {
    T proxy = user.doAs((PrivilegedExceptionAction<T>) () -> ClientRMProxy.createRMProxy(conf, protocol));
    proxies.add(proxy);
    return proxy;
  }

  /** Registers a node with as many vcores as gigabytes. */
  Node node(int gigabytes) throws Exception {
    ResourceTracker tracker = ServerRMProxy.createRMProxy(conf, ResourceTracker.class);
    proxies.add(tracker);
    Node node = new Node(this, tracker, NodeId.newInstance("n" + (nodes.size() + 1), nodePort), gigabytes);
    nodes.add(node);
    return node;
  }

  /** Submits an application with an unmanaged master, and registers that. */
  App run(String user, String queue) throws Exception {
    return submit(user, queue, submission -> submission.setUnmanagedAM(true)).register();
  }

  /** Submits an application whose master needs a container. It is never launched. */
  App submit(String user, String queue, int gigabytes) throws Exception {
    return submit(user, queue, submission -> submission.setResource(App.size(gigabytes)));
  }

  App submit(String user, String queue, Consumer<ApplicationSubmissionContext> details) throws Exception {
    var client = connect(UserGroupInformation.createRemoteUser(user), ApplicationClientProtocol.class);
    var submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setApplicationId(client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId());
    submission.setQueue(queue);
    submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    details.accept(submission);
    client.submitApplication(SubmitApplicationRequest.newInstance(submission));
    App app = new App(this, client, submission.getApplicationId());
    app.awaitAttempt(1);
    return app;
  }

  /** Has every node beat 50 times, which is more than any delay in these configurations lasts. */
  void beat() throws Exception {
    for (int round = 0; round < 50; round++) {
      for (Node node : nodes) node.beat();
      // By default 3.5.0 places containers on a thread of its own, which makes a pass this often.
      Thread.sleep(5);
    }
  }

  /** Waits until the ResourceManager has dealt with all that it was told, by queueing an event about no container. */
  void settle() throws Exception {
    ContainerId none = ContainerId.fromString("container_0_0000_00_000000");
    for (int hop = 0; hop < HOPS; hop++) {
      CountDownLatch handled = new CountDownLatch(1);
      rm.getRMContext().getDispatcher().getEventHandler().handle(new ContainerExpiredSchedulerEvent(none) {
        @Override
        public ContainerId getContainerId() {
          handled.countDown();
          return none;
        }
      });
      if (!handled.await(1, TimeUnit.MINUTES)) throw new IllegalStateException("The scheduler has stopped.");
    }
  }

  void await(Callable<Boolean> condition) throws Exception {
    for (long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1); !condition.call(); Thread.sleep(5)) {
      if (System.nanoTime() > deadline) throw new IllegalStateException("Nothing came of a step for a minute.");
    }
    settle();
  }
}
