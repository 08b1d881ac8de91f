import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.TempQueuePerPartition;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Reads a CapacityScheduler's totals, in the form in which ours.js gives ours. */
record Observer(CapacityScheduler scheduler, Set<String> labels) {
  static String text(Resource resource) {
    long gpus = resource.getResources().length > 2 ? resource.getResourceValue(ScriptPlayer.GPU) : 0;
    return resource.getMemorySize() + "/" + resource.getVirtualCores() + "/" + gpus;
  }

  static List<String> sorted(Collection<?> items) {
    return items.stream().map(Object::toString).sorted().toList();
  }

  Map<String, Object> nodes() {
    Map<String, Object> nodes = new TreeMap<>();
    for (FiCaSchedulerNode node : scheduler.getAllNodes()) nodes.put(node.getNodeID().getHost(), node(node));
    return nodes;
  }

  static Map<String, Object> node(SchedulerNode node) {
    RMContainer reserved = node.getReservedContainer();
    return Map.of(
        "used", text(node.getAllocatedResource()),
        "containers", sorted(node.getCopiedListOfRunningContainers().stream().map(RMContainer::getContainerId).toList()),
        "reserved", reserved == null ? "" : reserved.getContainerId().toString());
  }

  /** The totals of each queue, on each label where it uses anything. */
  Map<String, Object> queues() {
    Map<String, Object> queues = new TreeMap<>();
    for (CSQueue queue : scheduler.getCapacitySchedulerQueueManager().getQueues().values()) {
      for (String label : labels) {
        Resource used = queue.getQueueResourceUsage().getUsed(label);
        if (Resources.isNone(used)) continue;
        Resource reserved = queue.getQueueResourceUsage().getReserved(label);
        queues.put(queue.getQueuePath() + "@" + label, Map.of("used", text(used), "reserved", text(reserved),
            "guaranteed", text(queue.getEffectiveCapacity(label)), "maximum", text(queue.getEffectiveMaxCapacity(label))));
      }
    }
    return queues;
  }

  Map<String, Object> app(RMApp app) {
    String state = app.createApplicationState().toString();
    FiCaSchedulerApp attempt = app.getCurrentAppAttempt() == null ? null
        : scheduler.getApplicationAttempt(app.getCurrentAppAttempt().getAppAttemptId());
    if (attempt == null) return Map.of("state", state);
    Resource pending = Resource.newInstance(0, 0);
    for (String label : labels) Resources.addTo(pending, attempt.getAppAttemptResourceUsage().getPending(label));
    AbstractLeafQueue leaf = attempt.getCSLeafQueue();
    return Map.of(
        "state", state,
        "attempt", attempt.getApplicationAttemptId().getAttemptId(),
        "queue", leaf.getQueuePath(),
        "priority", attempt.getPriority().getPriority(),
        "active", leaf.getApplications().contains(attempt),
        "pending", text(pending));
  }

  /** The leaves whose ApplicationMasters hold more than the AM limit, as it is now. */
  List<String> overMasterLimit() {
    return scheduler.getCapacitySchedulerQueueManager().getQueues().values().stream()
        .filter(queue -> queue instanceof AbstractLeafQueue leaf && !Resources.fitsIn(
            scheduler.getResourceCalculator(), leaf.getQueueResourceUsage().getAMUsed(), leaf.calculateAndGetAMResourceLimit()))
        .map(CSQueue::getQueuePath).toList();
  }

  /** The applications that have yet to start, though their queue's AM limit now has room for them. */
  List<String> withinMasterLimit() {
    return scheduler.getCapacitySchedulerQueueManager().getQueues().values().stream()
        .flatMap(queue -> queue instanceof AbstractLeafQueue leaf ? leaf.getPendingApplications().stream().filter(app -> Resources.fitsIn(
            scheduler.getResourceCalculator(), Resources.add(leaf.getQueueResourceUsage().getAMUsed(), app.getAMResource()), leaf.calculateAndGetAMResourceLimit())) : null)
        .map(app -> app.getApplicationId().toString()).toList();
  }

