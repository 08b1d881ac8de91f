import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reaches the members that Hadoop keeps private. */
final class Reflect {
  @SuppressWarnings("unchecked")
  static <T> T field(Object target, String name) throws ReflectiveOperationException {
    return (T) declared(target, name).get(target);
  }

  static Field declared(Object target, String name) throws NoSuchFieldException {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name) && field.trySetAccessible()) return field;
      }
    }
    throw new NoSuchFieldException(name);
  }

  private static final java.util.Map<String, Method> METHODS = new java.util.HashMap<>();

  static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
    String key = target.getClass().getName() + " " + name;
    if (!METHODS.containsKey(key)) METHODS.put(key, method(target.getClass(), name, arguments.length));
    return METHODS.get(key).invoke(target, arguments);
  }

  private static Method method(Class<?> type, String name, int parameters) throws NoSuchMethodException {
    if (type == null) throw new NoSuchMethodException(name);
    for (Method method : type.getDeclaredMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == parameters && method.trySetAccessible()) return method;
    }
    return method(type.getSuperclass(), name, parameters);
  }
}
