package org.apache.hadoop.yarn.server;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Stands in for the interfaces of Hadoop's insides, which have hundreds of methods and differ between versions. */
final class YarnletViews {
  private YarnletViews() {}

  static UnsupportedOperationException refusal(String what) {
    return new UnsupportedOperationException(
        what + " is not supported by yarnlet's MiniYARNCluster, whose daemons are not Hadoop's and not in this JVM.");
  }

  /** Answers each method of `type` that `answers` has too, and refuses every other by name. */
  static <T> T view(Class<T> type, Object answers) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (view, called, args) -> {
      if (called.getName().equals("equals")) return view == args[0];
      try {
        Method answer = answers.getClass().getMethod(called.getName(), called.getParameterTypes());
        answer.setAccessible(true);
        return answer.invoke(answers, args);
      } catch (NoSuchMethodException missing) {
        throw refusal(type.getSimpleName() + "." + called.getName());
      } catch (InvocationTargetException failure) {
        throw failure.getCause();
      }
    }));
  }
}
