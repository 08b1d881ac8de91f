import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.FileDescriptorSet;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.FileDescriptor;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.proto.*;
import org.apache.hadoop.yarn.server.nodemanager.*;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.apache.hadoop.yarn.server.nodemanager.webapp.WebServer;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;

/**
 * A ResourceManager and one NodeManager on 127.0.0.1, configured by the files on the class path. It prints its
 * addresses and its protocols' descriptors as "SET key value" lines, then "READY". For each line of input it prints
 * "READY" once the cluster has come to rest, and the end of its input stops it.
 */
public class OneNode {
  static final String HOST = "127.0.0.1";
  /** An order takes one heartbeat to reach the node, its result another to come back, and a placement a third. */
  static final int QUIET_HEARTBEATS = 6;

  static final ResourceManager manager = new ResourceManager();

  /** Hadoop's web servers keep static state, so that the node's would take the ResourceManager's routes. */
  static final NodeManager node = new NodeManager() {
    @Override
    protected WebServer createWebServer(
        Context context, ResourceView view, ApplicationACLsManager acls, LocalDirsHandlerService directories) {
      return new WebServer(context, view, acls, directories) {
        @Override
        protected void serviceStart() {}

        @Override
        public int getPort() {
          return 8042;
        }
      };
    }
  };

  public static void main(String[] args) {
    try {
      serve(args[0]);
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    Runtime.getRuntime().halt(0);
  }

  static void serve(String directory) throws Exception {
    DefaultMetricsSystem.setMiniClusterMode(true);
    YarnConfiguration conf = new YarnConfiguration();
    conf.set("hadoop.tmp.dir", directory);
    conf.set("yarn.nodemanager.log-dirs", directory + "/logs");
    conf.set("yarn.node-labels.fs-store.root-dir", "file://" + directory + "/labels");
    conf.set("yarn.node-attribute.fs-store.root-dir", "file://" + directory + "/attributes");
    conf.set("yarn.nodemanager.hostname", HOST);
    conf.set("yarn.resourcemanager.hostname", HOST);
    conf.setInt("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 10);
    conf.setBoolean("yarn.nodemanager.vmem-check-enabled", false);
    conf.setBoolean("yarn.nodemanager.disk-health-checker.enable", false);
    for (String service : new String[] {"", "scheduler.", "resource-tracker.", "admin.", "webapp."}) {
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
        String key = "yarn.resourcemanager." + service + "address";
        conf.set(key, HOST + ":" + socket.getLocalPort());
        System.out.println("SET " + key + " " + conf.get(key));
      }
    }
    for (String service : new String[] {"", "localizer.", "webapp.", "collector-service."}) {
      conf.set("yarn.nodemanager." + service + "address", HOST + ":0");
    }
    manager.init(conf);
    manager.start();
    node.init(new YarnConfiguration(conf));
    node.start();
    while (manager.getResourceScheduler().getNumClusterNodes() < 1) Thread.sleep(20);

    Set<FileDescriptor> files = new LinkedHashSet<>();
    collect(ApplicationClientProtocol.getDescriptor(), files);
    collect(ApplicationMasterProtocol.getDescriptor(), files);
    collect(ContainerManagementProtocol.getDescriptor(), files);
    collect(ResourceManagerAdministrationProtocol.getDescriptor(), files);
    FileDescriptorSet.Builder set = FileDescriptorSet.newBuilder();
    for (FileDescriptor file : files) set.addFile(file.toProto());
    System.out.println("SET descriptors " + Base64.getEncoder().encodeToString(set.build().toByteArray()));

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    do {
      settle();
      System.out.println("READY");
    } while (input.readLine() != null);
  }

  static void collect(FileDescriptor file, Set<FileDescriptor> files) {
    for (FileDescriptor dependency : file.getDependencies()) collect(dependency, files);
    files.add(file);
  }

  /** Null while a container is starting or stopping. */
  static String fingerprint() {
    StringBuilder text = new StringBuilder();
    for (var container : node.getNMContext().getContainers().values()) {
      ContainerState state = container.getContainerState();
      if (state != ContainerState.RUNNING && state != ContainerState.DONE) return null;
      text.append(container.getContainerId()).append(state).append(container.getResource());
    }
    for (var app : manager.getRMContext().getRMApps().values()) {
      var attempt = app.getCurrentAppAttempt();
      String state = app.getState() + " " + (attempt == null ? "" : attempt.getAppAttemptState());
      if (state.matches(".*(NEW|SUBMITTED|SAVING|KILLING|ALLOCATED).*")) return null;
      text.append(state);
    }
    var metrics = manager.getResourceScheduler().getRootQueueMetrics();
    return text + " " + metrics.getAllocatedMB() + " " + metrics.getReservedMB();
  }

  /** It counts heartbeats, and not time, so that a busy machine only makes it slower. */
  static void settle() throws InterruptedException {
    var rmNode = manager.getRMContext().getRMNodes().values().iterator().next();
    String last = null;
    for (int since = 0; ; Thread.sleep(5)) {
      int heartbeat = rmNode.getLastNodeHeartBeatResponse().getResponseId();
      String now = fingerprint();
      if (now == null || !now.equals(last)) since = heartbeat;
      else if (heartbeat - since >= QUIET_HEARTBEATS) return;
      last = now;
    }
  }
}
