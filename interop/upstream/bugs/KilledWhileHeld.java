/** AbstractLeafQueue.removeApplicationAttempt uncounts an application that it never counted, and so removes its user. */
final class KilledWhileHeld {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a,b root.a.capacity=50 root.b.capacity=50 root.a.max-parallel-apps=1");
    cluster.node(8);
    App filler = cluster.run("bob", "b").ask(1, 8);
    cluster.beat();
    App running = cluster.run("ann", "a").ask(1, 1);
    App held = cluster.submit("ann", "a", 1);
    if (triggered) held.kill();
    filler.kill();
    cluster.beat();
    return "the running application gets " + running.gigabytes() + " of 1 GB";
  }
}
