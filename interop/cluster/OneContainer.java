import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** What `yarnlet run --connect DIR -- true` does, with Hadoop's own clients, polling as fast as yarnlet ever does. */
public class OneContainer {
  static final long POLL_MS = 10;

  static ContainerLaunchContext launch(List<String> commands) {
    return ContainerLaunchContext.newInstance(Map.of(), Map.of(), commands, null, null, null);
  }

  public static void main(String[] args) throws Exception {
    YarnConfiguration conf = new YarnConfiguration();
    conf.setLong(YarnConfiguration.YARN_CLIENT_APPLICATION_CLIENT_PROTOCOL_POLL_INTERVAL_MS, POLL_MS);
    YarnClient yarn = YarnClient.createYarnClient();
    yarn.init(conf);
    yarn.start();
    ApplicationSubmissionContext submission = yarn.createApplication().getApplicationSubmissionContext();
    submission.setUnmanagedAM(true);
    submission.setAMContainerSpec(launch(List.of()));
    ApplicationId id = yarn.submitApplication(submission);
    Token<?> token;
    while ((token = yarn.getAMRMToken(id)) == null) Thread.sleep(POLL_MS);
    UserGroupInformation.getCurrentUser().addToken(new Text("master"), token);

    AMRMClient<AMRMClient.ContainerRequest> amrm = AMRMClient.createAMRMClient();
    amrm.init(conf);
    amrm.start();
    NMClient nodes = NMClient.createNMClient();
    nodes.init(conf);
    nodes.start();
    amrm.registerApplicationMaster("N/A", -1, "");
    AMRMClient.ContainerRequest request =
        new AMRMClient.ContainerRequest(Resource.newInstance(1024, 1), null, null, Priority.newInstance(0));
    amrm.addContainerRequest(request);
    AllocateResponse response;
    do {
      Thread.sleep(POLL_MS);
      response = amrm.allocate(0);
      for (Container container : response.getAllocatedContainers()) {
        amrm.removeContainerRequest(request);
        nodes.startContainer(container, launch(List.of("true 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr")));
      }
    } while (response.getCompletedContainersStatuses().isEmpty());
    amrm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    System.exit(response.getCompletedContainersStatuses().get(0).getExitStatus());
  }
}
