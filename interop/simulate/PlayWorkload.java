import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;

/**
 * Plays a workload in real time on Hadoop's ResourceManager, with its own threads, scheduler, monitors and log. Nodes
 * and ApplicationMasters call its protocols within this JVM, so that a run needs little CPU.
 *
 * The arguments are the workload's file and the file for the results. The first job runs alone, and pays for loading
 * classes. Then READY is printed, and the clock starts with the first byte of the standard input. If that ends, so
 * does the run.
 */
public final class PlayWorkload extends ResourceManager {
  record Workload(int nodes, int nodeMemory, List<Job.Plan> jobs) {}

  final Map<NodeId, SleepingNode> nodes = new ConcurrentHashMap<>();
  final Map<ApplicationId, Job> jobs = new ConcurrentHashMap<>();

  public static void main(String[] args) {
    try {
      ObjectMapper json = new ObjectMapper();
      List<Job.Result> results = new PlayWorkload().play(json.readValue(new File(args[0]), Workload.class));
      json.writeValue(new File(args[1]), Map.of("jobs", results, "lateMs", Timers.meanLateMs()));
      Runtime.getRuntime().halt(0);
    } catch (Throwable failure) {
      Timers.fail(failure);
    }
  }

  private List<Job.Result> play(Workload workload) throws Exception {
    init(new YarnConfiguration());
    start();
    for (int index = 0; index < workload.nodes; index++) {
      // The port only tells the nodes apart. Nothing listens on it, and nothing connects to it.
      NodeId id = NodeId.newInstance("127.0.0.1", index + 1);
      nodes.put(id, new SleepingNode(this, id, workload.nodeMemory, index * 1000L / workload.nodes));
    }
    List<Job> all = workload.jobs.stream().map(plan -> new Job(this, plan)).toList();
    Timers.after(0, all.get(0)::submit);
    all.get(0).result.get();
    System.out.println("READY");
    if (System.in.read() < 0) throw new EOFException();
    new Thread(PlayWorkload::endWithInput).start();

    Timers.forgetLateness();
    for (Job job : all.subList(1, all.size())) Timers.after(job.plan.atMs(), job::submit);
    List<Job.Result> results = new ArrayList<>();
    for (Job job : all) results.add(job.result.get());
    // Lets the last application's end reach the log.
    Thread.sleep(1000);
    return results;
  }

  private static void endWithInput() {
    try {
      System.in.readAllBytes();
      throw new EOFException();
    } catch (IOException end) {
      Timers.fail(end);
    }
  }

  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(rmContext) {
      @Override
      protected Runnable createRunnableLauncher(RMAppAttempt attempt, AMLauncherEventType event) {
        return new AMLauncher(context, attempt, event, getConfig()) {
          @Override
          protected ContainerManagementProtocol getContainerMgrProxy(ContainerId id) {
            return nodes.get(attempt.getMasterContainer().getNodeId()).forLauncher();
          }
        };
      }
    };
  }

  @Override
  protected void startWepApp() {}
}
