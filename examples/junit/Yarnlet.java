import java.io.File;
import java.io.IOException;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** A fresh cluster. It lasts as long as `cat` has input, so it also stops if the JVM is killed. */
public class Yarnlet implements AutoCloseable {
  public final YarnConfiguration conf = new YarnConfiguration();
  private final Process up;

  public Yarnlet() throws IOException {
    up = new ProcessBuilder("yarnlet", "up", "--", "sh", "-c", "echo $HADOOP_CONF_DIR; cat")
        .redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String dir = up.inputReader().readLine();
    for (String site : new String[] {"core", "yarn", "mapred"}) conf.addResource(new Path(dir, site + "-site.xml"));
    UserGroupInformation.getCurrentUser()
        .addCredentials(Credentials.readTokenStorageFile(new File(conf.get("hadoop.token.files")), conf));
  }

  @Override
  public void close() throws Exception {
    up.getOutputStream().close();
    up.waitFor();
  }
}
