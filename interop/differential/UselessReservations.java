import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/** Drops the reservations that docs/differences.md says we drop. It picks them by Hadoop's asks, and never sees ours. */
final class UselessReservations {
  private final CapacityScheduler scheduler;
  private final Consumer<String> count;
  /** Each reservation that the last step left, with the count that its ask had then. */
  private final Map<ContainerId, Integer> wantedBefore = new HashMap<>();

  UselessReservations(CapacityScheduler scheduler, Consumer<String> count) {
    this.scheduler = scheduler;
    this.count = count;
  }

  /** `beating` is the node whose heartbeat the step was, or null. */
  void drop(FiCaSchedulerNode beating) {
    List<RMContainer> standing = newestFirst().stream().filter(each -> wantedBefore.containsKey(each.getContainerId())).toList();
    for (RMContainer reserved : standing) {
      long older = standing.stream().filter(each -> isSameAsk(each, reserved) && each.getContainerId().compareTo(reserved.getContainerId()) < 0).count();
      int wanted = wantedFor(reserved);
      boolean isExcess = wanted < wantedBefore.get(reserved.getContainerId()) && older >= wanted;
      if (!isExcess && !(isTried(reserved, beating) && isRefused(reserved))) continue;
      scheduler.killReservedContainer(reserved);
      count.accept(isExcess ? "an excess reservation goes at once" : "a reservation on a node that its ask refuses goes");
    }
    wantedBefore.clear();
    for (RMContainer reserved : newestFirst()) wantedBefore.put(reserved.getContainerId(), wantedFor(reserved));
  }

  private List<RMContainer> newestFirst() {
    return scheduler.getAllNodes().stream().map(FiCaSchedulerNode::getReservedContainer).filter(each -> each != null)
        .sorted(Comparator.comparing(RMContainer::getContainerId).reversed()).toList();
  }

  private static boolean isSameAsk(RMContainer a, RMContainer b) {
    return a.getApplicationAttemptId().equals(b.getApplicationAttemptId()) && a.getReservedSchedulerKey().equals(b.getReservedSchedulerKey());
  }

  private FiCaSchedulerApp attemptOf(RMContainer reserved) {
    return scheduler.getApplicationAttempt(reserved.getApplicationAttemptId());
  }

  private int wantedFor(RMContainer reserved) {
    return attemptOf(reserved).getOutstandingAsksCount(reserved.getReservedSchedulerKey());
  }

  private boolean isTried(RMContainer reserved, FiCaSchedulerNode beating) {
    FiCaSchedulerNode node = scheduler.getNode(reserved.getReservedNode());
    if (beating == null || beating == node) return beating == node;
    return scheduler.isMultiNodePlacementEnabled() && beating.getPartition().equals(node.getPartition());
  }

  private boolean isRefused(RMContainer reserved) {
    FiCaSchedulerApp attempt = attemptOf(reserved);
    FiCaSchedulerNode node = scheduler.getNode(reserved.getReservedNode());
    var key = reserved.getReservedSchedulerKey();
    if (attempt.isPlaceBlacklisted(node.getNodeName()) || attempt.isPlaceBlacklisted(node.getRackName())) return true;
    boolean isOnRack = attempt.getOutstandingAsksCount(key, node.getRackName()) > 0;
    if (isOnRack && attempt.getOutstandingAsksCount(key, node.getNodeName()) > 0) return false;
    return !attempt.getAppSchedulingInfo().canDelayTo(key, isOnRack ? node.getRackName() : "*");
  }
}
