import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.protocolrecords.*;
import org.apache.hadoop.yarn.server.api.records.*;
import org.apache.hadoop.yarn.server.resourcemanager.*;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.util.Records;

/**
 * Hadoop's side of restart.bench.js, which gives the method. The arguments are the numbers of applications, of those
 * that run, of nodes, and of containers on a node. Each line of input is one restart, answered by a line of JSON.
 */
public final class RestartedResourceManager extends ResourceManager {
  private static final Resource SIZE = Resource.newInstance(1024, 1);
  private static final Priority PRIORITY = Priority.newInstance(0);
  private static int applications, running, nodes, perNode;

  public static void main(String[] args) {
    applications = Integer.parseInt(args[0]);
    running = Integer.parseInt(args[1]);
    nodes = Integer.parseInt(args[2]);
    perNode = Integer.parseInt(args[3]);
    DefaultMetricsSystem.setMiniClusterMode(true);
    MiniCluster.haltAfter(() -> {
      Configuration conf = new YarnConfiguration();
      RestartedResourceManager rm = started(conf);
      rm.fill();
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      for (rm.stop(); input.readLine() != null; ) {
        QueueMetrics.clearQueueMetrics();
        List<RegisterNodeManagerRequest> registrations = new ArrayList<>();
        for (int node = 0; node < nodes; node++) registrations.add(registration(node));
        rm = null;
        System.gc();
        long start = System.nanoTime(), cpu = StockLoad.cpuMs(ProcessHandle.current());
        rm = started(conf);
        rm.takeBack(registrations);
        String answer = String.format("{\"ms\": %d, \"cpuMs\": %d, \"work\": {\"applications\": %d, \"containers\": %d}}",
            (System.nanoTime() - start) / 1_000_000, StockLoad.cpuMs(ProcessHandle.current()) - cpu,
            rm.rmContext.getRMApps().size(), rm.containers());
        rm.stop();
        System.out.println(answer);
      }
    });
  }

  private static RestartedResourceManager started(Configuration conf) {
    RestartedResourceManager rm = new RestartedResourceManager();
    rm.init(new YarnConfiguration(conf));
    rm.start();
    return rm;
  }

  private static void until(Callable<Boolean> isDone) throws Exception {
    while (!isDone.call()) Thread.sleep(1);
  }

  /** Those that run come first. */
  private static ApplicationId application(int index) {
    return ApplicationId.newInstance(1, index + 1);
  }

  /** Hadoop looks a host's name up, so only the port tells one node from another. Nothing dials it. */
  private static NodeId nodeId(int node) {
    return NodeId.newInstance("127.0.0.1", node + 1);
  }

  private static NodeStatus status(int node, int responseId, List<NMContainerStatus> containers) {
    List<ContainerStatus> statuses = new ArrayList<>();
    for (var each : containers) statuses.add(ContainerStatus.newInstance(each.getContainerId(), ContainerState.RUNNING, "", -1000));
    return NodeStatus.newInstance(nodeId(node), responseId, statuses, List.of(), NodeHealthStatus.newInstance(true, "", 0), null, null, null);
  }

  private static RegisterNodeManagerRequest registration(int node) {
    List<NMContainerStatus> containers = new ArrayList<>();
    List<ApplicationId> present = new ArrayList<>();
    for (int number = node * perNode; number < (node + 1) * perNode; number++) {
      ApplicationId id = application(number % running);
      ContainerId container = ContainerId.newContainerId(ApplicationAttemptId.newInstance(id, 1), number / running + 1);
      containers.add(NMContainerStatus.newInstance(container, 0, ContainerState.RUNNING, SIZE, "", -1000, PRIORITY, 1));
      if (!present.contains(id)) present.add(id);
    }
    Resource capacity = Resource.newInstance(1024L * (perNode + 1), perNode + 1);
    RegisterNodeManagerRequest request = RegisterNodeManagerRequest.newInstance(nodeId(node), 2, capacity, "3.4.2", containers, present);
    request.setNodeStatus(status(node, 0, List.of()));
    return request;
  }

  private RMApp app(int index) {
    return rmContext.getRMApps().get(application(index));
  }

  private int containers() {
    return scheduler.getRootQueueMetrics().getAllocatedContainers();
  }

  private void awaitLaunch(int index) throws Exception {
    until(() -> app(index).getCurrentAppAttempt() != null && app(index).getCurrentAppAttempt().getAppAttemptState() == RMAppAttemptState.LAUNCHED);
  }

  /** Those that end go first and in hundreds, since Hadoop looks at every waiting application as it adds one. */
  private void fill() throws Exception {
    for (int end = applications; end > 0; end -= 100) {
      int first = Math.max(0, end - 100);
      for (int index = first; index < end; index++) {
        ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
        submission.setApplicationId(application(index));
        submission.setQueue("default");
        submission.setAMContainerSpec(StockMaster.launch());
        submission.setUnmanagedAM(true);
        getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(submission));
      }
      for (int index = first; index < end; index++) {
        awaitLaunch(index);
        if (index >= running) getClientRMService().forceKillApplication(KillApplicationRequest.newInstance(application(index)));
      }
    }
    for (int index = running; index < applications; index++) {
      RMApp app = app(index);
      until(() -> app.getState() == RMAppState.KILLED);
    }
  }

  private <Answer> Answer asMaster(int index, PrivilegedExceptionAction<Answer> call) throws Exception {
    UserGroupInformation user = UserGroupInformation.createRemoteUser("master");
    user.addTokenIdentifier(app(index).getCurrentAppAttempt().getAMRMToken().decodeIdentifier());
    return user.doAs(call);
  }

  private AllocateResponse allocate(int responseId, List<ResourceRequest> asks) throws Exception {
    return asMaster(0, () -> masterService.allocate(AllocateRequest.newInstance(responseId, 0, asks, List.of(), null)));
  }

  /** Nodes and masters come back, and then the first master gets one more container. */
  private void takeBack(List<RegisterNodeManagerRequest> registrations) throws Exception {
    for (var registration : registrations) resourceTracker.registerNodeManager(registration);
    for (int index = 0; index < running; index++) {
      awaitLaunch(index);
      asMaster(index, () -> masterService.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", -1, "")));
    }
    until(() -> containers() == nodes * perNode);
    AllocateResponse response = allocate(0, List.of(ResourceRequest.newInstance(PRIORITY, "*", SIZE, 1)));
    MasterKey containerKey = rmContext.getContainerTokenSecretManager().getCurrentKey(), nodeKey = rmContext.getNMTokenSecretManager().getCurrentKey();
    for (int beat = 0; response.getAllocatedContainers().isEmpty(); beat++) {
      NodeStatus status = status(beat % nodes, beat / nodes, registrations.get(beat % nodes).getNMContainerStatuses());
      resourceTracker.nodeHeartbeat(NodeHeartbeatRequest.newInstance(status, containerKey, nodeKey, null));
      Thread.sleep(1);
      response = allocate(response.getResponseId(), List.of());
    }
  }

  @Override
  protected void startWepApp() {}
}
