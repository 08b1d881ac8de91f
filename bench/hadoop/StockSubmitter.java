import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** One of Hadoop's own clients, on a connection of its own. */
public class StockSubmitter {
  final YarnClient yarn;
  final List<ApplicationId> submitted = new ArrayList<>();

  StockSubmitter() throws Exception {
    YarnConfiguration conf = new YarnConfiguration();
    yarn = UserGroupInformation.createRemoteUser("submitter").doAs((PrivilegedExceptionAction<YarnClient>) () -> StockMaster.connect(conf));
  }

  /** Each call returns once its application has left NEW_SAVING, and throws if it was rejected. */
  long submit(int count) throws Exception {
    for (int made = 0; made < count; made++) {
      ApplicationSubmissionContext submission = yarn.createApplication().getApplicationSubmissionContext();
      submission.setUnmanagedAM(true);
      submission.setAMContainerSpec(StockMaster.launch());
      submitted.add(yarn.submitApplication(submission));
    }
    return count;
  }

  long killAll() throws Exception {
    for (ApplicationId id : submitted) yarn.killApplication(id);
    for (ApplicationId id : submitted) {
      while (yarn.getApplicationReport(id).getYarnApplicationState() != YarnApplicationState.KILLED) Thread.sleep(StockMaster.POLL_MS);
    }
    long count = submitted.size();
    submitted.clear();
    return count;
  }
}
