import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.event.*;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.*;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.localizer.*;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.localizer.event.*;

/** Hadoop's own LocalizedResource, behind the events and outputs of yarnlet's localized-resource model. */
@SuppressWarnings("rawtypes")
final class LocalizedResourceAdapter implements Adapter, Dispatcher {
  private static final ApplicationAttemptId ATTEMPT = ApplicationAttemptId.newInstance(ApplicationId.newInstance(0, 1), 1);

  /** A holder's place in this list is the number of its container. */
  private final List<String> holders = new ArrayList<>();
  private List<JsonNode> outputs;
  private JsonNode input;
  private LocalResourceRequest request;
  private LocalizedResource resource;

  @Override
  public Observation send(JsonNode event) throws URISyntaxException {
    outputs = new ArrayList<>();
    if (event.get("type").asText().equals("CREATE")) create(event.get("input"));
    else resource.handle(toHadoop(event));
    return new Observation(new TextNode(String.valueOf(resource.getState())), outputs);
  }

  private void create(JsonNode given) throws URISyntaxException {
    input = given;
    URL url = URL.fromPath(new Path(input.at("/resource/source/url").asText()));
    var type = LocalResourceType.valueOf(input.at("/resource/source/type").asText());
    var visibility = LocalResourceVisibility.valueOf(input.at("/resource/scope/visibility").asText());
    request = new LocalResourceRequest(LocalResource.newInstance(url, type, visibility, -1, 0));
    resource = new LocalizedResource(request, this);
  }

  private ResourceEvent toHadoop(JsonNode event) {
    String path = event.at("/copy/path").asText();
    long size = event.at("/copy/size").asLong();
    return switch (ResourceEventType.valueOf(event.get("type").asText())) {
      case REQUEST -> new ResourceRequestEvent(
          request, request.getVisibility(), new LocalizerContext("alice", containerOf(event), new Credentials()));
      case RELEASE -> new ResourceReleaseEvent(request, containerOf(event));
      case LOCALIZED -> new ResourceLocalizedEvent(request, new Path(path), size);
      case RECOVERED -> new ResourceRecoveredEvent(request, new Path(path), size);
      case LOCALIZATION_FAILED -> new ResourceFailedLocalizationEvent(request, event.get("diagnostics").asText());
    };
  }

  private void fromHadoop(Event event) {
    JsonNode key = input.at("/resource/key");
    if (event instanceof LocalizerResourceRequestEvent fetch) {
      // Hadoop queues a fetch for every request, and its localizers run only the one that gets this lock.
      if (!resource.tryAcquire()) return;
      ObjectNode message = output("nm/" + input.get("nodeId").asText() + "/localizer", "FETCH");
      message.put("requester", holderOf(fetch.getContext().getContainerId()));
      message.set("downloadId", input.get("generation"));
      message.set("resource", input.get("resource"));
    } else if (event instanceof ContainerResourceLocalizedEvent localized) {
      output(holderOf(localized.getContainerID()), "RESOURCE_LOCALIZED")
          .put("path", localized.getLocation().toString())
          .set("key", key);
    } else if (event instanceof ContainerResourceFailedEvent failed) {
      output(holderOf(failed.getContainerID()), "RESOURCE_FAILED")
          .put("diagnostics", failed.getDiagnosticMessage())
          .set("key", key);
    } else throw new IllegalStateException("The model has no output like " + event);
  }

  /** Adds a message to the step's outputs, and gives it to be filled in. */
  private ObjectNode output(String to, String type) {
    ObjectNode output = JsonNodeFactory.instance.objectNode().put("type", "SEND").put("to", to);
    outputs.add(output);
    return output.putObject("message").put("type", type);
  }

  private ContainerId containerOf(JsonNode event) {
    String holder = event.get("holder").asText();
    if (!holders.contains(holder)) holders.add(holder);
    return ContainerId.newContainerId(ATTEMPT, holders.indexOf(holder));
  }

  private String holderOf(ContainerId container) {
    return holders.get((int) container.getContainerId());
  }

  @Override
  public EventHandler<Event> getEventHandler() {
    return this::fromHadoop;
  }

  @Override
  public void register(Class<? extends Enum> eventType, EventHandler handler) {}
}
