/** A moved application is submitted to its new queue afresh, and waits there at the AM limit though its master runs. */
final class MoveStopsApplication {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a,b root.a.capacity=50 root.b.capacity=50");
    cluster.node(8);
    App moved = cluster.run("ann", "a");
    if (triggered) cluster.run("bob", "b");
    moved.move("b");
    moved.ask(1, 1);
    cluster.beat();
    return "a " + moved.report().getYarnApplicationState() + " application gets " + moved.gigabytes() + " of 1 GB in an idle cluster";
  }
}
