import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;

import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.RepeatedTest;

class YarnletTest {
  @AutoClose final Yarnlet cluster;
  @AutoClose final YarnClient yarn = YarnClient.createYarnClient();

  YarnletTest() throws Exception {
    cluster = new Yarnlet();
    yarn.init(cluster.conf);
    yarn.start();
  }

  @RepeatedTest(2)
  void eachTestHasAClusterToItself() throws Exception {
    var submission = yarn.createApplication().getApplicationSubmissionContext();
    submission.setResource(Resource.newInstance(1024, 1));
    submission.setAMContainerSpec(ContainerLaunchContext.newInstance(null, null, List.of("sleep 600"), null, null, null));
    ApplicationId id = yarn.submitApplication(submission);
    assertEquals(1, yarn.getApplications().size());

    yarn.killApplication(id);
    assertEquals(YarnApplicationState.KILLED, yarn.getApplicationReport(id).getYarnApplicationState());
  }
}
