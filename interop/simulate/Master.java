import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;

/**
 * One attempt's ApplicationMaster, on Hadoop's own AMRM client. It asks for one wave at a time, asks again for a task
 * that was preempted, and gives back the surplus containers that the client's stale counts bring.
 */
final class Master {
  private static final long HEARTBEAT_MS = 1000;

  private final PlayWorkload rm;
  private final Job job;
  private final Timers.Action exit;
  private final UserGroupInformation user;
  private final AMRMClientImpl<ContainerRequest> client;
  /** Both know a task by its place in the wave. */
  private final TreeMap<Integer, ContainerRequest> asked = new TreeMap<>();
  private final Map<ContainerId, Integer> running = new HashMap<>();
  private int wave = -1;
  private boolean isPausing;
  private boolean isDead;

  Master(PlayWorkload rm, Job job, ApplicationAttemptId attempt, Timers.Action exit) throws Exception {
    this.rm = rm;
    this.job = job;
    this.exit = exit;
    user = UserGroupInformation.createRemoteUser(attempt.toString());
    var app = rm.getRMContext().getRMApps().get(attempt.getApplicationId());
    user.addTokenIdentifier(app.getRMAppAttempt(attempt).getAMRMToken().decodeIdentifier());
    client = new AMRMClientImpl<ContainerRequest>() {{ rmClient = rm.getApplicationMasterService(); }};
    client.init(rm.getConfig());
    later(job.plan.startUpMs(), () -> {
      client.registerApplicationMaster("127.0.0.1", 0, "");
      nextWave();
      later(0, this::heartbeat);
    });
  }

  void die() {
    isDead = true;
  }

  private void later(long ms, Timers.Action action) {
    Timers.after(ms, () -> user.doAs((PrivilegedExceptionAction<Void>) () -> {
      try {
        if (!isDead) action.run();
      } catch (ApplicationAttemptNotFoundException preempted) {
        die();
      }
      return null;
    }));
  }

  private void heartbeat() throws Exception {
    var response = client.allocate(0);
    for (Container container : response.getAllocatedContainers()) launch(container);
    for (ContainerStatus status : response.getCompletedContainersStatuses()) {
      Integer task = running.remove(status.getContainerId());
      if (task == null) continue;
      if (status.getExitStatus() == ContainerExitStatus.SUCCESS) job.finished.add(new Job.Task(wave, task));
      else ask(task);
      if (status.getExitStatus() == ContainerExitStatus.PREEMPTED) job.preempted++;
    }
    if (!isPausing && asked.isEmpty() && running.isEmpty()) nextWave();
    if (wave < job.plan.waves().size()) later(HEARTBEAT_MS, this::heartbeat);
    else finish();
  }

  private void nextWave() {
    if (++wave == job.plan.waves().size()) return;
    isPausing = true;
    later(currentWave().pauseMs(), () -> {
      isPausing = false;
      for (int task = 0; task < currentWave().taskMs().size(); task++) {
        if (!job.finished.contains(new Job.Task(wave, task))) ask(task);
      }
    });
  }

  private Job.Wave currentWave() {
    return job.plan.waves().get(wave);
  }

  private void ask(int task) {
    var size = Resource.newInstance(currentWave().memory(), 1);
    asked.put(task, new ContainerRequest(size, null, null, Priority.newInstance(currentWave().priority())));
    client.addContainerRequest(asked.get(task));
  }

  private void launch(Container container) {
    if (asked.isEmpty() || container.getPriority().getPriority() != currentWave().priority()) {
      client.releaseAssignedContainer(container.getId());
      return;
    }
    var task = asked.pollFirstEntry();
    client.removeContainerRequest(task.getValue());
    running.put(container.getId(), task.getKey());
    rm.nodes.get(container.getNodeId()).runTask(container.getId(), currentWave().taskMs().get(task.getKey()));
  }

  private void finish() throws Exception {
    // The client would sleep between this call and its confirmation, and hold up the thread that all nodes share.
    rm.getApplicationMasterService().finishApplicationMaster(
        FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", ""));
    Timers.after(job.plan.exitMs(), () -> {
      exit.run();
      job.noteExit();
    });
  }
}
