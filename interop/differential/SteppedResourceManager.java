import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.CachedDNSToSwitchMapping;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.AdminService;
import org.apache.hadoop.yarn.server.resourcemanager.ApplicationMasterService;
import org.apache.hadoop.yarn.server.resourcemanager.ClientRMService;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceTrackerService;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingEditPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.MemoryRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.NullRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.webproxy.ProxyCA;
import org.apache.hadoop.yarn.util.Records;

/**
 * Hadoop's ResourceManager with all its events on the caller's thread, so that a run is repeatable. Its services are
 * called directly and open no socket, and an ApplicationMaster counts as launched as soon as it has a container.
 */
final class SteppedResourceManager extends ResourceManager {
  /** With this key it does open one socket: its web server's. */
  static final String SERVES_WEB = "stepped.serves-web";

  /** Making the web proxy's keys takes longer than a whole script, so all ResourceManagers share one set. */
  private static final ProxyCA PROXY_CA = new ProxyCA() {
    @Override
    public void init() throws java.security.GeneralSecurityException, java.io.IOException {
      if (getCaCert() == null) super.init();
    }
  };

  private final Queue<Event<?>> events = new ArrayDeque<>();
  private final Map<Class<?>, EventHandler<Event<?>>> handlers = new HashMap<>();
  Consumer<SchedulerEvent> beforeScheduling = event -> {};

  SteppedResourceManager(Configuration conf) throws ReflectiveOperationException {
    this(conf, null);
  }

  /** With recovery enabled, it starts from what `previous` has stored. */
  SteppedResourceManager(Configuration conf, SteppedResourceManager previous) throws ReflectiveOperationException {
    init(conf);
    Reflect.declared(rmContext.getProxyCAManager(), "proxyCA").set(rmContext.getProxyCAManager(), PROXY_CA);
    RMStateStore store = conf.getBoolean(YarnConfiguration.RECOVERY_ENABLED, false) ? new MemoryRMStateStore() {
      @Override
      protected EventHandler<?> getRMStateStoreEventHandler() {
        return rmStateStoreEventHandler;
      }
    } : new NullRMStateStore() {
      @Override
      protected EventHandler<?> getRMStateStoreEventHandler() {
        return rmStateStoreEventHandler;
      }
    };
    store.init(conf);
    for (String name : previous == null ? List.<String>of() : List.of("state", "epoch")) {
      Reflect.declared(store, name).set(store, Reflect.field(previous.rmContext.getStateStore(), name));
    }
    if (store instanceof MemoryRMStateStore memory) {
      // This store keeps the very objects from which an ended application drops its launch context.
      for (var app : memory.getState().getApplicationState().values()) {
        app.getApplicationSubmissionContext().setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
      }
    }
    setRMStateStore(store);
    Service services = Reflect.field(this, "activeServices");
    try {
      start();
    } catch (RuntimeException failure) {
      // A failed recovery is hidden by what Hadoop then tries to do to our dispatcher.
      throw services.getFailureCause() == null ? failure : new IllegalStateException(services.getFailureCause());
    }
  }

  /** Hadoop's defaults, with what this class needs on top of `properties`. */
  static Configuration configuration(Configuration defaults, Map<String, String> properties) {
    Configuration conf = new YarnConfiguration(defaults);
    properties.forEach(conf::set);
    conf.set(YarnConfiguration.RM_HOSTNAME, "127.0.0.1");
    conf.set(YarnConfiguration.RM_SCHEDULER_MONITOR_POLICIES, NoRounds.class.getName());
    conf.set("net.topology.node.switch.mapping.impl", Racks.class.getName());
    conf.set(YarnConfiguration.RM_STORE, NullRMStateStore.class.getName());
    conf.setBoolean(YarnConfiguration.NODE_LABELS_ENABLED, true);
    conf.setInt(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 0);
    conf.setInt(YarnConfiguration.YARN_DISPATCHER_CPU_MONITOR_SAMPLES_PER_MIN, 0);
    // A script takes no time, but a busy machine must not make its nodes look silent.
    conf.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 3_600_000);
    conf.setLong(YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS, 7_200_000);
    return conf;
  }

  /** Handles events until there are none. */
  void drain() {
    for (Event<?> event; (event = events.poll()) != null; ) {
      EventHandler<Event<?>> handler = handlers.get(event.getType().getDeclaringClass());
      if (handler != null) handler.handle(event);
    }
  }

  @Override
  protected Dispatcher createDispatcher() {
    return new Dispatcher() {
      @Override
      public EventHandler<Event> getEventHandler() {
        return events::add;
      }

      @Override
      @SuppressWarnings({"rawtypes", "unchecked"})
      public void register(Class<? extends Enum> type, EventHandler handler) {
        handlers.put(type, handler);
      }
    };
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return event -> {
      beforeScheduling.accept(event);
      scheduler.handle(event);
    };
  }

  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(rmContext) {
      @Override
      public void handle(AMLauncherEvent event) {
        if (event.getType() != AMLauncherEventType.LAUNCH) return;
        events.add(new RMAppAttemptEvent(event.getAppAttempt().getAppAttemptId(), RMAppAttemptEventType.LAUNCHED));
      }
    };
  }

  @Override
  protected RMNodeLabelsManager createNodeLabelManager() {
    return new RMNodeLabelsManager() {
      @Override
      protected void initNodeLabelStore(Configuration conf) {}

      @Override
      protected void initDispatcher(Configuration conf) {}

      @Override
      protected void startDispatcher() {}

      @Override
      protected void stopDispatcher() {}
    };
  }

  @Override
  protected void startWepApp() {
    if (getConfig().getBoolean(SERVES_WEB, false)) super.startWepApp();
  }

  @Override
  protected AdminService createAdminService() {
    return new AdminService(this) {
      @Override
      protected void startServer() {}
    };
  }

  @Override
  protected ClientRMService createClientRMService() {
    return new ClientRMService(rmContext, scheduler, rmAppManager, applicationACLsManager, queueACLsManager, null) {
      @Override
      protected void serviceStart() {}
    };
  }

  @Override
  protected ApplicationMasterService createApplicationMasterService() {
    return new ApplicationMasterService(rmContext, scheduler) {
      @Override
      protected void serviceStart() {}
    };
  }

  @Override
  protected ResourceTrackerService createResourceTrackerService() {
    return new ResourceTrackerService(rmContext, nodesListManager, nmLivelinessMonitor,
        rmContext.getContainerTokenSecretManager(), rmContext.getNMTokenSecretManager()) {
      @Override
      protected void serviceStart() {}
    };
  }

  /** Lets preemption be enabled while the script, and no thread, starts each round. */
  public static final class NoRounds implements SchedulingEditPolicy {
    public void init(Configuration conf, RMContext context, ResourceScheduler scheduler) {}

    public void editSchedule() {}

    public long getMonitoringInterval() {
      return Integer.MAX_VALUE;
    }

    public String getPolicyName() {
      return "none";
    }
  }

  public static final class Racks extends CachedDNSToSwitchMapping {
    static final Map<String, String> BY_HOST = new HashMap<>();

    public Racks() {
      super(null);
    }

    @Override
    public List<String> resolve(List<String> hosts) {
      return hosts.stream().map(host -> BY_HOST.getOrDefault(host, "/default-rack")).toList();
    }
  }
}
