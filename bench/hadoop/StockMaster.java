import java.nio.ByteBuffer;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.*;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** An unmanaged ApplicationMaster made of Hadoop's own clients, which polls as fast as yarnlet ever does. */
public class StockMaster {
  static final long POLL_MS = 10;
  static final Resource SIZE = Resource.newInstance(1024, 1);

  final Configuration conf;
  /** For each container, or null. */
  final ByteBuffer tokens;
  final AMRMClient<ContainerRequest> amrm = AMRMClient.createAMRMClient();
  final Map<Long, ContainerRequest> waiting = new HashMap<>();
  long asked;
  long completed;

  /** Runs one container of `true` on the cluster that the class path names. */
  public static void main(String[] args) throws Exception {
    new StockMaster(connect(new YarnConfiguration())).runContainers(1);
    System.exit(0);
  }

  static YarnClient connect(Configuration conf) {
    conf.setLong(YarnConfiguration.YARN_CLIENT_APPLICATION_CLIENT_PROTOCOL_POLL_INTERVAL_MS, POLL_MS);
    // Otherwise each container costs a connection.
    conf.setInt(YarnConfiguration.NM_CLIENT_MAX_NM_PROXIES, 10);
    YarnClient yarn = YarnClient.createYarnClient();
    yarn.init(conf);
    yarn.start();
    return yarn;
  }

  static ContainerLaunchContext launch(String... commands) {
    return launch((ByteBuffer) null, commands);
  }

  static ContainerLaunchContext launch(ByteBuffer tokens, String... commands) {
    return ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(commands), null, tokens, null);
  }

  /** Registers as the master of the application in whose container this JVM runs. */
  StockMaster(Configuration conf, ByteBuffer tokens) throws Exception {
    this.conf = conf;
    this.tokens = tokens;
    amrm.init(conf);
    amrm.start();
    amrm.registerApplicationMaster("N/A", -1, "");
  }

  StockMaster(YarnClient yarn) throws Exception {
    this(yarn, null);
  }

  /** Submits an application, and registers as its master. */
  StockMaster(YarnClient yarn, ByteBuffer tokens) throws Exception {
    conf = yarn.getConfig();
    this.tokens = tokens;
    ApplicationSubmissionContext submission = yarn.createApplication().getApplicationSubmissionContext();
    submission.setUnmanagedAM(true);
    submission.setAMContainerSpec(launch(tokens));
    ApplicationId id = yarn.submitApplication(submission);
    Token<?> token;
    while ((token = yarn.getAMRMToken(id)) == null) Thread.sleep(POLL_MS);
    // A user of its own gives each master its own token and connection.
    UserGroupInformation user = UserGroupInformation.createRemoteUser(id.toString());
    user.addToken(token);
    amrm.setNMTokenCache(new NMTokenCache());
    amrm.init(conf);
    user.doAs((PrivilegedExceptionAction<?>) () -> {
      amrm.start();
      return amrm.registerApplicationMaster("N/A", -1, "");
    });
  }

  void ask(int count) {
    for (int made = 0; made < count; made++) {
      ContainerRequest request = new ContainerRequest(SIZE, null, null, Priority.newInstance(0), ++asked);
      waiting.put(asked, request);
      amrm.addContainerRequest(request);
    }
  }

  /** One call. Throws unless each grant was asked for, and each completion has this status. Gives the grants. */
  List<Container> allocate(int exitStatus) throws Exception {
    AllocateResponse response = amrm.allocate(0);
    for (Container container : response.getAllocatedContainers()) {
      ContainerRequest request = waiting.remove(container.getAllocationRequestId());
      if (request == null) throw new IllegalStateException("Nobody asked for " + container);
      amrm.removeContainerRequest(request);
    }
    for (ContainerStatus status : response.getCompletedContainersStatuses()) {
      if (status.getExitStatus() != exitStatus) throw new IllegalStateException(status.toString());
      completed++;
    }
    return response.getAllocatedContainers();
  }

  /** Runs containers of `true`, and ends the application. */
  void runContainers(int count) throws Exception {
    NMClient nodes = NMClient.createNMClient();
    nodes.setNMTokenCache(amrm.getNMTokenCache());
    nodes.cleanupRunningContainersOnStop(false);
    nodes.init(conf);
    nodes.start();
    ask(count);
    while (completed < asked) {
      List<Container> granted = allocate(ContainerExitStatus.SUCCESS);
      for (Container container : granted) {
        nodes.startContainer(container, launch(tokens, "true 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"));
      }
      if (granted.isEmpty() && completed < asked) Thread.sleep(POLL_MS);
    }
    amrm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    nodes.stop();
    amrm.stop();
  }

  /** Asks for containers ten calls apart and gives each back, until it has heard the end of all. Counts its calls. */
  long churn(int containers) throws Exception {
    long calls = 0;
    for (long goal = asked + containers; completed < goal; calls++) {
      if (calls % 10 == 0 && asked < goal) ask(1);
      for (Container container : allocate(ContainerExitStatus.ABORTED)) amrm.releaseAssignedContainer(container.getId());
    }
    return calls;
  }
}
