import java.net.InetSocketAddress;
import java.security.PrivilegedExceptionAction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;

/**
 * Two unmanaged ApplicationMasters on Hadoop's own clients, each with a running container. It then calls each port
 * with no token and with the neighbour's, and prints what came of it as JSON.
 */
public class Neighbours {
  private static final Configuration CONF = new YarnConfiguration();

  private static class Master {
    final AMRMClient<AMRMClient.ContainerRequest> rm = AMRMClient.createAMRMClient();
    final NMClient nm = NMClient.createNMClient();
    final NMTokenCache nodeTokens = new NMTokenCache();
    Token<?> token;
    Container container;

    Master(YarnClient yarn) throws Exception {
      ApplicationSubmissionContext submission = yarn.createApplication().getApplicationSubmissionContext();
      submission.setUnmanagedAM(true);
      submission.setQueue("a");
      submission.setAMContainerSpec(ContainerLaunchContext.newInstance(null, null, null, null, null, null));
      ApplicationId id = yarn.submitApplication(submission);
      while ((token = yarn.getAMRMToken(id)) == null) Thread.sleep(20);

      rm.setNMTokenCache(nodeTokens);
      nm.setNMTokenCache(nodeTokens);
      rm.init(CONF);
      nm.init(CONF);
      nm.start();
      as(token, () -> {
        rm.start();
        return null;
      });
      rm.registerApplicationMaster("127.0.0.1", -1, "");
      rm.addContainerRequest(new AMRMClient.ContainerRequest(
          Resource.newInstance(1024, 1), new String[] {"127.0.0.1"}, null, Priority.newInstance(0), false));
      while (container == null) {
        container = rm.allocate(0).getAllocatedContainers().stream().findFirst().orElse(null);
        Thread.sleep(20);
      }
      nm.startContainer(container, ContainerLaunchContext.newInstance(null, null, List.of("sleep 3600"), null, null, null));
    }

    InetSocketAddress node() {
      return NetUtils.createSocketAddr(container.getNodeId().toString());
    }

    Token<?> nodeToken() {
      return ConverterUtils.convertFromYarn(nodeTokens.getToken(container.getNodeId().toString()), node());
    }
  }

  private static <Result> Result as(Token<?> token, PrivilegedExceptionAction<Result> work) throws Exception {
    UserGroupInformation user = UserGroupInformation.createRemoteUser("someone");
    if (token != null) user.addToken(token);
    return user.doAs(work);
  }

  private interface Call<Protocol> {
    Object on(Protocol proxy) throws Exception;
  }

  /** The token is relabelled for the port, since the client would otherwise not even offer it. */
  private static <Protocol> String outcome(
      Class<Protocol> protocol, InetSocketAddress address, Token<?> token, String kind, Call<Protocol> call) {
    Token<?> offered = token == null ? null
        : new Token<>(token.getIdentifier(), token.getPassword(), new Text(kind), SecurityUtil.buildTokenService(address));
    try {
      return "served: " + as(offered, () -> call.on(protocol.cast(YarnRPC.create(CONF).getProxy(protocol, address, CONF))));
    } catch (Exception refusal) {
      return (refusal.getCause() instanceof org.apache.hadoop.yarn.exceptions.YarnException ? refusal.getCause() : refusal).toString();
    }
  }

  public static void main(String[] args) throws Exception {
    YarnClient yarn = YarnClient.createYarnClient();
    yarn.init(CONF);
    yarn.start();
    Master owner = new Master(yarn);
    Master neighbour = new Master(yarn);
    List<ContainerId> owned = List.of(owner.container.getId());
    InetSocketAddress client = NetUtils.createSocketAddr(CONF.get(YarnConfiguration.RM_ADDRESS));
    InetSocketAddress scheduler = NetUtils.createSocketAddr(CONF.get(YarnConfiguration.RM_SCHEDULER_ADDRESS));

    Map<String, Object> seen = new LinkedHashMap<>();
    for (String caller : List.of("stranger", "neighbour")) {
      Token<?> masterToken = caller.equals("neighbour") ? neighbour.token : null;
      Token<?> nodeToken = caller.equals("neighbour") ? neighbour.nodeToken() : null;
      seen.put(caller, Map.of(
          "client", outcome(ApplicationClientProtocol.class, client, masterToken, "RM_DELEGATION_TOKEN",
              proxy -> proxy.getApplications(GetApplicationsRequest.newInstance()).getApplicationList().size()),
          "scheduler", outcome(ApplicationMasterProtocol.class, scheduler, masterToken, "YARN_AM_RM_TOKEN",
              proxy -> proxy.allocate(AllocateRequest.newInstance(0, 0, List.of(), owned, null))),
          "node", outcome(ContainerManagementProtocol.class, owner.node(), nodeToken, "NMToken", proxy -> {
            var failed = proxy.stopContainers(StopContainersRequest.newInstance(owned)).getFailedRequests();
            if (failed.isEmpty()) return "stopped";
            throw (Exception) failed.get(owned.get(0)).deSerialize();
          })));
    }

    NodeId node = owner.container.getNodeId();
    seen.put("afterwards", owner.nm.getContainerStatus(owned.get(0), node).getState());
    owner.nm.stopContainer(owned.get(0), node);
    List<ContainerStatus> completed;
    while ((completed = owner.rm.allocate(1).getCompletedContainersStatuses()).isEmpty()) Thread.sleep(20);
    seen.put("stoppedByOwner", completed.get(0).getExitStatus());
    for (Master master : List.of(owner, neighbour)) {
      master.rm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    }
    System.out.println("RESULT " + new ObjectMapper().writeValueAsString(seen));
    System.exit(0);
  }
}
