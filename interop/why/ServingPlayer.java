import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeStatusEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.SteppedFairScheduler;
import org.apache.hadoop.yarn.webapp.WebApp;

/**
 * Takes a script's steps one line at a time, on an unadjusted ResourceManager whose web server runs. The step "start"
 * replaces the ResourceManager with a new one, and is answered with its URL.
 */
public final class ServingPlayer extends ScriptPlayer {
  private static final long FAIR_ROUND_MS = 5000;

  public static void main(String[] args) throws Exception {
    quieten();
    java.util.logging.LogManager.getLogManager().reset();
    ServingPlayer player = null;
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      JsonNode step = JSON.readTree(line);
      Object reply;
      try {
        if (step.get("op").asText().equals("start")) {
          if (player != null) player.close();
          player = new ServingPlayer((ObjectNode) step);
          reply = Map.of("url", "http://127.0.0.1:" + Reflect.<WebApp>field(player.rm, "webApp").port());
        } else reply = player.play(step);
      } catch (Exception failure) {
        while (failure.getCause() instanceof Exception cause) failure = cause;
        reply = Map.of("failure", failure + " at " + failure.getStackTrace()[0]);
      }
      System.out.println(JSON.writeValueAsString(reply));
    }
    System.exit(0);
  }

  private ServingPlayer(ObjectNode script) throws Exception {
    super(serving(script));
  }

  private static JsonNode serving(ObjectNode script) {
    ((ObjectNode) script.get("properties"))
        .put(SteppedResourceManager.SERVES_WEB, "true")
        .put("yarn.resourcemanager.webapp.address", "127.0.0.1:0");
    return script.put("unadjusted", true);
  }

  /** Gives how many containers each application holds. */
  @Override
  Map<String, Object> play(JsonNode step) throws Exception {
    SteppedFairScheduler fair = rm.getResourceScheduler() instanceof SteppedFairScheduler stepped ? stepped : null;
    String op = step.get("op").asText();
    if (op.equals("sicken")) sicken(step);
    else if (op.equals("askTagged")) askTagged(step);
    else if (fair != null && op.equals("refresh")) fair.reinitialize(rm.getConfig(), rm.getRMContext());
    else if (fair != null && op.equals("preempt")) {
      fair.now += FAIR_ROUND_MS;
      fair.preempt(false);
    } else perform(step, new HashMap<>());
    rm.drain();
    if (fair != null) fair.updateShares();
    Map<String, Object> containers = new HashMap<>();
    for (ApplicationId id : submitted) {
      var attempt = rm.getRMContext().getRMApps().get(id).getCurrentAppAttempt();
      var report = attempt == null ? null : rm.getResourceScheduler().getSchedulerAppInfo(attempt.getAppAttemptId());
      containers.put(id.toString(), report == null ? 0 : report.getLiveContainers().size());
    }
    return Map.of("containers", containers);
  }

  private void sicken(JsonNode step) {
    NodeId id = nodeId(step);
    NodeHealthStatus health = NodeHealthStatus.newInstance(false, step.get("report").asText(), 1);
    NodeStatus status = NodeStatus.newInstance(id, 0, List.of(), List.of(), health, null, null, null);
    rm.getRMContext().getDispatcher().getEventHandler().handle(new RMNodeStatusEvent(id, status));
  }

  /** A master's call for tagged containers. If they are to be apart, no two may share a node. */
  private void askTagged(JsonNode step) throws Exception {
    String tag = step.get("tag").asText();
    SchedulingRequest ask = SchedulingRequest.newBuilder()
        .priority(Priority.newInstance(1))
        .allocationRequestId(step.get("call").asInt())
        .executionType(ExecutionTypeRequest.newInstance())
        .allocationTags(Set.of(tag))
        .resourceSizing(ResourceSizing.newInstance(step.get("count").asInt(), Resource.newInstance(1024, 1)))
        .build();
    var tagged = PlacementConstraints.PlacementTargets.allocationTag(tag);
    if (step.get("apart").asBoolean()) ask.setPlacementConstraint(PlacementConstraints.targetNotIn(PlacementConstraints.NODE, tagged).build());
    AllocateRequest request = AllocateRequest.newBuilder().responseId(step.get("call").asInt()).schedulingRequests(List.of(ask)).build();
    asMaster(ApplicationAttemptId.fromString(step.get("attempt").asText()), () -> rm.getApplicationMasterService().allocate(request));
  }
}
