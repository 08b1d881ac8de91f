package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Hadoop's FairScheduler with a clock that the caller moves, and no thread: the caller runs what each of them would.
 * It stands in Hadoop's package because those parts are open only there.
 */
public final class SteppedFairScheduler extends FairScheduler {
  public long now = 1;
  public Runnable beforePlacing = () -> {};
  /** When each container that has been warned is to be killed. */
  private final Map<RMContainer, Long> warned = new TreeMap<>(Comparator.comparing(RMContainer::getContainerId));
  private final Map<FSAppAttempt, String> lastQueues = new HashMap<>();

  public SteppedFairScheduler() {
    setClock(() -> now);
  }

  @Override
  public void serviceStart() throws Exception {
    open(AllocationFileLoaderService.class, "reloadThread").set(open(FairScheduler.class, "allocsLoader").get(this), null);
    // Hadoop starts the thread only if it has one.
    Thread unstarted = preemptionThread;
    preemptionThread = null;
    super.serviceStart();
    preemptionThread = unstarted;
  }

  @Override
  public void serviceStop() throws Exception {
    if (preemptionThread != null) ((java.util.Timer) open(FSPreemptionThread.class, "preemptionTimer").get(preemptionThread)).cancel();
    super.serviceStop();
  }

  @Override
  long getNMHeartbeatInterval() {
    return 1000;
  }

  @Override
  void attemptScheduling(FSSchedulerNode node) {
    beforePlacing.run();
    super.attemptScheduling(node);
  }

  /** The update thread's work, but for its search for starved applications. */
  public void updateShares() {
    FSQueue root = getQueueManager().getRootQueue();
    root.updateDemand();
    root.update(getClusterResource());
  }

  /** The allocation file's watcher does this each time that it looks. */
  public void removeEmptyQueues() {
    getQueueManager().removeEmptyDynamicQueues();
    getQueueManager().getRootQueue().recomputeSteadyShares();
  }

  /** One update, the preemption thread's answer to it, and the kills that have come due. Adjusted, it serves the starved in our order, and keeps off nodes that they have blacklisted. */
  @SuppressWarnings("unchecked")
  public void preempt(boolean isAdjusted) throws Exception {
    update();
    Collection<FSAppAttempt> queued = (Collection<FSAppAttempt>) open(FSStarvedApps.class, "appsToProcess").get(getContext().getStarvedApps());
    List<FSAppAttempt> starved = new ArrayList<>();
    while (!queued.isEmpty()) starved.add(getContext().getStarvedApps().take());
    open(FSStarvedApps.class, "appBeingProcessed").set(getContext().getStarvedApps(), null);
    if (isAdjusted) {
      starved.sort(Comparator.comparing(FSAppAttempt::getQueueName)
          .thenComparing(app -> Resources.isNone(app.getFairshareStarvation()))
          .thenComparing((a, b) -> a.getQueue().getPolicy().getComparator().compare(a, b)));
    }
    Method identify = FSPreemptionThread.class.getDeclaredMethod("identifyContainersToPreempt", FSAppAttempt.class);
    identify.setAccessible(true);
    Field nodes = open(ClusterNodeTracker.class, "nodes");
    HashMap<NodeId, FSSchedulerNode> all = (HashMap<NodeId, FSSchedulerNode>) nodes.get(getNodeTracker());
    for (FSAppAttempt app : starved) {
      HashMap<NodeId, FSSchedulerNode> usable = new LinkedHashMap<>(all);
      if (isAdjusted) usable.values().removeIf(node -> app.isPlaceBlacklisted(node.getNodeName()) || app.isPlaceBlacklisted(node.getRackName()));
      nodes.set(getNodeTracker(), usable);
      for (RMContainer victim : (List<RMContainer>) identify.invoke(preemptionThread, app)) warned.put(victim, now + getConf().getWaitTimeBeforeKill());
      app.preemptionTriggered(open(FSPreemptionThread.class, "delayBeforeNextStarvationCheck").getLong(preemptionThread));
    }
    nodes.set(getNodeTracker(), all);
    for (RMContainer victim : List.copyOf(warned.keySet())) {
      if (warned.get(victim) > now) continue;
      warned.remove(victim);
      completedContainer(victim, SchedulerUtils.createPreemptedContainerStatus(victim.getContainerId(), SchedulerUtils.PREEMPTED_CONTAINER), RMContainerEventType.KILL);
    }
  }

