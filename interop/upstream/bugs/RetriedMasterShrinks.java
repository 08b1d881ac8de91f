/** A retry's ask is normalized again, which cuts it to the largest node that is left. */
final class RetriedMasterShrinks {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100");
    Node large = cluster.node(8);
    App app = cluster.submit("ann", "a", 4);
    cluster.beat();
    cluster.node(triggered ? 2 : 8);
    large.shutDown();
    app.awaitAttempt(2);
    cluster.beat();
    return "a master of 4 GB is retried in " + app.gigabytes() + " GB";
  }
}
