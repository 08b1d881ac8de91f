package org.apache.hadoop.yarn.server;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.TimeUnit;

import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.service.ServiceStateChangeListener;

/**
 * Follows the services that this thread initializes, and that another then starts. A service says STARTED as soon as
 * it begins to start, so MiniMRYarnCluster reads its history server's address before there is one, unless the
 * cluster is slow to start. Hadoop's is, and yarnlet is not.
 */
final class YarnletStartingServices implements ServiceStateChangeListener, AutoCloseable {
  private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Thread owner = Thread.currentThread();
  private final Set<Service> unready = Collections.newSetFromMap(new IdentityHashMap<>());

  YarnletStartingServices() {
    AbstractService.registerGlobalListener(this);
  }

  /** Listeners are told only once a change of state is complete. */
  @Override
  public synchronized void stateChanged(Service service) {
    if (!service.isInState(Service.STATE.INITED)) unready.remove(service);
    else if (Thread.currentThread() == owner) unready.add(service);
    notifyAll();
  }

  synchronized void await() throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    while (unready.stream().anyMatch(service -> service.isInState(Service.STATE.STARTED))) {
      long left = deadline - System.nanoTime();
      if (left <= 0) return;
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  @Override
  public void close() {
    AbstractService.unregisterGlobalListener(this);
  }
}
