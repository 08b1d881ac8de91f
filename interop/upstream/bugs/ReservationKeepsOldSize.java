/** A reservation keeps its size when its ask changes. The control asks for the larger size from the start. */
final class ReservationKeepsOldSize {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100");
    cluster.node(8);
    // This one takes none of the containers, and only raises the queue's limit.
    cluster.node(3);
    App app = cluster.run("ann", "a").ask(1, 5);
    cluster.beat();
    app.ask(1, triggered ? 4 : 6);
    cluster.beat();
    app.ask(1, 6).release(app.granted().get(0));
    cluster.beat();
    return "an ask for 6 GB is granted " + app.granted().stream().skip(1).map(each -> each.getResource().getMemorySize() / 1024 + " GB").toList();
  }
}
