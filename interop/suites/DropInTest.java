import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.test.GenericTestUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.resourcemanager.RMNMInfo;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.junit.After;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;

/** What suites ask of the class itself. A test whose name begins with `likeHadoop` passes on Hadoop's class too. */
public class DropInTest {
  private static final String HEARTBEAT = "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms";

  private final Configuration conf = new YarnConfiguration();
  private final List<AutoCloseable> open = new ArrayList<>();

  @After
  public void close() throws Exception {
    System.clearProperty("yarnlet.bin");
    for (AutoCloseable each : open) each.close();
  }

  private <T extends Service> T started(T service) {
    open.add(0, service);
    service.init(conf);
    service.start();
    return service;
  }

  private MiniYARNCluster start(int nodes) {
    return started(new MiniYARNCluster("drop-in", nodes, 1, 1));
  }

  private static ApplicationId submit(YarnClient yarn, String command) throws Exception {
    var submission = yarn.createApplication().getApplicationSubmissionContext();
    submission.setResource(Resource.newInstance(1024, 1));
    submission.setAMContainerSpec(ContainerLaunchContext.newInstance(null, null, List.of(command), null, null, null));
    return yarn.submitApplication(submission);
  }

  private static void until(Supplier<Boolean> check) throws Exception {
    GenericTestUtils.waitFor(check, 20, 120_000);
  }

  private static void assertSays(String words, ThrowingRunnable call) {
    String message = assertThrows(RuntimeException.class, call).getMessage();
    assertTrue(message, message.contains(words));
  }

  @Test
  public void likeHadoopItShowsApplicationsAndNodesAndLetsATestPlayTheMaster() throws Exception {
    MiniYARNCluster cluster = start(2);
    assertTrue(cluster.waitForNodeManagersToConnect(60_000));
    ResourceManager rm = cluster.getResourceManager();
    Map<ApplicationId, RMApp> apps = rm.getRMContext().getRMApps();
    YarnClient yarn = started(YarnClient.createYarnClient());
    ApplicationId id = submit(yarn, "echo hello ><LOG_DIR>/out; sleep 600");
    RMApp app = apps.get(id);
    until(() -> app.getCurrentAppAttempt() != null);
    RMAppAttempt attempt = app.getCurrentAppAttempt();
    until(() -> attempt.getAppAttemptState() == RMAppAttemptState.LAUNCHED);

    UserGroupInformation master = UserGroupInformation.createRemoteUser("master");
    master.addToken(attempt.getAMRMToken());
    attempt.getAMRMToken().setService(ClientRMProxy.getAMRMTokenService(conf));
    master.doAs((PrivilegedExceptionAction<?>) () ->
        started(AMRMClient.createAMRMClient()).registerApplicationMaster("localhost", 0, ""));
    until(() -> app.getState() == RMAppState.RUNNING);

    var nodes = List.of(cluster.getNodeManager(0), cluster.getNodeManager(1));
    until(() -> nodes.stream().mapToInt(node -> node.getNMContext().getContainers().size()).sum() == 1);
    var logDirs = nodes.stream().map(node -> node.getConfig().get(YarnConfiguration.NM_LOG_DIRS)).toList();
    until(() -> logDirs.stream().filter(logDir -> new File(logDir, id.toString()).exists()).count() == 1);
    String described = new RMNMInfo(rm.getRMContext(), rm.getResourceScheduler()).getLiveNodeManagers();
    assertTrue(described, described.contains("\"UsedMemoryMB\":1024,\"AvailableMemoryMB\":3072"));
    assertEquals(8192, rm.getResourceScheduler().getClusterResource().getMemorySize());

    yarn.killApplication(id);
    until(() -> app.getState() == RMAppState.KILLED);
  }

