import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.util.YarnClientUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** A job of one container of `true` under Kerberos, with HDFS's token, by Hadoop's own clients. */
public class SecureJob {
  /**
   * With no argument the master is unmanaged, which Hadoop allows only a proxy user. With "master" this is the master,
   * in its container. Any other argument is the command that starts that.
   */
  public static void main(String[] args) throws Exception {
    Configuration conf = new YarnConfiguration();
    if (args.length == 0) {
      ByteBuffer tokens = hdfsTokens(conf);
      new StockMaster(StockMaster.connect(conf), tokens).runContainers(1);
    } else if (args[0].equals("master")) {
      Credentials credentials = UserGroupInformation.getCurrentUser().getCredentials();
      new StockMaster(conf, bytesOf(credentials)).runContainers(1);
    } else submit(conf, args[0]);
    System.exit(0);
  }

  static ByteBuffer hdfsTokens(Configuration conf) throws Exception {
    Credentials credentials = new Credentials();
    FileSystem.get(conf).addDelegationTokens(YarnClientUtils.getRmPrincipal(conf), credentials);
    return bytesOf(credentials);
  }

  static ByteBuffer bytesOf(Credentials credentials) throws Exception {
    DataOutputBuffer bytes = new DataOutputBuffer();
    credentials.writeTokenStorageToStream(bytes);
    return ByteBuffer.wrap(bytes.getData(), 0, bytes.getLength());
  }

  static void submit(Configuration conf, String command) throws Exception {
    YarnClient yarn = StockMaster.connect(conf);
    ApplicationSubmissionContext submission = yarn.createApplication().getApplicationSubmissionContext();
    submission.setAMContainerSpec(StockMaster.launch(hdfsTokens(conf), command));
    submission.setResource(StockMaster.SIZE);
    submission.setMaxAppAttempts(1);
    ApplicationId id = yarn.submitApplication(submission);
    ApplicationReport report;
    while ((report = yarn.getApplicationReport(id)).getFinalApplicationStatus() == FinalApplicationStatus.UNDEFINED) {
      Thread.sleep(StockMaster.POLL_MS);
    }
    if (report.getFinalApplicationStatus() != FinalApplicationStatus.SUCCEEDED) {
      throw new IllegalStateException(report.getDiagnostics());
    }
  }
}
