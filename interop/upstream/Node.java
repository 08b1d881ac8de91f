import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.*;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** Speaks for a NodeManager, and runs nothing. */
final class Node {
  final NodeId id;
  private final Cluster cluster;
  private final ResourceTracker tracker;
  private final RegisterNodeManagerResponse keys;
  private final List<ContainerStatus> containers = new ArrayList<>();
  private int responseId;
  private boolean isGone;

  Node(Cluster cluster, ResourceTracker tracker, NodeId id, int gigabytes) throws Exception {
    this.cluster = cluster;
    this.tracker = tracker;
    this.id = id;
    Resource capacity = Resource.newInstance(gigabytes * 1024, gigabytes);
    var request = RegisterNodeManagerRequest.newInstance(id, id.getPort(), capacity, YarnVersionInfo.getVersion(), List.of(), List.of());
    request.setNodeStatus(status());
    keys = tracker.registerNodeManager(request);
    cluster.settle();
  }

  /** Its heartbeats will report the container as running. */
  void start(ContainerId container) {
    containers.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", ContainerExitStatus.INVALID));
  }

  /** Its heartbeats will report that the container exited with 1. */
  void fail(ContainerId container) {
    containers.add(ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", 1));
  }

  void beat() throws Exception {
    if (isGone) return;
    var beat = NodeHeartbeatRequest.newInstance(status(), keys.getContainerTokenMasterKey(), keys.getNMTokenMasterKey(), null);
    responseId = tracker.nodeHeartbeat(beat).getResponseId();
    cluster.settle();
  }

  void shutDown() throws Exception {
    isGone = true;
    tracker.unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(id));
    cluster.settle();
  }

  private NodeStatus status() {
    return NodeStatus.newInstance(id, responseId, containers, List.of(), NodeHealthStatus.newInstance(true, "", 1), null, null, null);
  }
}
