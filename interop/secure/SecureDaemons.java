import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.NameNodeAdapter;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * One JVM of a secured cluster, set up by the site files on its class path: "hdfs", "rm1", "rm2" or "node". A JVM has one
 * Kerberos login, so each principal needs its own. It prints a line when it is ready, and one in answer to each line
 * that it reads. The end of its input stops it.
 */
public class SecureDaemons {
  static final StateChangeRequestInfo BY_HAND = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
  static int active = 0;

  interface Orders {
    Object obey(String line) throws Exception;
  }

  /** Two NameNodes and a DataNode, with a home for each user. "tokens" counts the delegation tokens that are valid. */
  static Orders hdfs(String[] users) throws Exception {
    Configuration conf = new HdfsConfiguration();
    MiniDFSNNTopology.NSConf service = new MiniDFSNNTopology.NSConf("pair");
    for (String id : new String[] {"nn1", "nn2"}) {
      InetSocketAddress rpc = conf.getSocketAddr("dfs.namenode.rpc-address.pair." + id, null, 0);
      InetSocketAddress web = conf.getSocketAddr("dfs.namenode.http-address.pair." + id, null, 0);
      service.addNN(new MiniDFSNNTopology.NNConf(id).setIpcPort(rpc.getPort()).setHttpPort(web.getPort()));
    }
    MiniDFSCluster dfs =
        new MiniDFSCluster.Builder(conf, new File("dfs").getAbsoluteFile())
            .nnTopology(new MiniDFSNNTopology().addNameservice(service))
            .build();
    dfs.transitionToActive(active);
    FileSystem files = dfs.getFileSystem(active);
    FileSystem.mkdirs(files, new Path("/logs"), new FsPermission((short) 01777));
    for (String user : users) {
      FileSystem.mkdirs(files, new Path("/user/" + user), new FsPermission((short) 0700));
      files.setOwner(new Path("/user/" + user), user, user);
    }
    return line -> {
      if (line.equals("failover")) {
        dfs.transitionToStandby(active);
        dfs.transitionToActive(active = 1 - active);
      }
      return NameNodeAdapter.getDtSecretManager(dfs.getNamesystem(active)).getCurrentTokensSize();
    };
  }

  /**
   * A ResourceManager, which becomes "active" or "standby". The answer to "active" waits until it has its node. Two in
   * one JVM would share Guice's filter, and both web ports would then answer for one of them.
   */
  static Orders manager(String id) {
    Configuration conf = new YarnConfiguration();
    conf.set("yarn.resourcemanager.ha.id", id);
    ResourceManager manager = new ResourceManager();
    manager.init(conf);
    manager.start();
    return line -> {
      if (line.equals("standby")) {
        manager.getRMContext().getRMAdminService().transitionToStandby(BY_HAND);
      } else {
        manager.getRMContext().getRMAdminService().transitionToActive(BY_HAND);
        while (manager.getResourceScheduler().getNumClusterNodes() < 1) Thread.sleep(20);
      }
      return line;
    };
  }

  static Orders node() {
    NodeManager manager = new NodeManager();
    manager.init(new YarnConfiguration());
    manager.start();
    return line -> "";
  }

  /** Hadoop's threads would keep the JVM, and the containers, alive. */
  public static void main(String[] args) {
    try {
      DefaultMetricsSystem.setMiniClusterMode(true);
      PrintStream answers = System.out;
      System.setOut(System.err);
      Orders orders = args[0].equals("hdfs") ? hdfs(args[1].split(",")) : args[0].equals("node") ? node() : manager(args[0]);
      answers.println("READY");
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      for (String line = input.readLine(); line != null; line = input.readLine()) answers.println(orders.obey(line));
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    Runtime.getRuntime().halt(0);
  }
}
