/** CapacityScheduler.moveApplication tells CSMaxRunningAppsEnforcer nothing. The control ends the applications where they are. */
final class MoveKeepsPlace {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a,p,b root.a.capacity=30 root.p.capacity=30 root.b.capacity=40",
        "root.p.queues=x root.p.x.capacity=100 root.a.max-parallel-apps=1 root.p.max-parallel-apps=1");
    cluster.node(8);
    App[] running = {cluster.run("ann", "a"), cluster.run("ann", "x")};
    App held = cluster.submit("bob", "a", 1);
    for (App app : running) {
      if (triggered) app.move("b");
      app.kill();
    }
    App later = cluster.submit("bob", "x", 1);
    cluster.beat();
    return "the master held by the leaf gets " + held.gigabytes() + " of 1 GB, and a new one under the parent " + later.gigabytes();
  }
}
