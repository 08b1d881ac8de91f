import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** What an application's owner and its unmanaged master can do and see. */
final class App {
  private final Cluster cluster;
  private final ApplicationClientProtocol client;
  private final ApplicationId id;
  private final List<Container> granted = new ArrayList<>();
  private ApplicationMasterProtocol master;
  private int responseId;

  App(Cluster cluster, ApplicationClientProtocol client, ApplicationId id) {
    this.cluster = cluster;
    this.client = client;
    this.id = id;
  }

  static Resource size(int gigabytes) {
    return Resource.newInstance(gigabytes * 1024, 1);
  }

  static ResourceRequest row(int priority, String place, int count, int gigabytes) {
    return ResourceRequest.newInstance(Priority.newInstance(priority), place, size(gigabytes), count);
  }

  ApplicationReport report() throws Exception {
    return client.getApplicationReport(GetApplicationReportRequest.newInstance(id)).getApplicationReport();
  }

  /** What its containers come to, the master's included. */
  long gigabytes() throws Exception {
    ApplicationResourceUsageReport usage = report().getApplicationResourceUsageReport();
    return usage.getUsedResources().getMemorySize() / 1024;
  }

  ContainerId masterContainer() throws Exception {
    return ContainerId.newContainerId(report().getCurrentApplicationAttemptId(), 1);
  }

  /** Waits until the scheduler has this attempt, or the application has been rejected. */
  void awaitAttempt(int number) throws Exception {
    cluster.await(() -> {
      ApplicationReport report = report();
      ApplicationAttemptId attempt = report.getCurrentApplicationAttemptId();
      return report.getYarnApplicationState() == YarnApplicationState.FAILED || attempt != null && attempt.getAttemptId() == number;
    });
  }

  void kill() throws Exception {
    client.forceKillApplication(KillApplicationRequest.newInstance(id));
    cluster.await(() -> report().getYarnApplicationState() == YarnApplicationState.KILLED && report().getFinishTime() > 0);
  }

  void move(String queue) throws Exception {
    client.moveApplicationAcrossQueues(MoveApplicationAcrossQueuesRequest.newInstance(id, queue));
    cluster.settle();
  }

  void prioritize(int priority) throws Exception {
    client.updateApplicationPriority(UpdateApplicationPriorityRequest.newInstance(id, Priority.newInstance(priority)));
    cluster.settle();
  }

  /** The unmanaged master's identity, which it has once its attempt is stored. */
  UserGroupInformation masterUser() throws Exception {
    cluster.await(() -> report().getAMRMToken() != null);
    UserGroupInformation user = UserGroupInformation.createRemoteUser(id.toString());
    user.addToken(ConverterUtils.convertFromYarn(report().getAMRMToken(), ClientRMProxy.getAMRMTokenService(cluster.conf)));
    return user;
  }

  App register() throws Exception {
    master = cluster.connect(masterUser(), ApplicationMasterProtocol.class);
    master.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("127.0.0.1", 0, ""));
    cluster.settle();
    return this;
  }

  App ask(int count, int gigabytes) throws Exception {
    return ask(row(1, ResourceRequest.ANY, count, gigabytes));
  }

  App ask(ResourceRequest... rows) throws Exception {
    return allocate(AllocateRequest.newBuilder().askList(List.of(rows)));
  }

  App release(Container container) throws Exception {
    return allocate(AllocateRequest.newBuilder().releaseList(List.of(container.getId())));
  }

  App blacklist(Node node) throws Exception {
    return allocate(AllocateRequest.newBuilder().resourceBlacklistRequest(ResourceBlacklistRequest.newInstance(List.of(node.id.getHost()), List.of())));
  }

  /** Calls the ResourceManager, and gives every container that the master has ever been granted, oldest first. */
  List<Container> granted() throws Exception {
    return allocate(AllocateRequest.newBuilder()).granted;
  }

  private App allocate(AllocateRequest.AllocateRequestBuilder call) throws Exception {
    AllocateResponse response = master.allocate(call.responseId(responseId).build());
    responseId = response.getResponseId();
    granted.addAll(response.getAllocatedContainers());
    cluster.settle();
    return this;
  }
}
