import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.UpdatedContainerInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/**
 * Hadoop's side of scheduler-race.js, which gives the method. The argument is the workload, as JSON. Each
 * line of input is a number of turns to take, and the line of output is their time and the work done.
 */
public final class DrivenScheduler {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ContainerUpdates NO_UPDATES = new ContainerUpdates();

  private final SteppedResourceManager rm;
  private final RMContext context;
  private final AbstractYarnScheduler<?, ?> scheduler;
  private final Map<NodeId, Node> nodesById = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();
  private final List<ApplicationAttemptId> attempts = new ArrayList<>();
  private final int nodesPerTurn;
  private int next;
  private long granted;

  public static void main(String[] args) throws Exception {
    org.apache.log4j.LogManager.getLoggerRepository().setThreshold(org.apache.log4j.Level.OFF);
    DrivenScheduler driven = new DrivenScheduler(JSON.readTree(args[0]));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      driven.granted = 0;
      long start = System.nanoTime();
      for (int turns = Integer.parseInt(line); turns > 0; turns--) driven.turn();
      double milliseconds = (System.nanoTime() - start) / 1e6;
      System.out.println(JSON.writeValueAsString(Map.of("milliseconds", milliseconds, "work", driven.work())));
    }
    System.exit(0);
  }

  private DrivenScheduler(JsonNode workload) throws Exception {
    nodesPerTurn = workload.get("nodesPerTurn").asInt();
    // Hadoop walks every queue for each node that joins, so the queues come after the nodes.
    Configuration oneQueue = configuration(workload);
    oneQueue.set("yarn.scheduler.capacity.root.queues", "q0");
    rm = new SteppedResourceManager(oneQueue);
    context = rm.getRMContext();
    scheduler = (AbstractYarnScheduler<?, ?>) rm.getResourceScheduler();
    int slots = workload.get("slots").asInt();
    for (int index = 0; index < workload.get("nodes").asInt(); index++) addNode(index, slots);
    rm.drain();
    scheduler.reinitialize(configuration(workload), context);
    for (int index = 0; index < workload.get("queues").asInt(); index++) submit(index);
    cutOffTheRest();
    Resource size = Resource.newInstance(1024, 1);
    for (var attempt : attempts) allocate(attempt, List.of(ResourceRequest.newInstance(Priority.newInstance(1), "*", size, 1_000_000_000)));
    // The FairScheduler knows the queues' demands only after an update.
    scheduler.update();
  }

  private static Configuration configuration(JsonNode workload) {
    Map<String, String> properties = JSON.convertValue(workload.get("properties"), new TypeReference<>() {});
    Configuration conf = SteppedResourceManager.configuration(new YarnConfiguration(), properties);
    conf.setBoolean(YarnConfiguration.NODE_LABELS_ENABLED, false);
    return conf;
  }

  private void addNode(int index, int slots) {
    Node node = new Node(NodeId.newInstance("n" + index, 1), context, "/r" + (index >> 5), Resource.newInstance(1024L * slots, slots));
    nodes.add(node);
    nodesById.put(node.getNodeID(), node);
    scheduler.handle(new NodeAddedSchedulerEvent(node));
  }

  private void submit(int index) throws Exception {
    ApplicationId id = ApplicationId.newInstance(1, index + 1);
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setApplicationId(id);
    submission.setQueue("q" + index);
    submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    submission.setUnmanagedAM(true);
    rm.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(submission));
    rm.drain();
    attempts.add(ApplicationAttemptId.newInstance(id, 1));
  }

  /** From here on the scheduler's events go nowhere, and it signs no tokens, since ours does not. */
  private void cutOffTheRest() throws ReflectiveOperationException {
    Reflect.call(context, "setDispatcher", new Dispatcher() {
      @Override
      public EventHandler<Event> getEventHandler() {
        return event -> {};
      }

      @Override
      public void register(Class<? extends Enum> type, EventHandler handler) {}
    });
    Reflect.call(context, "setContainerTokenSecretManager", new RMContainerTokenSecretManager(rm.getConfig()) {
      @Override
      public Token createContainerToken(ContainerId id, int version, NodeId node, String user, Resource size, Priority priority,
          long created, LogAggregationContext logs, String label, ContainerType type, ExecutionType execution, long request, Set<String> tags) {
        return null;
      }
    });
    Reflect.call(context, "setNMTokenSecretManager", new NMTokenSecretManagerInRM(rm.getConfig()) {
      @Override
      public NMToken createAndGetNMToken(String user, ApplicationAttemptId attempt, Container container) {
        return null;
      }
    });
  }

  private List<Container> allocate(ApplicationAttemptId attempt, List<ResourceRequest> asks) {
    return scheduler.allocate(attempt, asks, null, List.of(), null, null, NO_UPDATES).getContainers();
  }

  private void turn() throws InterruptedException {
    List<Node> beating = nodes.subList(next, next + nodesPerTurn);
    next = (next + nodesPerTurn) % nodes.size();
    for (Node node : beating) {
      List<ContainerStatus> completed = node.statuses(ContainerState.COMPLETE);
      node.containers.clear();
      beat(node, List.of(), completed);
    }
    // Only the asynchronous modes have anything left to do.
    for (Node node : beating) {
      while (scheduler.getNode(node.getNodeID()).getUnallocatedResource().getMemorySize() > 0) Thread.sleep(1);
    }
    for (var attempt : attempts) {
      for (Container container : allocate(attempt, List.of())) {
        nodesById.get(container.getNodeId()).containers.add(container.getId());
        granted++;
      }
    }
    for (Node node : beating) beat(node, node.statuses(ContainerState.RUNNING), List.of());
  }

  private void beat(Node node, List<ContainerStatus> launched, List<ContainerStatus> completed) {
    node.news = List.of(new UpdatedContainerInfo(launched, completed, List.of()));
    scheduler.handle(new NodeUpdateSchedulerEvent(node));
  }

  private Map<String, Object> work() {
    List<Long> runningByQueue = attempts.stream().map(attempt -> scheduler.getApplicationAttempt(attempt).getLiveContainers().stream()
        .filter(container -> container.getState().name().equals("RUNNING")).count()).sorted().toList();
    return Map.of("granted", granted, "runningByQueue", runningByQueue);
  }

  /** A node whose news the driver writes, so that Hadoop's own handling of a heartbeat costs nothing. */
  private static final class Node extends RMNodeImpl {
    final List<ContainerId> containers = new ArrayList<>();
    List<UpdatedContainerInfo> news;

    Node(NodeId id, RMContext context, String rack, Resource capacity) {
      super(id, context, id.getHost(), 1, 2, new NodeBase(id.getHost(), rack), capacity, YarnVersionInfo.getVersion());
    }

    List<ContainerStatus> statuses(ContainerState state) {
      List<ContainerStatus> statuses = new ArrayList<>();
      for (ContainerId id : containers) statuses.add(ContainerStatus.newInstance(id, state, "", 0));
      return statuses;
    }

    @Override
    public List<UpdatedContainerInfo> pullContainerUpdates() {
      return news;
    }

    @Override
    public NodeState getState() {
      return NodeState.RUNNING;
    }
  }
}
