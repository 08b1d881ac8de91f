import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.*;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Plays scripts on a ResourceManager with Hadoop's FairScheduler, whose update thread is taken to run between any two steps. */
public final class FairPlayer extends ScriptPlayer {
  private static final String FILE = FairSchedulerConfiguration.ALLOCATION_FILE;
  private static final String INTERVAL = FairSchedulerConfiguration.UPDATE_INTERVAL_MS;

  private final SteppedFairScheduler fair;
  private final FairAdjustments adjusted;
  private final Path allocations;
  private final long roundMs;
  /** Hadoop repeats a warning in every response, and we give it once. */
  private final Set<ContainerId> told = new HashSet<>();

  public static void main(String[] args) throws Exception {
    playAll(FairPlayer::new);
  }

  FairPlayer(JsonNode script) throws Exception {
    super(stepped(script));
    fair = (SteppedFairScheduler) rm.getResourceScheduler();
    adjusted = new FairAdjustments(fair);
    allocations = Path.of(script.get("properties").get(FILE).asText());
    roundMs = script.get("properties").get(INTERVAL).asLong();
    if (isAdjusted) fair.beforePlacing = fair::updateShares;
  }

  private static JsonNode stepped(JsonNode script) {
    ObjectNode copy = script.deepCopy();
    ((ObjectNode) copy.get("properties")).put(YarnConfiguration.RM_SCHEDULER, SteppedFairScheduler.class.getName()).put(INTERVAL, "0");
    return copy;
  }

  @Override
  Map<String, Object> play(JsonNode step) throws Exception {
    String op = step.get("op").asText();
    Map<String, Object> notes = new TreeMap<>();
    fair.now++;
    if (isAdjusted) adjusted.fixOrders();
    if (isAdjusted && op.equals("heartbeat")) adjusted.beforeHeartbeat(fair.getNodeTracker().getNode(nodeId(step)));
    if (isAdjusted && op.equals("allocate")) adjusted.beforeAllocate();
    if (op.equals("heartbeat")) notes.put("owed", !Reflect.<Map<?, ?>>field(fair.getNodeTracker().getNode(nodeId(step)), "resourcesPreemptedForApp").isEmpty());
    Object reply = "done";
    try {
      if (op.equals("preempt")) {
        fair.now += roundMs;
        fair.preempt(isAdjusted);
        notes.put("negative", fair.hasNegativeAmounts());
      } else if (op.equals("refresh")) {
        Files.copy(Path.of(step.get("properties").get(FILE).asText()), allocations, StandardCopyOption.REPLACE_EXISTING);
        fair.reinitialize(rm.getConfig(), rm.getRMContext());
      } else reply = perform(step, notes);
    } catch (YarnException | java.io.IOException refusal) {
      reply = "refused";
      notes.put("refusal", refusal.toString().lines().findFirst().orElse(""));
    }
    rm.drain();
    fair.removeEmptyQueues();
    fair.updateShares();
    if (isAdjusted) adjusted.afterStep(op.equals("preempt"));
    fair.updateShares();
    rm.drain();
    if (reply instanceof AllocateResponse response) reply = describe(response);
    notes.put("adjusted", adjusted.made());
    Map<String, Object> apps = new TreeMap<>();
    for (var id : submitted) {
      RMApp app = rm.getRMContext().getRMApps().get(id);
      apps.put(id.toString(), app == null ? Map.of("state", "FAILED") : describe(app));
    }
    return Map.of("reply", reply, "nodes", nodes(), "queues", queues(), "apps", apps, "notes", notes);
  }

  private Object describe(AllocateResponse response) {
    var warning = response.getPreemptionMessage();
    Set<PreemptionContainer> warned = warning == null ? Set.of() : warning.getStrictContract().getContainers();
    Resource headroom = Resources.componentwiseMax(response.getAvailableResources(), Resources.none());
    return describe(response, warned.stream().map(PreemptionContainer::getId).filter(told::add).toList(), Observer.text(headroom));
  }

  private Object describe(RMApp app) {
    String state = app.createApplicationState().toString();
    FSAppAttempt attempt = app.getCurrentAppAttempt() == null ? null : fair.getSchedulerApp(app.getCurrentAppAttempt().getAppAttemptId());
    if (attempt == null || attempt.isStopped()) return Map.of("state", state);
    return Map.of(
        "state", state,
        "attempt", attempt.getApplicationAttemptId().getAttemptId(),
        "queue", attempt.getQueueName(),
        "priority", 0,
        "active", SteppedFairScheduler.isRunnable(attempt),
        "pending", Observer.text(Resources.subtract(attempt.getDemand(), attempt.getResourceUsage())));
  }

  private Map<String, Object> nodes() {
    Map<String, Object> nodes = new TreeMap<>();
    for (FSSchedulerNode node : fair.getNodeTracker().getAllNodes()) {
      Map<String, Object> totals = new TreeMap<>(Observer.node(node));
      totals.put("warned", Observer.sorted(SteppedFairScheduler.warnedOn(node).stream().map(RMContainer::getContainerId).toList()));
      nodes.put(node.getNodeID().getHost(), totals);
    }
    return nodes;
  }

  private Map<String, Object> queues() {
    Map<String, Object> queues = new TreeMap<>();
    for (FSQueue queue : fair.getQueueManager().getQueues()) {
      queues.put(queue.getName(), Map.of(
          "used", Observer.text(queue.getResourceUsage()),
          "demand", queue.getDemand().getMemorySize(),
          "usedByMasters", Observer.text(queue instanceof FSLeafQueue leaf ? SteppedFairScheduler.usedByMasters(leaf) : Resources.none()),
          "fairShare", Observer.text(queue.getFairShare()),
          "steadyShare", Observer.text(queue.getSteadyFairShare())));
    }
    return queues;
  }
}
