import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.*;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/**
 * Where we differ from Hadoop on purpose, the two would part for good, and the rest of a script would test nothing. So
 * between steps Hadoop is brought back in line, from its own totals alone, and each adjustment is counted.
 */
final class Adjustments {
  private final CapacityScheduler scheduler;
  private final Set<String> labels;
  private final Map<List<Object>, Integer> missed = new HashMap<>();
  private final Set<FiCaSchedulerApp> started = new HashSet<>();
  private final Map<String, Integer> counts = new TreeMap<>();
  private final UselessReservations reservations;

  Adjustments(CapacityScheduler scheduler, Set<String> labels) {
    this.scheduler = scheduler;
    this.labels = labels;
    reservations = new UselessReservations(scheduler, this::count);
  }

  /** `beating` is the node whose heartbeat the step was, or null. */
  void afterStep(FiCaSchedulerNode beating) throws Exception {
    reservations.drop(beating);
    for (var application : scheduler.getSchedulerApplications().values()) adjustAttempt(application);
    for (CSQueue queue : queues()) tidyCreated(queue);
    adjustLeaves();
  }

  /** Eager placement rechecks the AM limits after every change, and counts the user of an AM that had to wait. */
  void startEagerly() throws Exception {
    for (CSQueue queue : queues()) {
      if (!(queue instanceof AbstractLeafQueue leaf)) continue;
      int before = leaf.getNumActiveApplications();
      Reflect.call(leaf, "activateApplications");
      if (leaf.getNumActiveApplications() > before) count("the AM limits are rechecked after every change");
      new UserUsage(scheduler, leaf, labels, this::count).countWaitingMasters();
    }
    adjustLeaves();
  }

  /** Gives the adjustments made since the last call. */
  Map<String, Integer> made() {
    Map<String, Integer> made = new TreeMap<>(counts);
    counts.clear();
    return made;
  }

  /** One step may end an attempt and add the next, and each of those starts applications by the leaf's totals. */
  void beforeScheduling(SchedulerEvent event) {
    if (event.getType() != SchedulerEventType.APP_ATTEMPT_ADDED && event.getType() != SchedulerEventType.APP_ATTEMPT_REMOVED) return;
    try {
      adjustLeaves();
    } catch (Exception failure) {
      throw new IllegalStateException(failure);
    }
  }

  /** A warning that lapsed before its AM called is still passed on by Hadoop, though nothing would come of it. */
  void afterPreemption(Set<RMContainer> warned) throws Exception {
    for (var application : scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp attempt = application.getCurrentAppAttempt();
      if (attempt == null) continue;
      Set<ContainerId> untold = Reflect.field(attempt, "containersToPreempt");
      if (untold.removeIf(id -> !warned.contains(attempt.getRMContainer(id)))) count("a lapsed warning is not passed on");
    }
  }

  private void adjustLeaves() throws Exception {
    for (CSQueue queue : queues()) {
      if (!(queue instanceof AbstractLeafQueue leaf)) continue;
      new UserUsage(scheduler, leaf, labels, this::count).recount();
      refreshLimit(leaf);
      rerankOnlyStarted(leaf);
    }
  }

  /** Hadoop re-ranks an application by taking it out of the line and putting it in, even if it was never there. */
  private void rerankOnlyStarted(AbstractLeafQueue leaf) throws Exception {
    var policy = leaf.getOrderingPolicy();
    Map<String, FiCaSchedulerApp> due = Reflect.field(policy, "entitiesToReorder");
    if (due.getClass() != HashMap.class) return;
    Reflect.declared(policy, "entitiesToReorder").set(policy, new HashMap<>(due) {
      @Override
      public FiCaSchedulerApp put(String id, FiCaSchedulerApp app) {
        if (policy.getSchedulableEntities().stream().anyMatch(app::equals)) return super.put(id, app);
        count("fair ordering starts no application by re-ranking it");
        return null;
      }
    });
  }

  private List<CSQueue> queues() {
    return List.copyOf(scheduler.getCapacitySchedulerQueueManager().getQueues().values());
  }

  private void count(String name) {
    counts.merge(name, 1, Integer::sum);
  }

  private void adjustAttempt(SchedulerApplication<FiCaSchedulerApp> application) throws Exception {
    FiCaSchedulerApp attempt = application.getCurrentAppAttempt();
    if (attempt == null) return;
    if (!application.getPriority().equals(attempt.getPriority())) {
      application.setPriority(attempt.getPriority());
      count("a changed priority outlasts the attempt");
    }
    AbstractLeafQueue leaf = attempt.getCSLeafQueue();
    if (!attempt.isRunnable() && leaf.getPendingAppsOrderingPolicy().removeSchedulableEntity(attempt)) {
      count("a changed priority does not lift max-parallel-apps");
    }
    if (leaf.getApplications().contains(attempt)) started.add(attempt);
    else if (started.contains(attempt)) startAgain(attempt, leaf);
    Collection<SchedulerRequestKey> offered = Reflect.field(attempt, "schedulingOpportunities");
    for (SchedulerRequestKey key : new HashSet<>(offered)) {
      List<Object> ask = List.of(attempt.getApplicationAttemptId(), key);
      int most = Math.max(missed.getOrDefault(ask, 0), scheduler.getNumClusterNodes() + 1);
      while (attempt.getSchedulingOpportunities(key) > most) attempt.subtractSchedulingOpportunity(key);
      missed.put(ask, attempt.getSchedulingOpportunities(key));
    }
    // Fair ordering ranks by a copy of the use, which a refresh can leave out of date.
    if (leaf.getApplications().contains(attempt)) leaf.getOrderingPolicy().containerAllocated(attempt, null);
  }

  private void startAgain(FiCaSchedulerApp attempt, AbstractLeafQueue leaf) {
    if (!leaf.getPendingAppsOrderingPolicy().removeSchedulableEntity(attempt)) return;
    leaf.getOrderingPolicy().addSchedulableEntity(attempt);
    String label = attempt.getAppAMNodePartitionName();
    leaf.getQueueResourceUsage().incAMUsed(label, attempt.getAMResource(label));
    count("a moved application keeps running");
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

  /** Hadoop's headroom and AM limit use the queue limit of the last offer that happened to reach the leaf. */
  private void refreshLimit(AbstractLeafQueue leaf) throws Exception {
    Resource cluster = scheduler.getClusterResource();
    Object remembered = Reflect.field(leaf, "queueResourceLimitsInfo");
    Object before = Reflect.call(remembered, "getQueueCurrentLimit");
    Reflect.call(leaf, "updateCurrentResourceLimits", limitsOf(leaf), cluster);
    Reflect.call(leaf, "setQueueResourceLimitsInfo", cluster);
    if (!Reflect.call(remembered, "getQueueCurrentLimit").equals(before)) count("limits come from the present totals");
  }

  private ResourceLimits limitsOf(CSQueue queue) {
    Resource cluster = scheduler.getClusterResource();
    if (queue.getParent() instanceof AbstractParentQueue parent) {
      return parent.getResourceLimitsOfChild(queue, cluster, limitsOf(parent), "", false);
    }
    return new ResourceLimits(scheduler.getRMContext().getNodeLabelManager().getResourceByLabel("", cluster));
  }
}
