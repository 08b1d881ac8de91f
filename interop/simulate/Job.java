import java.security.PrivilegedExceptionAction;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.util.Records;

/** One application, from its submission to its end. Its times are taken here, and owe nothing to the log. */
final class Job {
  /** Tasks that are asked for together, `pauseMs` after the wave before has finished. */
  record Wave(int memory, int priority, long pauseMs, List<Long> taskMs) {}

  record Plan(String queue, String user, long atMs, int masterMemory, long startUpMs, long exitMs, List<Wave> waves) {}

  record Result(String queue, long waitMs, long turnaroundMs, int preempted) {}

  record Task(int wave, int index) {}

  final Plan plan;
  final CompletableFuture<Result> result = new CompletableFuture<>();
  /** As in MapReduce, these outlive an attempt. */
  final Set<Task> finished = new HashSet<>();
  int preempted;
  private final PlayWorkload rm;
  private long submittedAt;
  private long startedAt;

  Job(PlayWorkload rm, Plan plan) {
    this.rm = rm;
    this.plan = plan;
  }

  void submit() throws Exception {
    var service = rm.getClientRMService();
    var context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(service.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId());
    context.setQueue(plan.queue);
    context.setResource(Resource.newInstance(plan.masterMemory, 1));
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    rm.jobs.put(context.getApplicationId(), this);
    UserGroupInformation.createUserForTesting(plan.user, new String[] {"users"}).doAs(
        (PrivilegedExceptionAction<?>) () -> service.submitApplication(SubmitApplicationRequest.newInstance(context)));
    submittedAt = System.currentTimeMillis();
  }

  void noteMaster(long allocatedAt) {
    if (startedAt == 0) startedAt = allocatedAt;
  }

  void noteExit() {
    result.complete(new Result(plan.queue, startedAt - submittedAt, System.currentTimeMillis() - submittedAt, preempted));
  }
}
