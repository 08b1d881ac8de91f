/** ProportionalCapacityPreemptionPolicy takes a parent without children for a leaf. In the control it is one. */
final class EmptyParentStopsPreemption {
  static String run(Cluster cluster, boolean triggered) throws Exception {
    String preemption = " yarn.resourcemanager.monitor.capacity.preemption.";
    cluster.start("root.queues=a,b,c root.a.capacity=40 root.b.capacity=40 root.c.capacity=20 root.a.user-limit-factor=-1",
        "root.c.auto-create-child-queue.enabled=" + triggered, "yarn.resourcemanager.scheduler.monitor.enable=true",
        preemption + "monitoring_interval=100" + preemption + "max_wait_before_kill=500",
        preemption + "total_preemption_per_round=1" + preemption + "natural_termination_factor=1");
    cluster.node(8);
    cluster.run("ann", "a").ask(8, 1);
    cluster.beat();
    App starved = cluster.run("bob", "b").ask(2, 1);
    for (int wait = 0; wait < 10 && starved.gigabytes() < 2; wait++) {
      Thread.sleep(500);
      cluster.beat();
    }
    return "a queue below its guarantee gets " + starved.gigabytes() + " of 2 GB back";
  }
}
