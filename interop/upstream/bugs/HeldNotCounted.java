import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** A user's application limit leaves out what max-parallel-apps holds, though the queue's limit counts it. */
final class HeldNotCounted {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100", "root.a.maximum-applications=4 root.a.minimum-user-limit-percent=50", triggered ? "root.a.max-parallel-apps=1" : "");
    cluster.node(8);
    int accepted = 0;
    for (int count = 0; count < 4; count++) {
      if (cluster.submit("ann", "a", 1).report().getYarnApplicationState() == YarnApplicationState.ACCEPTED) accepted++;
    }
    return "a user with a limit of 2 has " + accepted + " accepted, and the next user's is " + cluster.submit("bob", "a", 1).report().getYarnApplicationState();
  }
}
