package org.apache.hadoop.yarn.server;

import java.util.AbstractMap;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** A read-only map that is fetched at each read, since suites keep the daemons' maps and poll them. */
final class YarnletLiveMap<K, R, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {
  private final Supplier<Collection<R>> reports;
  private final Function<R, K> keyOf;
  private final Function<R, V> viewOf;

  YarnletLiveMap(Supplier<Collection<R>> reports, Function<R, K> keyOf, Function<R, V> viewOf) {
    this.reports = reports;
    this.keyOf = keyOf;
    this.viewOf = viewOf;
  }

  @Override
  public Set<Entry<K, V>> entrySet() {
    Map<K, V> views = new LinkedHashMap<>();
    for (R report : reports.get()) views.put(keyOf.apply(report), viewOf.apply(report));
    return Collections.unmodifiableMap(views).entrySet();
  }

  @Override
  public V put(K key, V value) {
    throw refusal();
  }

  @Override
  public V putIfAbsent(K key, V value) {
    throw refusal();
  }

  @Override
  public boolean remove(Object key, Object value) {
    throw refusal();
  }

  @Override
  public boolean replace(K key, V oldValue, V newValue) {
    throw refusal();
  }

  @Override
  public V replace(K key, V value) {
    throw refusal();
  }

  private static UnsupportedOperationException refusal() {
    return YarnletViews.refusal("Changing a daemon's map");
  }
}