  /** Whether a user who asks on this label is above the limit, and would be judged otherwise by the label's own use. */
  boolean misjudgesUser(String label) {
    Resource cluster = scheduler.getClusterResource();
    for (var application : scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp app = application.getCurrentAppAttempt();
      if (app == null || Resources.isNone(app.getAppAttemptResourceUsage().getPending(label))) continue;
      AbstractLeafQueue leaf = app.getCSLeafQueue();
      Resource limit = leaf.getResourceLimitForActiveUsers(app.getUser(), cluster, label, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
      Predicate<Resource> isAbove = used -> Resources.greaterThan(scheduler.getResourceCalculator(), cluster, used, limit);
      UsersManager.User user = leaf.getUser(app.getUser());
      // Unless it is adjusted, Hadoop can have lost the user.
      if (user == null) continue;
      Predicate<String> barredBy = on -> isAbove.test(Resources.subtract(user.getUsed(on), app.getAppAttemptResourceUsage().getReserved(on)));
      if (isAbove.test(user.getUsed(label)) && barredBy.test("") != barredBy.test(label)) return true;
    }
    return false;
  }

  /**
   * Of the latest round of preemption: the queues and labels from which it wanted something, and whether it gave a queue
   * without a guarantee some memory when it had given its siblings more than the rest.
   */
  static Map<String, Object> round(ProportionalCapacityPreemptionPolicy policy) throws ReflectiveOperationException {
    Map<String, Map<String, TempQueuePerPartition>> shares = Reflect.field(policy, "queueToPartitions");
    List<List<String>> takesFrom = new ArrayList<>();
    shares.forEach((path, byLabel) -> byLabel.forEach((label, queue) -> {
      if (queue.getActuallyToBePreempted().getMemorySize() > 0) takesFrom.add(List.of(path, label));
    }));
    boolean sharesTwice = shares.values().stream().flatMap(byLabel -> byLabel.values().stream()).anyMatch(parent ->
        parent.getChildren().stream().anyMatch(child -> child.getGuaranteed().getMemorySize() == 0 && idealOf(child) > 0)
            && parent.getChildren().stream().mapToLong(Observer::idealOf).sum() > idealOf(parent));
    return Map.of("takesFrom", takesFrom, "sharesTwice", sharesTwice);
  }

  private static long idealOf(TempQueuePerPartition queue) {
    return queue.getIdealAssigned().getMemorySize();
  }

  /** What Hadoop's own formula gives from the totals as they are now, on the partitions where the attempt asks. */
  String presentHeadroom(FiCaSchedulerApp attempt, String defaultLabel) throws Exception {
    AbstractLeafQueue leaf = attempt.getCSLeafQueue();
    Method headroomOn = AbstractLeafQueue.class.getDeclaredMethod(
        "getHeadroom", UsersManager.User.class, Resource.class, Resource.class, FiCaSchedulerApp.class, String.class);
    headroomOn.setAccessible(true);
    Object limit = Reflect.call(Reflect.field(leaf, "queueResourceLimitsInfo"), "getQueueCurrentLimit");
    UsersManager.User user = leaf.getUser(attempt.getUser());
    List<String> asked = labels.stream().filter(label -> !Resources.isNone(attempt.getAppAttemptResourceUsage().getPending(label))).toList();
    Resource cluster = scheduler.getClusterResource();
    Resource headroom = Resource.newInstance(0, 0);
    for (String label : asked.isEmpty() ? List.of(defaultLabel) : asked) {
      Resource part = (Resource) headroomOn.invoke(leaf, user, limit, cluster, attempt, label);
      Resources.addTo(headroom, Resources.componentwiseMax(part, Resources.none()));
    }
    return text(headroom);
  }
}
