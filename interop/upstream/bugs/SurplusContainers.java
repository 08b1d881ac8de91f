import java.security.PrivilegedExceptionAction;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;

/** AMRMClient sends totals, which overwrite what the scheduler has already granted. The control collects its grants first. */
final class SurplusContainers {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100");
    cluster.node(8);
    App app = cluster.submit("ann", "a", submission -> submission.setUnmanagedAM(true));
    return app.masterUser().doAs((PrivilegedExceptionAction<String>) () -> {
      try (AMRMClient<ContainerRequest> client = AMRMClient.createAMRMClient()) {
        client.init(cluster.conf);
        client.start();
        client.registerApplicationMaster("127.0.0.1", 0, "");
        Queue<ContainerRequest> open = new ArrayDeque<>();
        for (int requests : triggered ? new int[] {2, 1, 0, 0} : new int[] {2, 0, 1, 0}) {
          for (; requests > 0; requests--) {
            ContainerRequest request = new ContainerRequest(App.size(1), null, null, Priority.newInstance(1));
            open.add(request);
            client.addContainerRequest(request);
          }
          int granted = client.allocate(0).getAllocatedContainers().size();
          for (; granted > 0 && !open.isEmpty(); granted--) client.removeContainerRequest(open.remove());
          cluster.beat();
        }
        return "3 requests get " + app.gigabytes() + " containers";
      }
    });
  }
}