  @Test
  public void likeHadoopItTakesQueuesAndFixedPortsFromTheConfiguration() throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0)) {
      port = free.getLocalPort();
    }
    conf.setBoolean(YarnConfiguration.YARN_MINICLUSTER_FIXED_PORTS, true);
    for (String key : YarnConfiguration.getServiceAddressConfKeys(conf)) conf.set(key, "127.0.0.1:0");
    conf.set(YarnConfiguration.RM_ADDRESS, "127.0.0.1:" + port);
    conf.set("yarn.scheduler.capacity.root.queues", "default,etl");
    conf.setInt("yarn.scheduler.capacity.root.default.capacity", 75);
    conf.setInt("yarn.scheduler.capacity.root.etl.capacity", 25);
    start(0);
    assertEquals(port, conf.getSocketAddr(YarnConfiguration.RM_ADDRESS, "", 0).getPort());
    assertEquals(0.25, started(YarnClient.createYarnClient()).getQueueInfo("etl").getCapacity(), 0);
  }

  @Test
  public void theHistoryAndTimelineServersHaveTheirPortsOnceItHasStarted() {
    conf.setBoolean(YarnConfiguration.TIMELINE_SERVICE_ENABLED, true);
    started(new MiniMRYarnCluster("drop-in"));
    for (String key : List.of("mapreduce.jobhistory.address", YarnConfiguration.TIMELINE_SERVICE_WEBAPP_ADDRESS)) {
      assertNotEquals(key, 0, conf.getSocketAddr(key, "", 0).getPort());
    }
  }

  @Test
  public void itHurriesOnlyThePollsThatTheSuiteLeftAlone() {
    conf.setInt(HEARTBEAT, 1000);
    start(1);
    assertEquals("1000", conf.get(HEARTBEAT));
    assertEquals("100", conf.get("mapreduce.client.completion.pollinterval"));
  }

  @Test
  public void aClientOutlastsTheRestartOfOneResourceManagerOfTwo() throws Exception {
    MiniYARNCluster cluster = started(new MiniYARNCluster("drop-in", 2, 1, 1, 1));
    assertEquals(0, cluster.getActiveRMIndex());
    cluster.stopResourceManager(0);
    assertEquals(-1, cluster.getActiveRMIndex());
    cluster.restartResourceManager(0);
    assertTrue(cluster.waitForNodeManagersToConnect(60_000));
    assertEquals(1, started(YarnClient.createYarnClient()).getNodeReports(NodeState.RUNNING).size());
  }

  @Test
  public void whatItLacksIsRefusedByName() {
    MiniYARNCluster cluster = start(1);
    assertSays("RMContext.getDispatcher is not", () -> cluster.getResourceManager().getRMContext().getDispatcher());
    assertSays("ResourceManager.getClientRMService is not", () -> cluster.getResourceManager().getClientRMService());
    assertSays("Context.getApplications is not", () -> cluster.getNodeManager(0).getNMContext().getApplications());
    assertSays("createResourceManager is not", () -> started(new MiniYARNCluster("own", 1, 1, 1) {
      @Override
      protected ResourceManager createResourceManager() {
        return new ResourceManager();
      }
    }));
    conf.setInt("yarn.scheduler.capacity.root.default.capacity", 75);
    assertSays("capacit", () -> start(1));
  }

  @Test
  public void itSaysHowToGetYarnletAndNode() throws IOException {
    System.setProperty("yarnlet.bin", "no-such-yarnlet");
    assertSays("npm ci && npm link", () -> start(1));
    Path withoutNode = Files.writeString(Files.createTempFile("yarnlet", ""), "#!/usr/bin/env no-such-node\n");
    withoutNode.toFile().setExecutable(true);
    System.setProperty("yarnlet.bin", withoutNode.toString());
    assertSays("needs Node.js 20.19", () -> start(1));
  }

  /** Starts a container that writes its process id to the file `args[0]`, and then waits to be killed. */
  public static void main(String[] args) throws Exception {
    DropInTest test = new DropInTest();
    test.start(1);
    submit(test.started(YarnClient.createYarnClient()), "echo $$ >" + args[0] + "; exec sleep 600");
    Thread.sleep(Long.MAX_VALUE);
  }
}
