package org.apache.hadoop.yarn.server;

import static java.util.stream.Collectors.toList;
import static org.apache.hadoop.yarn.server.YarnletViews.refusal;
import static org.apache.hadoop.yarn.server.YarnletViews.view;

import java.io.File;
import java.util.List;
import java.util.concurrent.ConcurrentMap;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.nodemanager.NodeStatusUpdater;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;

/** What `getNodeManager` gives. None of Hadoop's own is initialized or started. */
final class YarnletNodeManager extends NodeManager {
  private final String name;
  private final NodeId id;
  private final YarnletProcess yarnlet;
  private final YarnletReports reports;

  /** Its type is Hadoop's, so that a caller can be verified without loading this class. */
  static NodeManager of(int index, Configuration conf, YarnletProcess yarnlet, YarnletReports reports) {
    return new YarnletNodeManager(index, conf, yarnlet, reports);
  }

  private YarnletNodeManager(int index, Configuration conf, YarnletProcess yarnlet, YarnletReports reports) {
    this.yarnlet = yarnlet;
    this.reports = reports;
    name = "node" + (index + 1);
    id = NodeId.fromString(yarnlet.addressOf(name));
    // The nodes share one directory. A suite that looks through each node's must find each log once.
    File logs = index == 0 ? yarnlet.logDir : new File(yarnlet.logDir + "-" + name);
    logs.mkdirs();
    setConfig(new YarnConfiguration(conf));
    getConfig().set(YarnConfiguration.NM_LOG_DIRS, logs.getPath());
    getConfig().set(YarnConfiguration.NM_ADDRESS, id.toString());
  }

  @Override
  public Context getNMContext() {
    return view(Context.class, new Object() {
      public NodeId getNodeId() {
        return id;
      }

      public Configuration getConf() {
        return getConfig();
      }

      public ConcurrentMap<ContainerId, Container> getContainers() {
        return new YarnletLiveMap<>(
            YarnletNodeManager.this::containers, ContainerReport::getContainerId, YarnletNodeManager::container);
      }
    });
  }

  @Override
  public void stop() {
    yarnlet.post("/nodes/" + name + "/stop");
  }

  @Override
  public void start() {
    throw refusal("NodeManager.start");
  }

  @Override
  public NodeStatusUpdater getNodeStatusUpdater() {
    throw refusal("NodeManager.getNodeStatusUpdater");
  }

  private List<ContainerReport> containers() {
    return reports.liveContainers().stream().filter(each -> each.getAssignedNode().equals(id)).collect(toList());
  }

  private static Container container(ContainerReport report) {
    return view(Container.class, new Object() {
      public ContainerId getContainerId() {
        return report.getContainerId();
      }

      public Resource getResource() {
        return report.getAllocatedResource();
      }
    });
  }
}
