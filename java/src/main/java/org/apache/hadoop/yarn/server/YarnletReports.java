package org.apache.hadoop.yarn.server;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptReport;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;

/** The cluster's reports, each fetched afresh, and as the login user whoever the caller is acting as. */
final class YarnletReports {
  private interface Call<T> {
    T on(ApplicationClientProtocol client) throws IOException, YarnException;
  }

  private final Configuration conf;
  private ApplicationClientProtocol client;

  YarnletReports(Configuration conf) {
    this.conf = conf;
  }

  List<ApplicationReport> applications() {
    return call(rm -> rm.getApplications(GetApplicationsRequest.newInstance())).getApplicationList();
  }

  ApplicationReport application(ApplicationId id) {
    return call(rm -> rm.getApplicationReport(GetApplicationReportRequest.newInstance(id))).getApplicationReport();
  }

  List<ApplicationAttemptReport> attempts(ApplicationId id) {
    return call(rm -> rm.getApplicationAttempts(GetApplicationAttemptsRequest.newInstance(id)))
        .getApplicationAttemptList();
  }

  ApplicationAttemptReport attempt(ApplicationAttemptId id) {
    return call(rm -> rm.getApplicationAttemptReport(GetApplicationAttemptReportRequest.newInstance(id)))
        .getApplicationAttemptReport();
  }

  List<NodeReport> nodes(EnumSet<NodeState> states) {
    return call(rm -> rm.getClusterNodes(GetClusterNodesRequest.newInstance(states))).getNodeReports();
  }

  List<NodeReport> runningNodes() {
    return nodes(EnumSet.of(NodeState.RUNNING));
  }

  List<ContainerReport> liveContainers() {
    List<ContainerReport> containers = new ArrayList<>();
    for (ApplicationReport application : applications()) {
      ApplicationAttemptId attempt = application.getCurrentApplicationAttemptId();
      if (attempt == null || application.getApplicationResourceUsageReport().getNumUsedContainers() <= 0) continue;
      containers.addAll(call(rm -> rm.getContainers(GetContainersRequest.newInstance(attempt))).getContainerList());
    }
    containers.removeIf(container -> container.getContainerState() == ContainerState.COMPLETE);
    return containers;
  }

  synchronized void close() {
    if (client != null) RPC.stopProxy(client);
  }

  private synchronized ApplicationClientProtocol client() throws IOException, InterruptedException {
    PrivilegedExceptionAction<ApplicationClientProtocol> connect =
        () -> ClientRMProxy.createRMProxy(conf, ApplicationClientProtocol.class);
    if (client == null) client = UserGroupInformation.getLoginUser().doAs(connect);
    return client;
  }

  private <T> T call(Call<T> call) {
    try {
      return call.on(client());
    } catch (IOException | YarnException | InterruptedException failure) {
      throw new YarnRuntimeException(failure);
    }
  }
}
