import org.apache.hadoop.yarn.api.records.Priority;

/** A changed priority is set on the attempt alone. The control has the same priority from its submission. */
final class PriorityLostOnRetry {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100", "maximum-am-resource-percent=1 yarn.cluster.max-application-priority=5");
    Node node = cluster.node(2);
    App urgent = cluster.submit("ann", "a", submission -> {
      submission.setResource(App.size(1));
      submission.setPriority(Priority.newInstance(triggered ? 0 : 5));
    });
    cluster.beat();
    if (triggered) urgent.prioritize(5);
    App other = cluster.run("bob", "a");
    other.prioritize(1);
    other.ask(10, 1);
    node.fail(urgent.masterContainer());
    cluster.beat();
    urgent.awaitAttempt(2);
    other.release(other.granted().get(0));
    cluster.beat();
    return "priority " + urgent.report().getPriority() + " holds " + urgent.gigabytes() + " GB, and priority 1 holds " + other.gigabytes();
  }
}
