import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** The system under test, for one path of a generated suite. */
interface Adapter {
  record Observation(JsonNode state, List<JsonNode> outputs) {}

  /** Carries out an event, of which the first is CREATE, and says what came of it. */
  Observation send(JsonNode event) throws Exception;
}
