/** AbstractLeafQueue.activateApplications works out the first waiting user's AM limit, and applies it to all. */
final class WeightOfAnother {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100", "maximum-am-resource-percent=0.5 root.a.user-settings.ann.weight=0.125");
    cluster.node(16);
    cluster.submit("ann", "a", 1);
    if (triggered) cluster.submit("ann", "a", 1);
    App[] apps = {cluster.submit("bob", "a", 1), cluster.submit("bob", "a", 1), cluster.submit("bob", "a", 1)};
    cluster.beat();
    long placed = 0;
    for (App app : apps) placed += app.gigabytes();
    return "a user of weight 1 has " + placed + " of 3 masters placed";
  }
}
