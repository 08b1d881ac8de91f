import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.metrics2.lib.MutableRate;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Plays scripts on Hadoop's ResourceManager, a new one for each. A line of input is a script; the line of output is
 * what was seen after each of its steps. See scripts.js for the steps.
 */
public class ScriptPlayer implements AutoCloseable {
  static final String GPU = "gpu";
  static final ObjectMapper JSON = new ObjectMapper();
  private static final Configuration DEFAULTS = defaults();
  private static final long ROUND_MS = 3000;

  SteppedResourceManager rm;
  private RMContext context;
  private CapacityScheduler scheduler;
  private Observer observer;
  private Adjustments adjustments;
  private FixedOrders orders;
  private ProportionalCapacityPreemptionPolicy preemption;
  private final Map<String, RegisterNodeManagerResponse> registrations = new HashMap<>();
  private final Map<String, Integer> responseIds = new HashMap<>();
  private final Map<String, Object> lastRunning = new HashMap<>();
  /** What the nodes were told to stop while coming to rest, which ours hear at the script's next heartbeat. */
  private final Set<String> toldEarly = new HashSet<>();
  private final Map<String, String> groups;
  final List<ApplicationId> submitted = new ArrayList<>();
  /** Without this, Hadoop keeps its own totals and orders, and its headroom is the one that it tells the AM. */
  final boolean isAdjusted;
  /** With this, the nodes beat after each step until nothing more is placed. */
  private final boolean isEager;
  private final JsonNode script;
  private long now = 1;

  interface Factory {
    ScriptPlayer playerOf(JsonNode script) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    playAll(ScriptPlayer::new);
  }

