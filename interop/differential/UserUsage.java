import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Hadoop keeps running totals for a leaf's users, which go wrong when an attempt ends, moves or is held. This works
 * them out again from the leaf's applications, and tells `count` of each that was wrong.
 */
final class UserUsage {
  private final CapacityScheduler scheduler;
  private final AbstractLeafQueue leaf;
  private final Set<String> labels;
  private final Consumer<String> count;
  private final UsersManager users;
  /** The latest attempt of each application, which may have ended. */
  private final List<FiCaSchedulerApp> attempts;
  private final List<FiCaSchedulerApp> started;

  UserUsage(CapacityScheduler scheduler, AbstractLeafQueue leaf, Set<String> labels, Consumer<String> count) {
    this.scheduler = scheduler;
    this.leaf = leaf;
    this.labels = labels;
    this.count = count;
    users = leaf.getUsersManager();
    attempts = scheduler.getSchedulerApplications().values().stream().filter(application -> application.getQueue() == leaf)
        .map(SchedulerApplication::getCurrentAppAttempt).filter(attempt -> attempt != null).toList();
    started = List.copyOf(leaf.getApplications());
  }

  void recount() throws Exception {
    for (FiCaSchedulerApp attempt : attempts) users.getUserAndAddIfAbsent(attempt.getUser());
    for (UsersManager.User user : users.getUsers().values()) recountApplications(user);
    recountActive();
    for (String label : labels) recountUse(label);
    users.userLimitNeedsRecompute();
    Reflect.call(users, "computeNumActiveUsersWithOnlyPendingApps");
  }

  /** Hadoop counts a user at the moment of asking, and only if one of their applications has started by then. */
  void countWaitingMasters() throws Exception {
    Map<String, Set<ApplicationId>> asking = Reflect.field(users, "usersApplications");
    for (FiCaSchedulerApp attempt : started) {
      boolean isCounted = asking.getOrDefault(attempt.getUser(), Set.of()).contains(attempt.getApplicationId());
      if (isCounted || attempt.getSchedulerKeys().isEmpty()) continue;
      users.activateApplication(attempt.getUser(), attempt.getApplicationId());
      count.accept("an AM that had to wait counts its user as active");
    }
  }

  private static List<FiCaSchedulerApp> of(UsersManager.User user, List<FiCaSchedulerApp> all) {
    return all.stream().filter(attempt -> attempt.getUser().equals(user.getUserName())).toList();
  }

  private void recountApplications(UsersManager.User user) throws Exception {
    var lists = Map.of("activeApplications", started, "pendingApplications", List.copyOf(leaf.getPendingApplications()));
    for (var list : lists.entrySet()) {
      int truth = of(user, list.getValue()).size();
      AtomicInteger counted = Reflect.field(user, list.getKey());
      if (counted.getAndSet(truth) != truth) count.accept("ending a held application loses no user");
    }
  }

  /** Hadoop asks for an AM's container one event after it adds the attempt, and may add another attempt in between. */
  private boolean isAboutToAsk(FiCaSchedulerApp attempt) {
    var owner = scheduler.getRMContext().getRMApps().get(attempt.getApplicationId()).getRMAppAttempt(attempt.getApplicationAttemptId());
    return !attempt.getUnmanagedAM() && owner.getAppAttemptState() == RMAppAttemptState.SUBMITTED;
  }

  private void recountActive() throws Exception {
    Map<String, Set<ApplicationId>> asking = Reflect.field(users, "usersApplications");
    for (FiCaSchedulerApp attempt : attempts) {
      boolean isCounted = asking.getOrDefault(attempt.getUser(), Set.of()).contains(attempt.getApplicationId());
      if (isCounted && attempt.isStopped()) {
        users.deactivateApplication(attempt.getUser(), attempt.getApplicationId());
        count.accept("an ended attempt no longer counts its user as active");
      } else if (!isCounted && attempt.getUnmanagedAM() && started.contains(attempt) && !attempt.getSchedulerKeys().isEmpty()) {
        users.activateApplication(attempt.getUser(), attempt.getApplicationId());
        count.accept("an unmanaged AM that asked early counts once it starts");
      } else if (!isCounted && isAboutToAsk(attempt)) {
        users.activateApplication(attempt.getUser(), attempt.getApplicationId());
        count.accept("an attempt asks for its AM's container as it is added");
      }
    }
    Set<String> active = Reflect.field(users, "activeUsersSet");
    for (String name : asking.keySet()) {
      if (users.getUser(name) == null || active.contains(name)) continue;
      Reflect.call(users, "updateActiveUsersResourceUsage", name);
      count.accept("user totals follow the containers");
    }
  }

  private void recountUse(String label) throws Exception {
    Set<String> active = Reflect.field(users, "activeUsersSet");
    Resource partition = scheduler.getRMContext().getNodeLabelManager().getResourceByLabel(label, scheduler.getClusterResource());
    Resource ofActive = Resource.newInstance(0, 0);
    double shares = 0;
    for (UsersManager.User user : users.getUsers().values()) {
      Resource held = Resource.newInstance(0, 0);
      for (FiCaSchedulerApp attempt : of(user, attempts)) {
        Resources.addTo(held, attempt.getAppAttemptResourceUsage().getUsed(label));
        Resources.addTo(held, attempt.getAppAttemptResourceUsage().getReserved(label));
      }
      correct(user.getResourceUsage(), label, held);
      if (active.contains(user.getUserName())) Resources.addTo(ofActive, held);
      shares += Resources.ratio(scheduler.getResourceCalculator(), held, partition);

      Resource masters = Resource.newInstance(0, 0);
      for (FiCaSchedulerApp attempt : of(user, started)) {
        if (attempt.getAppAMNodePartitionName().equals(label)) Resources.addTo(masters, attempt.getAMResource(label));
      }
      if (!user.getConsumedAMResources(label).equals(masters)) count.accept("user totals follow the containers");
      user.getResourceUsage().setAMUsed(label, masters);
    }
    correct(Reflect.field(users, "totalResUsageForActiveUsers"), label, ofActive);
    // Hadoop rounds to a float after each user, so its sum depends on their hash order.
    users.updateUsageRatio(label, scheduler.getClusterResource());
    if (Float.compare(users.getUsageRatio(label), (float) shares) == 0) return;
    Reflect.call(users, "setUsageRatio", label, (float) shares);
    count.accept("the users' shares are rounded once");
  }

  private void correct(ResourceUsage usage, String label, Resource truth) {
    if (usage.getUsed(label).equals(truth)) return;
    usage.setUsed(label, truth);
    count.accept("user totals follow the containers");
  }
}
