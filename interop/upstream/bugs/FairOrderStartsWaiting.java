/** FairOrderingPolicy re-ranks an application by removing and adding it, even if the AM limit has kept it out. */
final class FairOrderStartsWaiting {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100", "root.a.ordering-policy=fair root.a.ordering-policy.fair.enable-size-based-weight=" + triggered);
    cluster.node(8);
    cluster.run("ann", "a");
    App waiting = cluster.run("bob", "a").ask(4, 1);
    cluster.beat();
    return "an application that the AM limit holds gets " + waiting.gigabytes() + " GB";
  }
}
