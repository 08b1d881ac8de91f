package org.apache.hadoop.yarn.server;

import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** What passes between a suite's configuration and yarnlet's. */
final class YarnletSettings {
  private static final String SCHEDULER_FILE = "capacity-scheduler.xml";
  private static final String AM_SHARE = "yarn.scheduler.capacity.maximum-am-resource-percent";
  private static final String MINI = "yarn.minicluster.";
  private static final String FIXED_PORTS = MINI + "fixed.ports";
  private static final String ENCRYPTED_SHUFFLE = "mapreduce.shuffle.ssl.enabled";
  private static final String HADOOP_TIMING = "yarnlet.minicluster.hadoop-timing";

  private static final Pattern ADDRESSES =
      Pattern.compile("yarn\\.resourcemanager\\.(.*address.*|hostname.*|ha\\..*|cluster-id)");

  /** The key that holds each address, by yarnlet's name for its port. */
  private static final Map<String, String> PORTS = new LinkedHashMap<>();
  /** Clients' polls, in milliseconds. Their defaults spare a large cluster, and here they would be most of a test. */
  private static final Map<String, Integer> POLLS = new LinkedHashMap<>();

  static {
    PORTS.put("client", YarnConfiguration.RM_ADDRESS);
    PORTS.put("scheduler", YarnConfiguration.RM_SCHEDULER_ADDRESS);
    PORTS.put("admin", YarnConfiguration.RM_ADMIN_ADDRESS);
    PORTS.put("web", YarnConfiguration.RM_WEBAPP_ADDRESS);

    POLLS.put("yarn.client.application-client-protocol.poll-interval-ms", 20);
    POLLS.put("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", 50);
    POLLS.put("mapreduce.client.completion.pollinterval", 100);
    POLLS.put("mapreduce.client.progressmonitor.pollinterval", 100);
    POLLS.put("tez.am.am-rm.heartbeat.interval-ms.max", 50);
    POLLS.put("tez.task.get-task.sleep.interval-ms.max", 50);
    POLLS.put("tez.task.am.heartbeat.interval-ms.max", 25);
    POLLS.put("tez.dag.status.pollinterval-ms", 50);
  }

  private YarnletSettings() {}

  /** Changes the suite's configuration in place. */
  static void prepareClients(Configuration conf) {
    if (!conf.get("hadoop.security.authentication", "simple").trim().equalsIgnoreCase("simple")) {
      throw YarnletViews.refusal("hadoop.security.authentication=" + conf.get("hadoop.security.authentication"));
    }
    if (conf.getBoolean(ENCRYPTED_SHUFFLE, false)) throw YarnletViews.refusal(ENCRYPTED_SHUFFLE + "=true");
    // MapReduce then gives its containers this JVM's class path.
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, true);
    if (!conf.getBoolean(FIXED_PORTS, false)) {
      // Until the cluster starts, nothing must dial Hadoop's default ports, which may be another cluster's.
      for (String key : PORTS.values()) conf.set(key, "127.0.0.1:0");
    }
    if (conf.getBoolean(HADOOP_TIMING, false)) return;
    POLLS.forEach((key, ms) -> setUnlessChosen(conf, key, ms.toString()));
    // A client that finds its master gone asks the ResourceManager at once, and not after three more tries.
    setUnlessChosen(conf, "yarn.app.mapreduce.client-am.ipc.max-retries", "0");
  }

  /** All that the suite has set, in code or in the files on its class path that the daemons would read. */
  static Configuration ofCluster(Configuration conf) {
    Configuration all = new YarnConfiguration(conf);
    for (String file : new String[] {"resource-types.xml", "node-resources.xml", SCHEDULER_FILE}) all.addResource(file);
    Configuration cluster = new Configuration(false);
    for (Map.Entry<String, String> entry : all) {
      String key = entry.getKey();
      boolean isForThisJvm = key.startsWith(MINI) || key.startsWith(YarnConfiguration.TIMELINE_SERVICE_PREFIX);
      if (isChosen(all, key) && !isForThisJvm) cluster.set(key, all.get(key));
    }
    // Or yarnlet would take the filesystem of HADOOP_CONF_DIR, which the suite does not read.
    cluster.set("fs.defaultFS", all.get("fs.defaultFS", "file:///"));
    cluster.setIfUnset(YarnConfiguration.LOG_AGGREGATION_ENABLED, "false");
    cluster.set(YarnConfiguration.NM_PMEM_MB, all.get(MINI + YarnConfiguration.NM_PMEM_MB, "4096"));
    if (!all.getBoolean(MINI + "control-resource-monitoring", false)) {
      cluster.setBoolean("yarn.nodemanager.container-monitor.enabled", false);
    }
    if (all.getBoolean(HADOOP_TIMING, false)) return cluster;
    cluster.setIfUnset(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, "100");
    // With Hadoop's tenth, each job waits for the master before it, which lingers for five seconds after its own job.
    if (!hasOwnAmShare(all)) cluster.set(AM_SHARE, "0.5");
    return cluster;
  }

  /** Those of `yarnlet up` that the configuration cannot express. */
  static List<String> options(Configuration conf, int resourceManagers, int nodes) {
    List<String> options = new ArrayList<>(Arrays.asList("--nodes", Integer.toString(nodes)));
    if (resourceManagers < 1 || resourceManagers > 2) {
      throw YarnletViews.refusal("A cluster of " + resourceManagers + " ResourceManagers");
    }
    if (resourceManagers == 2) options.add("--ha");
    if (!conf.getBoolean(FIXED_PORTS, false)) return options;
    if (resourceManagers == 2) throw YarnletViews.refusal(FIXED_PORTS + " with two ResourceManagers");
    Configuration withDefaults = new YarnConfiguration(conf);
    PORTS.forEach((name, key) -> {
      String port = withDefaults.getTrimmed(key).replaceFirst(".*:", "");
      if (!port.equals("0")) options.addAll(Arrays.asList("--port", name + "=" + port));
    });
    return options;
  }

  static void copyAddresses(Configuration written, Configuration conf) {
    for (Map.Entry<String, String> entry : written) {
      if (ADDRESSES.matcher(entry.getKey()).matches()) conf.set(entry.getKey(), entry.getValue());
    }
  }

  private static void setUnlessChosen(Configuration conf, String key, String value) {
    if (!isChosen(conf, key)) conf.set(key, value);
  }

  private static String sourceOf(Configuration conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return sources == null || sources.length == 0 ? "" : sources[0];
  }

  private static boolean isChosen(Configuration conf, String key) {
    return conf.getRaw(key) != null && !sourceOf(conf, key).endsWith("-default.xml");
  }

  /** The scheduler's file in one of Hadoop's test jars is no choice of the suite's. */
  private static boolean hasOwnAmShare(Configuration conf) {
    if (!sourceOf(conf, AM_SHARE).equals(SCHEDULER_FILE)) return conf.get(AM_SHARE) != null;
    URL file = conf.getResource(SCHEDULER_FILE);
    return !file.getPath().matches(".*/hadoop-[^/]*\\.jar!/[^/]*");
  }
}
