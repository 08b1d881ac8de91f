/** UsersManager.activateApplication ignores the ask of a user with nothing started, and is not called again at the start. */
final class WaitingUserStarves {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100", "root.a.minimum-user-limit-percent=50 maximum-am-resource-percent=0.25");
    cluster.node(8);
    App large = cluster.run("ann", "a").ask(100, 1);
    App other = cluster.run("cy", "a");
    cluster.beat();
    if (!triggered) other.kill();
    App late = cluster.submit("bob", "a", 1);
    if (triggered) other.kill();
    for (int index = 0; index < 8; index++) large.release(large.granted().get(index));
    cluster.beat();
    return "of 8 GB set free, the first user gets " + large.gigabytes() + " and the second " + late.gigabytes();
  }
}
