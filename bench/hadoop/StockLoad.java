import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Loads the cluster that the class path names, whose process id is the argument. It takes orders line by line: "run
 * CONTAINERS", or "churn MASTERS CONTAINERS_EACH". Each answer is a line of JSON: what was done, and in what time.
 */
public class StockLoad {
  static final List<StockMaster> masters = new ArrayList<>();
  static final ExecutorService threads = Executors.newCachedThreadPool();

  static long cpuMs(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toMillis();
  }

  static long churn(int containers) throws Exception {
    List<Future<Long>> counts = new ArrayList<>();
    for (StockMaster master : masters) counts.add(threads.submit(() -> master.churn(containers)));
    long calls = 0;
    for (Future<Long> count : counts) calls += count.get();
    return calls;
  }

  static void obey(ProcessHandle cluster) throws Exception {
    YarnClient yarn = StockMaster.connect(new YarnConfiguration());
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] order = line.split(" ");
      int count = Integer.parseInt(order[1]);
      boolean churns = order[0].equals("churn");
      while (churns && masters.size() < count) masters.add(new StockMaster(yarn));
      long clusterCpu = cpuMs(cluster), clientCpu = cpuMs(ProcessHandle.current()), start = System.nanoTime();
      long calls = 0;
      if (churns) calls = churn(Integer.parseInt(order[2]));
      else new StockMaster(yarn).runContainers(count);
      System.out.printf(
          "{\"ms\": %d, \"calls\": %d, \"clusterCpuMs\": %d, \"clientCpuMs\": %d}%n",
          (System.nanoTime() - start) / 1_000_000, calls, cpuMs(cluster) - clusterCpu,
          cpuMs(ProcessHandle.current()) - clientCpu);
    }
  }

  public static void main(String[] args) {
    MiniCluster.haltAfter(() -> obey(ProcessHandle.of(Long.parseLong(args[0])).orElseThrow()));
  }
}
