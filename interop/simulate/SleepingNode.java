import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/**
 * Stands in for a NodeManager whose containers only sleep. As Hadoop's does, it heartbeats at once when a container
 * ends, and otherwise when the interval that the ResourceManager gave it has passed since its last heartbeat.
 */
final class SleepingNode {
  private final PlayWorkload rm;
  private final NodeId id;
  private final MasterKey containerKey;
  private final MasterKey nodeKey;
  /** With what to do if each is killed. */
  private final Map<ContainerId, Runnable> running = new HashMap<>();
  private int responseId;
  private Future<?> nextHeartbeat;

  SleepingNode(PlayWorkload rm, NodeId id, int memory, long firstHeartbeatMs) throws Exception {
    this.rm = rm;
    this.id = id;
    var registered = rm.getResourceTrackerService().registerNodeManager(RegisterNodeManagerRequest.newInstance(
        id, 0, Resource.newInstance(memory, memory / 1024), YarnVersionInfo.getVersion(), List.of(), List.of()));
    containerKey = registered.getContainerTokenMasterKey();
    nodeKey = registered.getNMTokenMasterKey();
    Timers.after(0, () -> planHeartbeat(firstHeartbeatMs));
  }

  void runTask(ContainerId container, long ms) {
    Future<?> exit = Timers.after(ms, () -> end(container, ContainerExitStatus.SUCCESS));
    running.put(container, () -> exit.cancel(false));
  }

  void end(ContainerId container, int exitStatus) throws Exception {
    if (running.remove(container) == null) return;
    heartbeat(List.of(ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", exitStatus)));
  }

  /** What the ResourceManager calls to start and to stop an ApplicationMaster. */
  ContainerManagementProtocol forLauncher() {
    Class<?>[] protocol = {ContainerManagementProtocol.class};
    return (ContainerManagementProtocol) Proxy.newProxyInstance(getClass().getClassLoader(), protocol, (self, method, arguments) -> {
      if (arguments[0] instanceof StopContainersRequest stop) {
        Timers.after(0, () -> kill(stop.getContainerIds().get(0)));
        return StopContainersResponse.newInstance(List.of(), Map.of());
      }
      var start = ((StartContainersRequest) arguments[0]).getStartContainerRequests().get(0);
      var token = BuilderUtils.newContainerTokenIdentifier(start.getContainerToken());
      Timers.after(0, () -> runMaster(token.getContainerID(), token.getCreationTime()));
      return StartContainersResponse.newInstance(Map.of(), List.of(), Map.of());
    });
  }

  private void runMaster(ContainerId container, long allocatedAt) throws Exception {
    ApplicationAttemptId attempt = container.getApplicationAttemptId();
    Job job = rm.jobs.get(attempt.getApplicationId());
    job.noteMaster(allocatedAt);
    running.put(container, new Master(rm, job, attempt, () -> end(container, ContainerExitStatus.SUCCESS))::die);
  }

  private void kill(ContainerId container) throws Exception {
    if (running.containsKey(container)) running.get(container).run();
    end(container, ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
  }

  private void planHeartbeat(long ms) {
    nextHeartbeat = Timers.after(ms, () -> heartbeat(List.of()));
  }

  private void heartbeat(List<ContainerStatus> ended) throws Exception {
    nextHeartbeat.cancel(false);
    List<ContainerStatus> statuses = new ArrayList<>(ended);
    for (ContainerId container : running.keySet()) {
      statuses.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", ContainerExitStatus.INVALID));
    }
    var health = NodeHealthStatus.newInstance(true, "", System.currentTimeMillis());
    var status = NodeStatus.newInstance(id, responseId, statuses, List.of(), health, null, null, null);
    var response = rm.getResourceTrackerService().nodeHeartbeat(NodeHeartbeatRequest.newInstance(status, containerKey, nodeKey, null));
    responseId = response.getResponseId();
    planHeartbeat(response.getNextHeartBeatInterval());
    for (ContainerId container : response.getContainersToCleanup()) Timers.after(0, () -> kill(container));
  }
}
