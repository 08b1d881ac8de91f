import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** Where Hadoop takes the first entry of a hash table, any order is one that it might have had. This gives it ours. */
final class FixedOrders {
  private final CapacityScheduler scheduler;
  /** The queues' paths, in the order in which they were configured or created. */
  private final List<String> paths = new ArrayList<>();

  FixedOrders(CapacityScheduler scheduler) {
    this.scheduler = scheduler;
  }

  void beforeStep(boolean preempts) throws ReflectiveOperationException {
    paths.retainAll(scheduler.getCapacitySchedulerQueueManager().getQueues().keySet());
    orderBeneath(scheduler.getRootQueue());
    // A lost node's containers end in this order, and so their applications are retried in it.
    for (var node : scheduler.getAllNodes()) {
      Map<ContainerId, ?> containers = Reflect.field(node, "launchedContainers");
      if (containers instanceof HashMap) Reflect.declared(node, "launchedContainers").set(node, new TreeMap<>(containers));
    }
    for (var application : scheduler.getSchedulerApplications().values()) {
      if (application.getCurrentAppAttempt() != null) orderReservations(application.getCurrentAppAttempt(), preempts);
    }
  }

  Comparator<String> queueOrder() {
    return Comparator.comparing(paths::indexOf);
  }

  private void orderBeneath(CSQueue queue) throws ReflectiveOperationException {
    if (!paths.contains(queue.getQueuePath())) paths.add(queue.getQueuePath());
    if (!(queue instanceof AbstractParentQueue)) return;
    List<CSQueue> children = Reflect.field(queue, "childQueues");
    for (CSQueue child : children) orderBeneath(child);
    children.sort(Comparator.comparing(CSQueue::getQueuePath, queueOrder()));
  }

  /** A trade takes the oldest. Preemption takes the newest, of the least urgent ask first. */
  private static void orderReservations(FiCaSchedulerApp attempt, boolean preempts) throws ReflectiveOperationException {
    Comparator<RMContainer> byAge = Comparator.comparing(RMContainer::getContainerId);
    Map<SchedulerRequestKey, Map<NodeId, RMContainer>> byAsk = new TreeMap<>(Comparator.reverseOrder());
    byAsk.putAll(Reflect.field(attempt, "reservedContainers"));
    byAsk.replaceAll((ask, unordered) -> {
      Map<NodeId, RMContainer> ordered = new LinkedHashMap<>();
      unordered.values().stream().sorted(preempts ? byAge.reversed() : byAge).forEach(each -> ordered.put(each.getReservedNode(), each));
      return ordered;
    });
    Reflect.declared(attempt, "reservedContainers").set(attempt, byAsk);
  }
}
