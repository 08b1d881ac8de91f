import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** An offer that a strict ask turns down is not counted as missed, so node-locality-delay never runs out. */
final class StrictRackWaits {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    cluster.start("root.queues=a root.a.capacity=100");
    cluster.node(8);
    ResourceRequest anywhere = App.row(1, ResourceRequest.ANY, 1, 1);
    anywhere.setRelaxLocality(!triggered);
    App app = cluster.run("ann", "a").ask(App.row(1, "/default-rack", 1, 1), anywhere);
    cluster.beat();
    return "an ask for an idle rack gets " + app.gigabytes() + " of 1 GB";
  }
}
