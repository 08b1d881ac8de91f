import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.*;

/** Brings Hadoop back in line where we differ on purpose, from its own books alone, and counts each time. */
final class FairAdjustments {
  private final SteppedFairScheduler scheduler;
  private final Map<String, Integer> counts = new TreeMap<>();
  /** Each reservation that the last step left, with the count that its ask had then. */
  private final Map<ContainerId, Integer> wantedBefore = new HashMap<>();

  FairAdjustments(SteppedFairScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Where Hadoop goes through a hash table, any order is one that it might have had. This gives it ours. */
  void fixOrders() throws ReflectiveOperationException {
    sort(scheduler.getNodeTracker(), "nodes");
    for (FSSchedulerNode node : scheduler.getNodeTracker().getAllNodes()) sort(node, "launchedContainers");
    for (FSAppAttempt attempt : attempts()) sort(attempt.getAppSchedulingInfo(), "schedulerKeyToAppPlacementAllocator");
  }

  private static void sort(Object owner, String field) throws ReflectiveOperationException {
    Map<?, ?> map = Reflect.field(owner, field);
    Reflect.declared(owner, field).set(owner, new LinkedHashMap<>(new TreeMap<>(map)));
  }

  /** Hadoop tests a reservation against everything but the blacklist. */
  void beforeHeartbeat(FSSchedulerNode node) {
    RMContainer reserved = node.getReservedContainer();
    if (reserved == null) return;
    FSAppAttempt attempt = attemptOf(reserved);
    if (attempt.isPlaceBlacklisted(node.getNodeName()) || attempt.isPlaceBlacklisted(node.getRackName())) drop(reserved, "a reservation on a blacklisted node goes");
  }

  /** Hadoop's headroom goes by the nodes that were blacklisted when the list last changed, gone or not. */
  void beforeAllocate() throws ReflectiveOperationException {
    for (FSAppAttempt attempt : attempts()) Reflect.<AtomicBoolean>field(attempt.getAppSchedulingInfo(), "userBlacklistChanged").set(true);
  }

  private List<FSAppAttempt> attempts() {
    return scheduler.getSchedulerApplications().values().stream().map(each -> each.getCurrentAppAttempt()).filter(each -> each != null).toList();
  }

  void afterStep(boolean wasRound) throws ReflectiveOperationException {
    List<RMContainer> standing = newestFirst().stream().filter(each -> wantedBefore.containsKey(each.getContainerId())).toList();
    for (RMContainer reserved : standing) {
      long older = standing.stream().filter(each -> isSameAsk(each, reserved) && each.getContainerId().compareTo(reserved.getContainerId()) < 0).count();
      int wanted = wantedFor(reserved);
      if (wanted < wantedBefore.get(reserved.getContainerId()) && older >= wanted) drop(reserved, "an excess reservation goes at once");
    }
    wantedBefore.clear();
    for (RMContainer reserved : newestFirst()) wantedBefore.put(reserved.getContainerId(), wantedFor(reserved));
    if (scheduler.dropStaleShares()) counts.merge("under FIFO only the oldest has a share", 1, Integer::sum);
    if (scheduler.recountUsage()) counts.merge("a kept container counts once", 1, Integer::sum);
    if (scheduler.recountMasters()) counts.merge("a master counts against the queue to which it moves", 1, Integer::sum);
    if (scheduler.forgetIdleStarvation(wasRound)) counts.merge("an application that stops asking, or moves, is no longer starved", 1, Integer::sum);
  }

  /** Gives the adjustments made since the last call. */
  Map<String, Integer> made() {
    Map<String, Integer> made = new TreeMap<>(counts);
    counts.clear();
    return made;
  }

  private void drop(RMContainer reserved, String why) {
    attemptOf(reserved).unreserve(reserved.getReservedSchedulerKey(), scheduler.getNodeTracker().getNode(reserved.getReservedNode()));
    counts.merge(why, 1, Integer::sum);
  }

  private List<RMContainer> newestFirst() {
    return scheduler.getNodeTracker().getAllNodes().stream().map(FSSchedulerNode::getReservedContainer).filter(each -> each != null)
        .sorted(Comparator.comparing(RMContainer::getContainerId).reversed()).toList();
  }

  private static boolean isSameAsk(RMContainer a, RMContainer b) {
    return a.getApplicationAttemptId().equals(b.getApplicationAttemptId()) && a.getReservedSchedulerKey().equals(b.getReservedSchedulerKey());
  }

  private FSAppAttempt attemptOf(RMContainer reserved) {
    return scheduler.getSchedulerApp(reserved.getApplicationAttemptId());
  }

  private int wantedFor(RMContainer reserved) {
    return attemptOf(reserved).getOutstandingAsksCount(reserved.getReservedSchedulerKey());
  }
}
