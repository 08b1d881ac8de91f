import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;

/**
 * Plays jobs on a real ResourceManager and real NodeManagers. Arguments: the number of nodes, then each job as
 * second,queue,tasks,seconds. Every container is a process. So that two cores can carry it, an ApplicationMaster's
 * container only waits for a file, while a thread of this JVM makes its calls.
 */
public class PlayWorkload {
  static final Resource SIZE = Resource.newInstance(1024, 1);
  static final long HEARTBEAT_MS = 1000;

  static MiniYARNCluster cluster;
  static YarnClient client;

  public static void main(String[] args) throws Exception {
    int status = 1;
    try {
      play(args);
      status = 0;
    } catch (Exception failure) {
      failure.printStackTrace();
    } finally {
      if (cluster != null) cluster.stop();
      System.exit(status);
    }
  }

  static void play(String[] args) throws Exception {
    cluster = new MiniYARNCluster("accuracy", Integer.parseInt(args[0]), 1, 1);
    cluster.init(new YarnConfiguration());
    cluster.start();
    if (!cluster.waitForNodeManagersToConnect(120_000)) throw new IllegalStateException("The nodes did not register.");
    client = YarnClient.createYarnClient();
    client.init(cluster.getConfig());
    client.start();

    // The first job pays for loading classes, and is over before the others come.
    run("warm-up", 1, 0);
    var threads = Executors.newScheduledThreadPool(args.length);
    List<Future<?>> jobs = new ArrayList<>();
    for (String job : List.of(args).subList(1, args.length)) {
      String[] field = job.split(",");
      jobs.add(threads.schedule(() -> run(field[1], Integer.parseInt(field[2]), Integer.parseInt(field[3])),
          Long.parseLong(field[0]), TimeUnit.SECONDS));
    }
    for (Future<?> job : jobs) job.get(400, TimeUnit.SECONDS);
  }

  static ContainerLaunchContext shell(String command) {
    return ContainerLaunchContext.newInstance(null, null, List.of(command), null, null, null);
  }

  static Void run(String queue, int tasks, int seconds) throws Exception {
    ApplicationSubmissionContext context = client.createApplication().getApplicationSubmissionContext();
    ApplicationId id = context.getApplicationId();
    Path done = Path.of(id + ".done").toAbsolutePath();
    context.setQueue(queue);
    context.setResource(SIZE);
    context.setAMContainerSpec(shell("for i in {1..2000}; do [ -e " + done + " ] && break; sleep 0.2; done"));
    client.submitApplication(context);

    var app = cluster.getResourceManager().getRMContext().getRMApps().get(id);
    RMAppAttempt attempt;
    while ((attempt = app.getCurrentAppAttempt()) == null || attempt.getAppAttemptState() != RMAppAttemptState.LAUNCHED) {
      Thread.sleep(20);
    }
    UserGroupInformation master = UserGroupInformation.createRemoteUser(attempt.getAppAttemptId().toString());
    master.addToken(attempt.getAMRMToken());
    master.doAs((PrivilegedExceptionAction<Void>) () -> master(cluster.getConfig(), tasks, seconds));
    Files.createFile(done);
    while (attempt.getAppAttemptState() != RMAppAttemptState.FINISHED) Thread.sleep(50);
    return null;
  }

  static Void master(Configuration conf, int tasks, int seconds) throws Exception {
    try (AMRMClient<ContainerRequest> resourceManager = AMRMClient.createAMRMClient();
        NMClient nodes = NMClient.createNMClient()) {
      NMTokenCache tokens = new NMTokenCache();
      resourceManager.setNMTokenCache(tokens);
      resourceManager.init(conf);
      resourceManager.start();
      nodes.setNMTokenCache(tokens);
      nodes.init(conf);
      nodes.cleanupRunningContainersOnStop(false);
      nodes.start();
      resourceManager.registerApplicationMaster("127.0.0.1", 0, "");

      // Each task has an allocation id of its own, so that no stale count can bring a container too many.
      for (int task = 0; task < tasks; task++) {
        resourceManager.addContainerRequest(new ContainerRequest(SIZE, null, null, Priority.newInstance(1), task));
      }
      long nextBeat = System.currentTimeMillis();
      for (int finished = 0; finished < tasks; nextBeat += HEARTBEAT_MS) {
        Thread.sleep(Math.max(0, nextBeat - System.currentTimeMillis()));
        var response = resourceManager.allocate(0);
        for (Container container : response.getAllocatedContainers()) {
          nodes.startContainer(container, shell("sleep " + seconds));
        }
        finished += response.getCompletedContainersStatuses().size();
      }
      resourceManager.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    }
    return null;
  }
}