  /** Counts only the time for which an application or a queue has been asking in a busy cluster, and in its present queue. Says whether that changed anything. */
  public boolean forgetIdleStarvation(boolean afterRound) throws ReflectiveOperationException {
    Method isBusy = FairScheduler.class.getDeclaredMethod("shouldAttemptPreemption");
    isBusy.setAccessible(true);
    boolean isQuiet = afterRound && !(Boolean) isBusy.invoke(this);
    boolean changed = false;
    for (FSLeafQueue leaf : getQueueManager().getLeafQueues()) {
      boolean anyAsks = false;
      for (var id : getAppsInQueue(leaf.getName())) {
        FSAppAttempt app = getSchedulerApp(id);
        boolean asks = leaf.isRunnableApp(app) && !app.getSchedulerKeys().isEmpty();
        anyAsks |= asks;
        asks &= leaf.getName().equals(lastQueues.put(app, leaf.getName()));
        if (!asks || isQuiet) open(FSAppAttempt.class, "lastTimeAtFairShare").setLong(app, now);
        if (asks) continue;
        changed |= !Resources.isNone(app.getStarvation());
        open(FSAppAttempt.class, "nextStarvationCheck").setLong(app, 0);
        open(FSAppAttempt.class, "fairshareStarvation").set(app, Resources.none());
        app.resetMinshareStarvation();
      }
      if (!anyAsks || isQuiet) open(FSLeafQueue.class, "lastTimeAtMinShare").setLong(leaf, now);
    }
    return changed;
  }

  /** Hadoop takes a master that moves out of one queue's total, and puts it in no other. Says whether a total was wrong. */
  public boolean recountMasters() {
    boolean changed = false;
    for (FSLeafQueue leaf : getQueueManager().getLeafQueues()) {
      Resource sum = Resources.createResource(0, 0);
      for (var id : getAppsInQueue(leaf.getName())) {
        FSAppAttempt app = getSchedulerApp(id);
        if (app.isAmRunning() && !app.getUnmanagedAM()) Resources.addTo(sum, app.getAMResource());
      }
      changed |= !sum.equals(leaf.getAmResourceUsage());
      Resources.addTo(Resources.multiplyTo(leaf.getAmResourceUsage(), 0), sum);
    }
    return changed;
  }

  /** Hadoop counts the containers that a held attempt has kept once more when it starts. Says whether a total was wrong. */
  public boolean recountUsage() {
    boolean changed = false;
    for (FSLeafQueue leaf : getQueueManager().getLeafQueues()) {
      Resource excess = Resources.clone(leaf.getResourceUsage());
      for (var id : getAppsInQueue(leaf.getName())) Resources.subtractFrom(excess, getSchedulerApp(id).getResourceUsage());
      changed |= !Resources.isNone(excess);
      leaf.decUsedResource(excess);
    }
    return changed;
  }

  /** Under FIFO, Hadoop gives the oldest application its share and leaves the others' as they were. Says whether one had any. */
  public boolean dropStaleShares() {
    boolean changed = false;
    for (FSLeafQueue leaf : getQueueManager().getLeafQueues()) {
      if (!leaf.getPolicy().getName().equals("FIFO")) continue;
      List<FSAppAttempt> apps = getAppsInQueue(leaf.getName()).stream().map(this::getSchedulerApp).filter(leaf::isRunnableApp)
          .sorted(leaf.getPolicy().getComparator()).skip(1).toList();
      for (FSAppAttempt app : apps) {
        changed |= !Resources.isNone(app.getFairShare());
        app.setFairShare(Resources.createResource(0, 0));
      }
    }
    return changed;
  }

  /** Hadoop's subtraction stops at zero only for memory and vcores, and preemption goes by these results of it. */
  public boolean hasNegativeAmounts() {
    List<Resource> amounts = new ArrayList<>();
    for (var id : getAppsInQueue("root")) amounts.add(getSchedulerApp(id).getStarvation());
    for (FSSchedulerNode node : getNodeTracker().getAllNodes()) amounts.add(Resources.subtractFromNonNegative(Resources.clone(node.getUnallocatedResource()), node.getTotalReserved()));
    for (FSLeafQueue leaf : getQueueManager().getLeafQueues()) {
      amounts.add(Resources.subtractFromNonNegative(Resources.componentwiseMin(leaf.getMinShare(), leaf.getDemand()), leaf.getResourceUsage()));
    }
    return amounts.stream().anyMatch(amount -> !Resources.fitsIn(Resources.none(), amount));
  }

  public static boolean isRunnable(FSAppAttempt app) {
    return app.getQueue().isRunnableApp(app);
  }

  public static Collection<RMContainer> warnedOn(FSSchedulerNode node) {
    return node.getContainersForPreemption();
  }

  public static Resource usedByMasters(FSLeafQueue leaf) {
    return leaf.getAmResourceUsage();
  }

  private static Field open(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
