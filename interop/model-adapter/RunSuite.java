import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Runs the file that `yarnlet gen-tests localized-resource --format json` writes. Exits with 1 if a path fails. */
public final class RunSuite {
  public static void main(String[] args) throws Exception {
    JsonNode suite = new ObjectMapper().readTree(new File(args[0]));
    if (suite.path("version").asInt() != 1) throw new IllegalArgumentException("Only version 1 of the format is known.");
    boolean failed = false;
    for (JsonNode path : suite.get("paths")) {
      Optional<String> difference = firstDifference(path.get("steps"), new LocalizedResourceAdapter());
      String name = path.get("name").asText();
      System.out.println(difference.map(text -> "FAILED " + name + ": " + text).orElse("passed " + name));
      failed |= difference.isPresent();
    }
    System.exit(failed ? 1 : 0);
  }

  private static Optional<String> firstDifference(JsonNode steps, Adapter adapter) throws Exception {
    for (JsonNode step : steps) {
      Adapter.Observation seen = adapter.send(step.get("event"));
      var actual = new Adapter.Observation(seen.state(), byReceiver(seen.outputs()));
      var expected = new Adapter.Observation(step.get("state"), byReceiver(step.get("outputs")));
      if (actual.equals(expected)) continue;
      return Optional.of("after " + step.get("event") + " expected " + expected + " and got " + actual);
    }
    return Optional.empty();
  }

  /** Outputs for one receiver must keep their order. Those for different receivers may come in any. */
  private static List<JsonNode> byReceiver(Iterable<JsonNode> outputs) {
    List<JsonNode> sorted = new ArrayList<>();
    outputs.forEach(sorted::add);
    sorted.sort(Comparator.comparing(it -> it.path("to").asText() + it.path("address").asText() + it.path("name").asText()));
    return sorted;
  }
}
