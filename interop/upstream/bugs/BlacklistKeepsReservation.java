/** RegularContainerAllocator skips a reservation on a blacklisted node, and does not drop it. The control blacklists first. */
final class BlacklistKeepsReservation {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100", "maximum-am-resource-percent=1");
    Node node = cluster.node(8);
    // This one takes none of the containers, and only raises the queue's limit.
    cluster.node(3);
    App reserver = cluster.run("ann", "a").ask(1, 5);
    cluster.beat();
    if (!triggered) reserver.blacklist(node);
    reserver.ask(1, 4);
    cluster.beat();
    if (triggered) reserver.blacklist(node);
    reserver.release(reserver.granted().get(0));
    App other = cluster.run("bob", "a").ask(1, 4);
    cluster.beat();
    return "with a node of 8 GB empty, another user gets " + other.gigabytes() + " of 4 GB";
  }
}
