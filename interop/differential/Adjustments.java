import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.*;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Where we differ from Hadoop on purpose, the two would part for good, and the rest of a script would test nothing. So
 * after each step Hadoop is brought back in line, from its own books alone, and each adjustment is counted.
 */
final class Adjustments {
  private final CapacityScheduler scheduler;
  private final Set<String> labels;
  private final Map<ApplicationId, ApplicationAttemptId> attempts = new HashMap<>();
  private final Map<List<Object>, Integer> missed = new HashMap<>();
  private Map<String, Integer> counts;

  Adjustments(CapacityScheduler scheduler, Set<String> labels) {
    this.scheduler = scheduler;
    this.labels = labels;
  }

  /** `dropped` are the reservations that we gave up in this step. */
  Map<String, Integer> apply(List<String> dropped) throws Exception {
    counts = new TreeMap<>();
    for (FiCaSchedulerNode node : scheduler.getAllNodes()) dropIfUseless(node, dropped);
    for (var application : scheduler.getSchedulerApplications().values()) adjustAttempt(application);
    for (CSQueue queue : queues()) tidyCreated(queue);
    for (CSQueue queue : queues()) {
      if (!(queue instanceof AbstractLeafQueue leaf)) continue;
      recountUsers(leaf);
      refreshLimit(leaf);
    }
    return counts;
  }

  private List<CSQueue> queues() {
    return List.copyOf(scheduler.getCapacitySchedulerQueueManager().getQueues().values());
  }

  private void count(String name) {
    counts.merge(name, 1, Integer::sum);
  }

  private void dropIfUseless(FiCaSchedulerNode node, List<String> dropped) {
    RMContainer reserved = node.getReservedContainer();
    if (reserved == null || !dropped.contains(reserved.getContainerId().toString())) return;
    FiCaSchedulerApp attempt = scheduler.getApplicationAttempt(reserved.getApplicationAttemptId());
    var key = reserved.getReservedSchedulerKey();
    boolean isExcess = attempt.getNumReservedContainers(key) > attempt.getOutstandingAsksCount(key);
    boolean isNamed = attempt.getOutstandingAsksCount(key, node.getNodeName()) > 0 && attempt.getOutstandingAsksCount(key, node.getRackName()) > 0;
    boolean isBarred = attempt.isPlaceBlacklisted(node.getNodeName()) || attempt.isPlaceBlacklisted(node.getRackName())
        || !(isNamed || attempt.getAppSchedulingInfo().canDelayTo(key, "*"));
    if (!isExcess && !isBarred) return;
    scheduler.killReservedContainer(reserved);
    count(isExcess ? "an excess reservation goes at once" : "a reservation on a node that its ask refuses goes");
  }

  private void adjustAttempt(SchedulerApplication<FiCaSchedulerApp> application) throws Exception {
    FiCaSchedulerApp attempt = application.getCurrentAppAttempt();
    if (attempt == null) return;
    if (!application.getPriority().equals(attempt.getPriority())) {
      application.setPriority(attempt.getPriority());
      count("a changed priority outlasts the attempt");
    }
    Collection<SchedulerRequestKey> offered = Reflect.field(attempt, "schedulingOpportunities");
    for (SchedulerRequestKey key : new HashSet<>(offered)) {
      List<Object> ask = List.of(attempt.getApplicationAttemptId(), key);
      int most = Math.max(missed.getOrDefault(ask, 0), scheduler.getNumClusterNodes() + 1);
      while (attempt.getSchedulingOpportunities(key) > most) attempt.subtractSchedulingOpportunity(key);
      missed.put(ask, attempt.getSchedulingOpportunities(key));
    }
    // Fair ordering ranks by a copy of the use, which a refresh can leave out of date.
    AbstractLeafQueue leaf = attempt.getCSLeafQueue();
    if (leaf.getApplications().contains(attempt)) leaf.getOrderingPolicy().containerAllocated(attempt, null);
  }

