import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;

/**
 * Plays a script in which Hadoop's own AMRM client is the ApplicationMaster of the script's `attempt`. Two more steps
 * exist: `request` adds `count` requests for `hosts`, and `call` allocates, giving the rows sent and the hosts granted.
 * With `retire`, each grant is answered with removeContainerRequest, which the client leaves to the application.
 */
public final class StockClientPlayer {
  private final Queue<ContainerRequest> requests = new ArrayDeque<>();
  private final List<String> rowsSent = new ArrayList<>();
  private final AMRMClientImpl<ContainerRequest> client;

  public static void main(String[] args) throws Exception {
    ScriptPlayer.quieten();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      JsonNode script = ScriptPlayer.JSON.readTree(line);
      List<Object> calls = new ArrayList<>();
      try (ScriptPlayer player = new ScriptPlayer(script)) {
        var master = new StockClientPlayer(player, ApplicationAttemptId.fromString(script.get("attempt").asText()));
        for (JsonNode step : script.get("steps")) {
          switch (step.get("op").asText()) {
            case "register" -> master.client.registerApplicationMaster("127.0.0.1", 0, "");
            case "request" -> master.request(step);
            case "call" -> calls.add(master.call(script.get("retire").asBoolean()));
            default -> player.play(step);
          }
          player.rm.drain();
        }
      }
      System.out.println(ScriptPlayer.JSON.writeValueAsString(calls));
    }
    System.exit(0);
  }

  private StockClientPlayer(ScriptPlayer player, ApplicationAttemptId attempt) {
    Class<?>[] protocol = {ApplicationMasterProtocol.class};
    var masters = (ApplicationMasterProtocol) Proxy.newProxyInstance(getClass().getClassLoader(), protocol, (self, method, arguments) -> {
      if (arguments[0] instanceof AllocateRequest call) {
        for (var row : call.getAskList()) rowsSent.add(row.getResourceName() + "=" + row.getNumContainers());
      }
      return ScriptPlayer.asMaster(attempt, () -> method.invoke(player.rm.getApplicationMasterService(), arguments));
    });
    client = new AMRMClientImpl<ContainerRequest>() {{ rmClient = masters; }};
    client.init(player.rm.getConfig());
  }

  private void request(JsonNode step) {
    String[] hosts = ScriptPlayer.JSON.convertValue(step.get("hosts"), String[].class);
    for (int count = step.get("count").asInt(); count > 0; count--) {
      var request = new ContainerRequest(Resource.newInstance(1024, 1), hosts, null, Priority.newInstance(1), false);
      requests.add(request);
      client.addContainerRequest(request);
    }
  }

  private Object call(boolean retire) throws Exception {
    rowsSent.clear();
    List<Container> granted = client.allocate(0).getAllocatedContainers();
    for (int index = 0; retire && index < granted.size(); index++) client.removeContainerRequest(requests.remove());
    return Map.of("rows", Observer.sorted(rowsSent), "granted", Observer.sorted(granted.stream().map(grant -> grant.getNodeId().getHost()).toList()));
  }
}
