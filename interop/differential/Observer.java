import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Reads a CapacityScheduler's books, in the form in which ours.js gives ours. */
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
    for (FiCaSchedulerNode node : scheduler.getAllNodes()) {
      RMContainer reserved = node.getReservedContainer();
      nodes.put(node.getNodeID().getHost(), Map.of(
          "used", text(node.getAllocatedResource()),
          "containers", sorted(node.getCopiedListOfRunningContainers().stream().map(RMContainer::getContainerId).toList()),
          "reserved", reserved == null ? "" : reserved.getContainerId().toString()));
    }
    return nodes;
  }

  /** The books of each queue, on each label where it uses anything. */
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

  /** Whether a leaf serves an application that it also lists as waiting to start. */
  boolean servesUnstarted() {
    for (CSQueue queue : scheduler.getCapacitySchedulerQueueManager().getQueues().values()) {
      if (!(queue instanceof AbstractLeafQueue leaf)) continue;
      for (FiCaSchedulerApp app : leaf.getApplications()) {
        if (!app.isRunnable() || List.copyOf(leaf.getPendingApplications()).contains(app)) return true;
      }
    }
    return false;
  }

  /** Whether a leaf's count of some user's applications is not the number that it holds. */
  boolean miscountsUser() {
    for (CSQueue queue : scheduler.getCapacitySchedulerQueueManager().getQueues().values()) {
      if (!(queue instanceof AbstractLeafQueue leaf)) continue;
      Map<String, Integer> held = new TreeMap<>();
      for (FiCaSchedulerApp app : leaf.getAllApplications()) held.merge(app.getUser(), 1, Integer::sum);
      for (String name : held.keySet()) {
        if (leaf.getUser(name) == null || leaf.getUser(name).getTotalApplications() != held.get(name)) return true;
      }
    }
    return false;
  }

  /** What Hadoop's own formula gives from the books as they are now, on the partitions where the attempt asks. */
  String presentHeadroom(FiCaSchedulerApp attempt, String defaultLabel) throws Exception {
    AbstractLeafQueue leaf = attempt.getCSLeafQueue();
    Method headroomOn = AbstractLeafQueue.class.getDeclaredMethod(
        "getHeadroom", UsersManager.User.class, Resource.class, Resource.class, FiCaSchedulerApp.class, String.class);
    headroomOn.setAccessible(true);
    Object limit = Reflect.call(Reflect.field(leaf, "queueResourceLimitsInfo"), "getQueueCurrentLimit");
    UsersManager.User user = leaf.getUser(attempt.getUser());
    // Hadoop knows a user only once max-parallel-apps lets one of their applications run.
    if (user == null) return "none";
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