  /** Does what Hadoop's monitors do after a while. */
  private void tidyCreated(CSQueue queue) throws Exception {
    if (queue instanceof ManagedParentQueue parent) {
      var changes = parent.getAutoCreatedQueueManagementPolicy().computeQueueManagementChanges();
      if (changes.isEmpty()) return;
      parent.validateAndApplyQueueManagementChanges(changes);
    } else if (queue instanceof LeafQueue leaf && leaf.isDynamicQueue() && leaf.getNumApplications() == 0) {
      scheduler.removeQueue(leaf);
    } else {
      return;
    }
    count("an idle created queue gives up its share at once");
  }

  /** When an attempt ends or moves, Hadoop can lose track of what its user holds and of whether the user is active. */
  private void recountUsers(AbstractLeafQueue leaf) throws Exception {
    UsersManager users = leaf.getUsersManager();
    for (FiCaSchedulerApp app : leaf.getAllApplications()) {
      ApplicationAttemptId before = attempts.put(app.getApplicationId(), app.getApplicationAttemptId());
      if (before == null || before.equals(app.getApplicationAttemptId())) continue;
      users.deactivateApplication(app.getUser(), app.getApplicationId());
      if (!app.getSchedulerKeys().isEmpty()) users.activateApplication(app.getUser(), app.getApplicationId());
    }
    Set<String> active = Reflect.field(users, "activeUsersSet");
    Map<String, ?> asking = Reflect.field(users, "usersApplications");
    for (String name : asking.keySet()) {
      if (users.getUser(name) == null || active.contains(name)) continue;
      Reflect.call(users, "updateActiveUsersResourceUsage", name);
      count("user totals follow the containers");
    }
    for (String label : labels) {
      Resource ofActive = Resource.newInstance(0, 0);
      for (var user : users.getUsers().entrySet()) {
        Resource held = heldBy(user.getKey(), leaf, label);
        correct(user.getValue().getResourceUsage(), label, held);
        if (active.contains(user.getKey())) Resources.addTo(ofActive, held);
      }
      correct(Reflect.field(users, "totalResUsageForActiveUsers"), label, ofActive);
      users.updateUsageRatio(label, scheduler.getClusterResource());
    }
    users.userLimitNeedsRecompute();
    Reflect.call(users, "computeNumActiveUsersWithOnlyPendingApps");
  }

  private Resource heldBy(String user, AbstractLeafQueue leaf, String label) {
    Resource held = Resource.newInstance(0, 0);
    for (var application : scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp app = application.getCurrentAppAttempt();
      if (app == null || application.getQueue() != leaf || !app.getUser().equals(user)) continue;
      Resources.addTo(held, app.getAppAttemptResourceUsage().getUsed(label));
      Resources.addTo(held, app.getAppAttemptResourceUsage().getReserved(label));
    }
    return held;
  }

  private void correct(ResourceUsage usage, String label, Resource truth) {
    if (usage.getUsed(label).equals(truth)) return;
    usage.setUsed(label, truth);
    count("user totals follow the containers");
  }

  /** Hadoop's headroom and AM limit use the queue limit of the last offer that happened to reach the leaf. */
  private void refreshLimit(AbstractLeafQueue leaf) throws Exception {
    Resource cluster = scheduler.getClusterResource();
    Object remembered = Reflect.field(leaf, "queueResourceLimitsInfo");
    Object before = Reflect.call(remembered, "getQueueCurrentLimit");
    Reflect.call(leaf, "updateCurrentResourceLimits", limitsOf(leaf), cluster);
    Reflect.call(leaf, "setQueueResourceLimitsInfo", cluster);
    if (!Reflect.call(remembered, "getQueueCurrentLimit").equals(before)) count("limits come from the present books");
  }

  private ResourceLimits limitsOf(CSQueue queue) {
    Resource cluster = scheduler.getClusterResource();
    if (queue.getParent() instanceof AbstractParentQueue parent) {
      return parent.getResourceLimitsOfChild(queue, cluster, limitsOf(parent), "", false);
    }
    return new ResourceLimits(scheduler.getRMContext().getNodeLabelManager().getResourceByLabel("", cluster));
  }
}
