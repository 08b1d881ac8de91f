package org.apache.hadoop.yarn.server;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.CompositeService;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.applicationhistoryservice.ApplicationHistoryServer;
import org.apache.hadoop.yarn.server.timeline.MemoryTimelineStore;

/** Hadoop's own timeline server, in this JVM and in memory. Applications post to it, and yarnlet's daemons do not. */
final class YarnletTimelineServer extends CompositeService {
  final ApplicationHistoryServer server = new ApplicationHistoryServer();

  YarnletTimelineServer(Configuration conf) {
    super("timeline server");
    float version = conf.getFloat(YarnConfiguration.TIMELINE_SERVICE_VERSION, 1);
    if (version >= 2) throw YarnletViews.refusal("Version " + version + " of the timeline service");
    // Version 1.5 is a choice of store.
    if (version == 1) conf.set(YarnConfiguration.TIMELINE_SERVICE_STORE, MemoryTimelineStore.class.getName());
    conf.set(YarnConfiguration.TIMELINE_SERVICE_ADDRESS, MiniYARNCluster.getHostname() + ":0");
    conf.set(YarnConfiguration.TIMELINE_SERVICE_WEBAPP_ADDRESS, MiniYARNCluster.getHostname() + ":0");
    addService(server);
  }

  @Override
  protected void serviceStart() throws Exception {
    super.serviceStart();
    String address = MiniYARNCluster.getHostname() + ":" + server.getPort();
    getConfig().set(YarnConfiguration.TIMELINE_SERVICE_WEBAPP_ADDRESS, address);
  }
}