  static void playAll(Factory factory) throws Exception {
    quieten();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      JsonNode script = JSON.readTree(line);
      List<Object> seen = new ArrayList<>();
      try (ScriptPlayer player = factory.playerOf(script)) {
        for (JsonNode step : script.get("steps")) seen.add(player.play(step));
      } catch (Exception failure) {
        while (failure.getCause() instanceof Exception cause) failure = cause;
        seen.add(Map.of("crash", failure + " at " + failure.getStackTrace()[0]));
      }
      System.out.println(JSON.writeValueAsString(seen));
    }
    System.exit(0);
  }

  /** Hadoop parses its default files again for each copy of a configuration, unless they are plain settings. */
  private static Configuration defaults() {
    Configuration defaults = new Configuration(false);
    for (Map.Entry<String, String> entry : new YarnConfiguration()) defaults.set(entry.getKey(), entry.getValue());
    return defaults;
  }

  static void quieten() {
    org.apache.log4j.LogManager.getLoggerRepository().setThreshold(org.apache.log4j.Level.OFF);
    DefaultMetricsSystem.setMiniClusterMode(true);
  }

  ScriptPlayer(JsonNode script) throws Exception {
    groups = strings(script.get("groups"));
    isAdjusted = !script.path("unadjusted").asBoolean();
    isEager = script.path("eager").asBoolean();
    this.script = script;
    start(script.get("properties"));
  }

  private void start(JsonNode properties) throws Exception {
    Configuration conf = configuration(properties);
    useResourceTypesOf(conf);
    rm = new SteppedResourceManager(conf, rm);
    context = rm.getRMContext();
    // FairPlayer watches the other scheduler.
    if (!(rm.getResourceScheduler() instanceof CapacityScheduler)) return;
    scheduler = (CapacityScheduler) rm.getResourceScheduler();
    Set<String> labels = new HashSet<>(each(script.get("labels"), JsonNode::asText));
    context.getNodeLabelManager().addToCluserNodeLabelsWithDefaultExclusivity(labels);
    labels.add("");
    observer = new Observer(scheduler, labels);
    adjustments = new Adjustments(scheduler, labels);
    if (isAdjusted) rm.beforeScheduling = adjustments::beforeScheduling;
    orders = new FixedOrders(scheduler);
    preemption = new ProportionalCapacityPreemptionPolicy(context, scheduler, () -> now) {
      @Override
      public Set<String> getLeafQueueNames() {
        if (!isAdjusted) return super.getLeafQueueNames();
        return new LinkedHashSet<>(super.getLeafQueueNames().stream().sorted(orders.queueOrder()).toList());
      }
    };
    Thread.sleep(2);
  }

  /** Resource types are global to the JVM, and so is a constant that is sized by them. */
  private static void useResourceTypesOf(Configuration conf) throws Exception {
    ResourceUtils.resetResourceTypes(new Configuration(conf));
    Reflect.call(Resources.none(), "initResourceMap");
  }

  private Configuration configuration(JsonNode properties) {
    Configuration conf = SteppedResourceManager.configuration(DEFAULTS, strings(properties));
    StringBuilder mapping = new StringBuilder();
    groups.forEach((user, names) -> mapping.append(user + "=" + names + ";"));
    conf.set("hadoop.user.group.static.mapping.overrides", mapping.toString());
    conf.setBoolean(YarnConfiguration.RECOVERY_ENABLED, script.path("restarts").asBoolean());
    return conf;
  }

  @Override
  public void close() {
    rm.stop();
    QueueMetrics.clearQueueMetrics();
    ClusterMetrics.destroy();
    YarnAuthorizationProvider.destroy();
    DefaultMetricsSystem.shutdown();
  }

  Map<String, Object> play(JsonNode step) throws Exception {
    Map<String, Object> notes = new TreeMap<>();
    long refusedCommits = refusedCommits();
    if (isAdjusted) orders.beforeStep(step.get("op").asText().equals("preempt"));
    Object reply;
    try {
      reply = perform(step, notes);
    } catch (YarnException | java.io.IOException refusal) {
      reply = "refused";
      notes.put("refusal", refusal.toString().lines().findFirst().orElse(""));
    }
    rm.drain();
    if (isAdjusted) adjustments.afterStep(step.get("op").asText().equals("heartbeat") ? scheduler.getNode(nodeId(step)) : null);
    rm.drain();
    switch (step.get("op").asText()) {
      case "move" -> notes.put("overMasterLimit", observer.overMasterLimit());
      case "kill" -> notes.put("withinMasterLimit", observer.withinMasterLimit());
      case "heartbeat" -> notes.put("misjudgesUser", observer.misjudgesUser(scheduler.getNode(nodeId(step)).getPartition()));
      default -> {}
    }
    if (reply instanceof AllocateResponse response) reply = describe(step, response, notes);
    if (isEager) notes.put("misjudgesUser", comeToRest());
    notes.put("refusedCommits", refusedCommits() - refusedCommits);
    notes.put("adjusted", adjustments.made());
    Map<String, Object> apps = new TreeMap<>();
    for (ApplicationId id : submitted) {
      var app = context.getRMApps().get(id);
      apps.put(id.toString(), app == null ? Map.of("state", "FAILED") : observer.app(app));
      // Attempts are ordered by the millisecond in which they start, so no two steps may share one.
      var attempt = app == null || app.getCurrentAppAttempt() == null ? null : scheduler.getApplicationAttempt(app.getCurrentAppAttempt().getAppAttemptId());
      if (attempt != null && attempt.getStartTime() == System.currentTimeMillis()) Thread.sleep(1);
    }
    return Map.of("reply", reply, "nodes", observer.nodes(), "queues", observer.queues(), "apps", apps, "notes", notes);
  }

  /** Gives whether a user was misjudged on the way. */
  private boolean comeToRest() throws Exception {
    boolean misjudged = false;
    for (boolean placed = true; placed; ) {
      adjustments.startEagerly();
      placed = false;
      for (Object before = null; !observer.nodes().equals(before); ) {
        placed = before != null;
        before = observer.nodes();
        for (String host : observer.nodes().keySet()) {
          JsonNode beat = JSON.valueToTree(Map.of("node", host, "running", lastRunning.getOrDefault(host, List.of()), "completed", List.of()));
          var node = scheduler.getNode(nodeId(beat));
          misjudged |= observer.misjudgesUser(node.getPartition());
          toldEarly.addAll(heartbeat(beat));
          rm.drain();
          adjustments.afterStep(node);
          rm.drain();
        }
      }
    }
    return misjudged;
  }

  private static long refusedCommits() throws ReflectiveOperationException {
    MutableRate failures = Reflect.field(CapacitySchedulerMetrics.getMetrics(), "commitFailure");
    return failures.lastStat().numSamples();
  }

  Object perform(JsonNode step, Map<String, Object> notes) throws Exception {
    var clients = rm.getClientRMService();
    var masters = rm.getApplicationMasterService();
    switch (step.get("op").asText()) {
      case "addNode" -> addNode(step);
      case "heartbeat" -> {
        Set<String> stop = new HashSet<>(heartbeat(step));
        for (JsonNode container : step.get("running")) {
          if (toldEarly.remove(container.get("id").asText())) stop.add(container.get("id").asText());
        }
        return Map.of("stop", Observer.sorted(stop));
      }
      case "loseNode" -> context.getDispatcher().getEventHandler().handle(new RMNodeEvent(nodeId(step), RMNodeEventType.EXPIRE));
      case "submit" -> submit(step);
      case "kill" -> asOwner(step, () -> clients.forceKillApplication(KillApplicationRequest.newInstance(appId(step))));
      case "prioritize" -> asOwner(step, () -> clients.updateApplicationPriority(
          UpdateApplicationPriorityRequest.newInstance(appId(step), Priority.newInstance(step.get("priority").asInt()))));
      case "move" -> asOwner(step, () -> clients.moveApplicationAcrossQueues(
          MoveApplicationAcrossQueuesRequest.newInstance(appId(step), step.get("queue").asText())));
      case "register" -> asMaster(attemptId(step), () -> masters.registerApplicationMaster(
          RegisterApplicationMasterRequest.newInstance("127.0.0.1", 0, "")));
      case "allocate" -> {
        return allocate(step);
      }
      case "unregister" -> asMaster(attemptId(step), () -> masters.finishApplicationMaster(
          FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "")));
      case "preempt" -> {
        now += ROUND_MS;
        preemption.editSchedule();
        notes.putAll(Observer.round(preemption));
        if (isAdjusted) adjustments.afterPreemption(preemption.getToPreemptContainers().keySet());
      }
      case "restart" -> {
        close();
        responseIds.clear();
        start(step.get("properties"));
      }
      case "endRecovery" -> scheduler.clearPendingContainerCache();
      case "refresh" -> scheduler.reinitialize(configuration(step.get("properties")), context);
      default -> throw new IllegalArgumentException(step.toString());
    }
    return "done";
  }

  private void addNode(JsonNode step) throws Exception {
    NodeId id = nodeId(step);
    String label = step.get("label").asText();
    SteppedResourceManager.Racks.BY_HOST.put(id.getHost(), step.get("rack").asText());
    Set<String> labels = new HashSet<>(label.isEmpty() ? Set.of() : Set.of(label));
    context.getNodeLabelManager().replaceLabelsOnNode(new HashMap<>(Map.of(id, labels)));
    List<NMContainerStatus> containers = each(step.path("running"), running -> report(running, ContainerState.RUNNING, label));
    containers.addAll(each(step.path("completed"), ended -> report(ended, ContainerState.COMPLETE, label)));
    RegisterNodeManagerRequest request = RegisterNodeManagerRequest.newInstance(id, 2, resource(step.get("capacity")), "3.4.2", containers, List.of());
    request.setNodeStatus(status(id, 0, List.of()));
    registrations.put(id.getHost(), rm.getResourceTrackerService().registerNodeManager(request));
    responseIds.put(id.getHost(), 0);
  }

  /** Gives the running containers that the node is told to stop. */
  private List<String> heartbeat(JsonNode step) throws Exception {
    NodeId id = nodeId(step);
    List<ContainerStatus> containers = each(step.get("running"), running -> status(running.get("id"), ContainerState.RUNNING, 0));
    containers.addAll(each(step.get("completed"), ended -> status(ended.get("id"), ContainerState.COMPLETE, ended.get("exitStatus").asInt())));
    lastRunning.put(id.getHost(), step.get("running"));
    RegisterNodeManagerResponse keys = registrations.get(id.getHost());
    NodeHeartbeatResponse response = rm.getResourceTrackerService().nodeHeartbeat(NodeHeartbeatRequest.newInstance(
        status(id, responseIds.get(id.getHost()), containers), keys.getContainerTokenMasterKey(), keys.getNMTokenMasterKey(), null));
    responseIds.put(id.getHost(), response.getResponseId());
    Set<String> running = new HashSet<>(each(step.get("running"), container -> container.get("id").asText()));
    return Observer.sorted(response.getContainersToCleanup()).stream().filter(running::contains).toList();
  }

  private void submit(JsonNode step) throws Exception {
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setApplicationId(appId(step));
    submission.setApplicationName("job");
    submission.setQueue(step.get("queue").asText());
    submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    submission.setKeepContainersAcrossApplicationAttempts(step.path("keepContainers").asBoolean());
    submission.setUnmanagedAM(!step.has("master"));
    if (step.has("master")) submission.setResource(resource(step.get("master")));
    if (step.has("priority")) submission.setPriority(Priority.newInstance(step.get("priority").asInt()));
    submitted.add(appId(step));
    try {
      asOwner(step, () -> rm.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(submission)));
    } catch (YarnException refusal) {
      // Some submissions are refused in the call and some after it. Both count as FAILED.
    }
  }

  private AllocateResponse allocate(JsonNode step) throws Exception {
    String attempt = step.get("attempt").asText();
    List<ResourceRequest> asks = each(step.get("asks"), ask -> ResourceRequest.newBuilder()
        .priority(Priority.newInstance(ask.get("priority").asInt()))
        .allocationRequestId(ask.get("allocationRequestId").asLong())
        .resourceName(ask.get("location").asText())
        .capability(resource(ask.get("resource")))
        .numContainers(ask.get("count").asInt())
        .relaxLocality(ask.get("relaxLocality").asBoolean())
        .nodeLabelExpression(ask.path("label").textValue())
        .build());
    JsonNode blacklist = step.path("blacklist");
    AllocateRequest request = AllocateRequest.newInstance(responseIds.getOrDefault(attempt, 0), 0, asks,
        each(step.get("releases"), id -> ContainerId.fromString(id.asText())),
        ResourceBlacklistRequest.newInstance(each(blacklist.path("add"), JsonNode::asText), each(blacklist.path("remove"), JsonNode::asText)));
    AllocateResponse response = asMaster(attemptId(step), () -> rm.getApplicationMasterService().allocate(request));
    responseIds.put(attempt, response.getResponseId());
    return response;
  }

  private Object describe(JsonNode step, AllocateResponse response, Map<String, Object> notes) throws Exception {
    PreemptionMessage warning = response.getPreemptionMessage();
    Set<PreemptionContainer> warned = warning == null || warning.getContract() == null ? Set.of() : warning.getContract().getContainers();
    FiCaSchedulerApp attempt = scheduler.getApplicationAttempt(attemptId(step));
    String label = attempt.getCSLeafQueue().getDefaultNodeLabelExpression();
    String headroom = isAdjusted ? observer.presentHeadroom(attempt, label == null ? "" : label) : Observer.text(response.getAvailableResources());
    return describe(response, warned.stream().map(PreemptionContainer::getId).toList(), headroom);
  }

  static Object describe(AllocateResponse response, List<ContainerId> preempting, String headroom) {
    return Map.of(
        "granted", Observer.sorted(response.getAllocatedContainers().stream().map(grant -> grant.getId() + " " + grant.getNodeId().getHost()
            + " " + Observer.text(grant.getResource()) + " " + grant.getPriority() + "/" + grant.getAllocationRequestId()).toList()),
        "completed", Observer.sorted(response.getCompletedContainersStatuses().stream().map(ended -> ended.getContainerId() + " " + ended.getExitStatus()).toList()),
        "preempting", Observer.sorted(preempting),
        "headroom", headroom,
        "clusterNodes", response.getNumClusterNodes());
  }

  private <T> T asOwner(JsonNode step, PrivilegedExceptionAction<T> action) throws Exception {
    return as(UserGroupInformation.createRemoteUser(step.get("user").asText()), action);
  }

  static <T> T asMaster(ApplicationAttemptId attempt, PrivilegedExceptionAction<T> action) throws Exception {
    UserGroupInformation master = UserGroupInformation.createRemoteUser(attempt.toString());
    master.addTokenIdentifier(new AMRMTokenIdentifier(attempt, 0));
    return as(master, action);
  }

  private static <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> action) throws Exception {
    try {
      return user.doAs(action);
    } catch (java.lang.reflect.UndeclaredThrowableException wrapped) {
      throw (Exception) wrapped.getCause();
    }
  }

  private static NodeStatus status(NodeId id, int responseId, List<ContainerStatus> containers) {
    return NodeStatus.newInstance(id, responseId, containers, List.of(), NodeHealthStatus.newInstance(true, "", 1), null, ResourceUtilization.newInstance(0, 0, 0), null);
  }

  private static ContainerStatus status(JsonNode id, ContainerState state, int exitStatus) {
    return ContainerStatus.newInstance(ContainerId.fromString(id.asText()), state, "", exitStatus);
  }

  /** What a node says of a container as it registers. */
  private static NMContainerStatus report(JsonNode container, ContainerState state, String label) {
    NMContainerStatus status = NMContainerStatus.newInstance(ContainerId.fromString(container.get("id").asText()), 0, state,
        resource(container.get("resource")), "", container.path("exitStatus").asInt(), Priority.newInstance(container.path("priority").asInt()), 0,
        label, ExecutionType.GUARANTEED, container.path("allocationRequestId").asLong());
    status.setAllocationTags(Set.of());
    return status;
  }

  private static Resource resource(JsonNode amounts) {
    Resource resource = Resource.newInstance(amounts.get("memory").asLong(), amounts.get("vcores").asInt());
    if (amounts.has("custom")) resource.setResourceValue(GPU, amounts.get("custom").path(GPU).asLong());
    return resource;
  }

  static NodeId nodeId(JsonNode step) {
    return NodeId.newInstance(step.get("node").asText(), 1);
  }

  private static ApplicationId appId(JsonNode step) {
    return ApplicationId.fromString(step.get("app").asText());
  }

  private static ApplicationAttemptId attemptId(JsonNode step) {
    return ApplicationAttemptId.fromString(step.get("attempt").asText());
  }

  private static Map<String, String> strings(JsonNode object) {
    return JSON.convertValue(object, new TypeReference<>() {});
  }

  private static <T> List<T> each(JsonNode array, Function<JsonNode, T> convert) {
    List<T> items = new ArrayList<>();
    for (JsonNode item : array) items.add(convert.apply(item));
    return items;
  }
}
