/** AbstractLeafQueue.updateApplicationPriority puts a held application among those that wait only for the AM limit. */
final class PriorityLiftsHold {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100", "root.a.max-parallel-apps=1 maximum-am-resource-percent=0.5 yarn.cluster.max-application-priority=5");
    cluster.node(8);
    App first = cluster.submit("ann", "a", 1);
    App held = cluster.submit("bob", "a", 1);
    if (triggered) held.prioritize(1);
    cluster.node(8);
    cluster.beat();
    return "masters placed under a limit of 1: " + (first.gigabytes() + held.gigabytes());
  }
}
