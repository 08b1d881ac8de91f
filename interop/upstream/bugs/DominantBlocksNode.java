/** A limit is chosen by its dominant type, so an ask can pass it and be refused at commit, which spends the heartbeat. */
final class DominantBlocksNode {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a,b root.a.capacity=50 root.b.capacity=50", "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
        "schedule-asynchronously.enable=false",
        "root.a.maximum-capacity=50 root.a.queues=x,y root.a.x.capacity=50 root.a.y.capacity=50 root.a.x.maximum-capacity=50");
    cluster.node(16);
    cluster.run("ann", "y").ask(1, 6);
    App other = cluster.run("bob", "b").ask(1, 7);
    cluster.beat();
    other.granted();
    // The parent has 2 GB left under its maximum.
    cluster.run("cy", "x").ask(1, triggered ? 3 : 2);
    other.ask(1, 1);
    cluster.beat();
    return "another queue holds " + other.gigabytes() + " of the 8 GB that it wants and is guaranteed";
  }
}
