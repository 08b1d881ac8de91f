package org.apache.hadoop.yarn.server;

import java.util.EnumSet;
import java.util.Set;

import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNodeReport;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The methods of `RMNode` that are answered. */
final class YarnletNode {
  private final NodeId id;
  private final RMContext context;
  private final YarnletReports reports;

  YarnletNode(NodeId id, RMContext context, YarnletReports reports) {
    this.id = id;
    this.context = context;
    this.reports = reports;
  }

  public NodeId getNodeID() {
    return id;
  }

  public RMContext getRMContext() {
    return context;
  }

  public String getHostName() {
    return id.getHost();
  }

  public String getNodeManagerVersion() {
    return VersionInfo.getVersion();
  }

  public NodeState getState() {
    return report().getNodeState();
  }

  public String getRackName() {
    return report().getRackName();
  }

  public String getHttpAddress() {
    return report().getHttpAddress();
  }

  public String getHealthReport() {
    return report().getHealthReport();
  }

  public long getLastHealthReportTime() {
    return report().getLastHealthReportTime();
  }

  public Resource getTotalCapability() {
    return report().getCapability();
  }

  public Set<String> getNodeLabels() {
    return report().getNodeLabels();
  }

  SchedulerNodeReport schedulerReport() {
    NodeReport node = report();
    return new SchedulerNodeReport(new FiCaSchedulerNode(YarnletViews.view(RMNode.class, this), false)) {
      @Override
      public Resource getUsedResource() {
        return node.getUsed();
      }

      @Override
      public Resource getAvailableResource() {
        return Resources.subtract(node.getCapability(), node.getUsed());
      }

      @Override
      public int getNumContainers() {
        return node.getNumContainers();
      }
    };
  }

  private NodeReport report() {
    return reports.nodes(EnumSet.allOf(NodeState.class)).stream()
        .filter(node -> node.getNodeId().equals(id))
        .findAny()
        .orElseThrow(() -> new IllegalStateException("The ResourceManager no longer knows " + id));
  }
}
