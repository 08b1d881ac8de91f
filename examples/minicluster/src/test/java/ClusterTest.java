import static org.junit.Assert.assertEquals;

import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.junit.Test;

/** Nothing here names yarnlet. Only the first dependency in pom.xml does. */
public class ClusterTest {
  @Test
  public void hasTwoNodes() throws Exception {
    try (MiniYARNCluster cluster = new MiniYARNCluster("example", 2, 1, 1);
        YarnClient yarn = YarnClient.createYarnClient()) {
      cluster.init(new YarnConfiguration());
      cluster.start();
      yarn.init(cluster.getConfig());
      yarn.start();
      assertEquals(2, yarn.getNodeReports(NodeState.RUNNING).size());
    }
  }
}
