import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Loads the cluster that the class path names, whose process id is the argument. It takes orders line by line: "run
 * CONTAINERS", "churn MASTERS CONTAINERS_EACH", "submit CLIENTS APPLICATIONS_EACH" or "kill CLIENTS". Each answer is a
 * line of JSON: what was done, and in what time.
 */
public class StockLoad {
  static final List<StockMaster> masters = new ArrayList<>();
  static final List<StockSubmitter> submitters = new ArrayList<>();
  static final ExecutorService threads = Executors.newCachedThreadPool();

  static long cpuMs(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toMillis();
  }

  interface Work<Client> {
    long run(Client client) throws Exception;
  }

  /** Gives the sum of their counts. */
  static <Client> long together(List<Client> clients, Work<Client> work) throws Exception {
    List<Future<Long>> counts = new ArrayList<>();
    for (Client client : clients) counts.add(threads.submit(() -> work.run(client)));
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
      while (order[0].equals("submit") && submitters.size() < count) submitters.add(new StockSubmitter());
      long clusterCpu = cpuMs(cluster), clientCpu = cpuMs(ProcessHandle.current()), start = System.nanoTime();
      long calls = 0;
      if (churns) calls = together(masters, master -> master.churn(Integer.parseInt(order[2])));
      else if (order[0].equals("submit")) calls = together(submitters, client -> client.submit(Integer.parseInt(order[2])));
      else if (order[0].equals("kill")) calls = together(submitters, StockSubmitter::killAll);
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
