/** SchedulerNode frees a container's space at once unless a heartbeat has shown it running, and a late one changes nothing. */
final class SpaceGivenTwice {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100");
    Node node = cluster.node(4);
    App app = cluster.run("ann", "a").ask(2, 4);
    cluster.beat();
    var started = app.granted().get(0);
    node.start(started.getId());
    if (!triggered) node.beat();
    app.release(started);
    cluster.beat();
    return "a node of 4 GB that reports 4 GB running is given " + app.gigabytes() + " GB more";
  }
}
