import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** A line of input names a class in bugs/, and says whether to pull its trigger. The line of output is what it saw. */
public final class Reproduce {
  public static void main(String[] args) throws Exception {
    org.apache.log4j.LogManager.getLoggerRepository().setThreshold(org.apache.log4j.Level.OFF);
    DefaultMetricsSystem.setMiniClusterMode(true);
    ObjectMapper json = new ObjectMapper();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    // The nodes give this port as theirs. It never answers, so a master's container stays allocated.
    try (ServerSocket silent = new ServerSocket(0, 1000, InetAddress.getByName("127.0.0.1"))) {
      for (String line; (line = input.readLine()) != null; ) {
        JsonNode order = json.readTree(line);
        Object seen;
        Map<String, String> site = json.convertValue(order.get("properties"), new TypeReference<>() {});
        try (Cluster cluster = new Cluster(silent.getLocalPort(), site)) {
          try {
            seen = Class.forName(order.get("bug").asText()).getDeclaredMethod("run", Cluster.class, boolean.class)
                .invoke(null, cluster, order.get("triggered").asBoolean());
          } catch (java.lang.reflect.InvocationTargetException failure) {
            seen = "the reproduction failed: " + failure.getCause();
          }
          System.out.println(json.writeValueAsString(Map.of("seen", seen, "settings", cluster.settings, "version", YarnVersionInfo.getVersion())));
        }
      }
      Runtime.getRuntime().halt(0);
    }
  }
}
