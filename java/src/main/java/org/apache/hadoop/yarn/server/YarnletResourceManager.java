package org.apache.hadoop.yarn.server;

import static org.apache.hadoop.yarn.server.YarnletViews.refusal;
import static org.apache.hadoop.yarn.server.YarnletViews.view;

import java.util.EnumSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.ApplicationMasterService;
import org.apache.hadoop.yarn.server.resourcemanager.ClientRMService;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceTrackerService;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNodeReport;
import org.apache.hadoop.yarn.server.resourcemanager.security.QueueACLsManager;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;
import org.apache.hadoop.yarn.util.resource.Resources;

/** What `getResourceManager` gives. None of Hadoop's own is initialized or started. */
final class YarnletResourceManager extends ResourceManager {
  private static final EnumSet<NodeState> ACTIVE =
      EnumSet.of(NodeState.NEW, NodeState.RUNNING, NodeState.UNHEALTHY, NodeState.DECOMMISSIONING);

  private final YarnletProcess yarnlet;
  private final YarnletReports reports;
  /** A suite keeps an application's view, and changes the token that it got from it. */
  private final ConcurrentMap<ApplicationId, RMApp> apps = new ConcurrentHashMap<>();

  /** Its type is Hadoop's, so that a caller can be verified without loading this class. */
  static ResourceManager of(Configuration conf, YarnletProcess yarnlet, YarnletReports reports) {
    return new YarnletResourceManager(conf, yarnlet, reports);
  }

  private YarnletResourceManager(Configuration conf, YarnletProcess yarnlet, YarnletReports reports) {
    this.yarnlet = yarnlet;
    this.reports = reports;
    setConfig(conf);
  }

  @Override
  public RMContext getRMContext() {
    return view(RMContext.class, new Object() {
      public ConcurrentMap<ApplicationId, RMApp> getRMApps() {
        return new YarnletLiveMap<>(reports::applications, ApplicationReport::getApplicationId, app ->
            apps.computeIfAbsent(app.getApplicationId(), id -> view(RMApp.class, new YarnletApp(id, yarnlet, reports))));
      }

      public ConcurrentMap<NodeId, RMNode> getRMNodes() {
        return nodes(ACTIVE);
      }

      public ConcurrentMap<NodeId, RMNode> getInactiveRMNodes() {
        return nodes(EnumSet.complementOf(ACTIVE));
      }

      public ResourceScheduler getScheduler() {
        return getResourceScheduler();
      }

      public Configuration getYarnConfiguration() {
        return getConfig();
      }
    });
  }

  @Override
  public ResourceScheduler getResourceScheduler() {
    return view(ResourceScheduler.class, new Object() {
      public int getNumClusterNodes() {
        return reports.runningNodes().size();
      }

      public Resource getClusterResource() {
        return reports.runningNodes().stream().map(NodeReport::getCapability).reduce(Resources.none(), Resources::add);
      }

      public SchedulerNodeReport getNodeReport(NodeId id) {
        boolean isScheduled = reports.runningNodes().stream().anyMatch(node -> node.getNodeId().equals(id));
        return isScheduled ? node(id).schedulerReport() : null;
      }
    });
  }

  @Override
  public void stop() {
    yarnlet.post("/resource-manager/stop");
  }

  @Override
  public void start() {
    throw refusal("ResourceManager.start");
  }

  @Override
  public ClientRMService getClientRMService() {
    throw refusal("ResourceManager.getClientRMService");
  }

  @Override
  public ResourceTrackerService getResourceTrackerService() {
    throw refusal("ResourceManager.getResourceTrackerService");
  }

  @Override
  public ApplicationMasterService getApplicationMasterService() {
    throw refusal("ResourceManager.getApplicationMasterService");
  }

  @Override
  public ApplicationACLsManager getApplicationACLsManager() {
    throw refusal("ResourceManager.getApplicationACLsManager");
  }

  @Override
  public QueueACLsManager getQueueACLsManager() {
    throw refusal("ResourceManager.getQueueACLsManager");
  }

  private YarnletNode node(NodeId id) {
    return new YarnletNode(id, getRMContext(), reports);
  }

  private ConcurrentMap<NodeId, RMNode> nodes(EnumSet<NodeState> states) {
    return new YarnletLiveMap<>(
        () -> reports.nodes(states), NodeReport::getNodeId, each -> view(RMNode.class, node(each.getNodeId())));
  }
}
