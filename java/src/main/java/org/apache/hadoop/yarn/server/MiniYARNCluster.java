package org.apache.hadoop.yarn.server;

import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.service.CompositeService;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.applicationhistoryservice.ApplicationHistoryServer;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * Takes the place of Hadoop's class of this name, when it comes first on the class path. The ResourceManager and the
 * NodeManagers are those of a `yarnlet up` process, which lasts until `stop` or the end of this JVM.
 */
public class MiniYARNCluster extends CompositeService {
  static {
    // Lets a suite start several history servers or NameNodes in one JVM.
    DefaultMetricsSystem.setMiniClusterMode(true);
  }

  private final int resourceManagers;
  private final int nodeManagers;
  private final boolean wantsTimelineServer;
  private final File workDir;
  private final Map<Integer, NodeManager> nodes = new HashMap<>();

  private YarnletProcess yarnlet;
  private YarnletReports reports;
  private ResourceManager resourceManager;
  private YarnletTimelineServer timelineServer;

  public MiniYARNCluster(String testName, int numNodeManagers, int numLocalDirs, int numLogDirs) {
    this(testName, 1, numNodeManagers, numLocalDirs, numLogDirs);
  }

  public MiniYARNCluster(String testName, int numNodeManagers, int numLocalDirs, int numLogDirs, boolean nmWebEnabled) {
    this(testName, 1, numNodeManagers, numLocalDirs, numLogDirs);
  }

  public MiniYARNCluster(
      String testName, int numResourceManagers, int numNodeManagers, int numLocalDirs, int numLogDirs) {
    this(testName, numResourceManagers, numNodeManagers, numLocalDirs, numLogDirs, false);
  }

  /** A node has one local directory and one log directory, whatever the counts say. */
  public MiniYARNCluster(
      String testName, int numResourceManagers, int numNodeManagers, int numLocalDirs, int numLogDirs,
      boolean enableAHS) {
    // A shell would expand the `$` of an inner class's name in the paths.
    super(testName.replace("$", ""));
    resourceManagers = numResourceManagers;
    nodeManagers = numNodeManagers;
    wantsTimelineServer = enableAHS;
    File ofTest = new File(System.getProperty("test.build.data", "target"), getName());
    workDir = new File(ofTest, "yarn-" + UUID.randomUUID().toString().substring(0, 8)).getAbsoluteFile();
    workDir.mkdirs();
  }

  public static String getHostname() {
    return "localhost";
  }

  public File getTestWorkDir() {
    return workDir;
  }

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    if (createResourceManager() != null) throw YarnletViews.refusal("MiniYARNCluster.createResourceManager");
    YarnletSettings.prepareClients(conf);
    // It boots while a subclass's own services start.
    yarnlet = new YarnletProcess(
        workDir, YarnletSettings.ofCluster(conf), YarnletSettings.options(conf, resourceManagers, nodeManagers));
    addService(new AbstractService("yarnlet") {
      @Override
      protected void serviceStart() throws Exception {
        YarnletSettings.copyAddresses(yarnlet.awaitClientSettings(), getConfig());
        reports = new YarnletReports(getConfig());
      }
    });
    if (wantsTimelineServer || conf.getBoolean(YarnConfiguration.TIMELINE_SERVICE_ENABLED, false)) {
      timelineServer = new YarnletTimelineServer(conf);
      addService(timelineServer);
    }
    // A caller's YarnConfiguration is the cluster's own, and so learns the addresses too.
    super.serviceInit(conf instanceof YarnConfiguration ? conf : new YarnConfiguration(conf));
  }

  @Override
  protected void serviceStart() throws Exception {
    try (YarnletStartingServices services = new YarnletStartingServices()) {
      super.serviceStart();
      services.await();
    }
  }

  @Override
  protected void serviceStop() throws Exception {
    try {
      if (reports != null) reports.close();
      if (yarnlet != null) yarnlet.stop();
    } finally {
      super.serviceStop();
    }
  }

  /** Whether every NodeManager is registered within this many milliseconds. */
  public boolean waitForNodeManagersToConnect(long timeout) throws YarnException, InterruptedException {
    long deadline = System.nanoTime() + timeout * 1_000_000;
    while (reports().runningNodes().size() < nodeManagers) {
      if (System.nanoTime() - deadline > 0) return false;
      Thread.sleep(10);
    }
    return true;
  }

  public int getNumOfResourceManager() {
    return resourceManagers;
  }

  /** It is -1 while neither of a pair is active. */
  public int getActiveRMIndex() {
    if (resourceManagers == 1) return 0;
    for (int index = 0; index < resourceManagers; index++) {
      if (yarnlet.isActive(getConfig().get(YarnConfiguration.RM_WEBAPP_ADDRESS + ".rm" + (index + 1)))) return index;
    }
    return -1;
  }

  public ResourceManager getResourceManager() {
    int active = getActiveRMIndex();
    return active < 0 ? null : getResourceManager(active);
  }

  public synchronized ResourceManager getResourceManager(int index) {
    demandActive("getResourceManager", index);
    if (resourceManager == null) resourceManager = YarnletResourceManager.of(getConfig(), yarnlet, reports());
    return resourceManager;
  }

  public void stopResourceManager(int index) {
    demandActive("stopResourceManager", index);
    yarnlet.post("/resource-manager/stop");
  }

  public void restartResourceManager(int index) throws InterruptedException {
    if (index == getActiveRMIndex()) stopResourceManager(index);
    yarnlet.post("/resource-manager/start");
  }

  public synchronized NodeManager getNodeManager(int index) {
    if (index < 0 || index >= nodeManagers) throw new ArrayIndexOutOfBoundsException(index);
    return nodes.computeIfAbsent(index, each -> YarnletNodeManager.of(each, getConfig(), yarnlet, reports()));
  }

  /** Null unless the timeline service was asked for. */
  public ApplicationHistoryServer getApplicationHistoryServer() {
    return timelineServer == null ? null : timelineServer.server;
  }

  /** Here only so that a subclass which brings its own ResourceManager is refused, and not ignored. */
  protected ResourceManager createResourceManager() {
    return null;
  }

  private void demandActive(String method, int index) {
    if (index != getActiveRMIndex()) throw YarnletViews.refusal(method + "(" + index + "), which is not active,");
  }

  private YarnletReports reports() {
    if (reports == null) throw new IllegalStateException("The cluster " + getName() + " has not been started.");
    return reports;
  }
}
