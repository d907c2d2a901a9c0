package testreach.agent;

import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Calls test frameworks and build tools without linking to them, in whatever version and class loader they come. */
public final class Reflect {
    private static final Map<Class<?>, Map<String, Method>> METHODS = new ConcurrentHashMap<>();

    private Reflect() {}

    /** Answers a call on a proxy. */
    interface Answer {
        Object to(String method, Object[] arguments);
    }

    public static Object call(Object target, String name, Object... arguments) {
        return invoke(target.getClass(), target, name, arguments);
    }

    public static Object callStatic(Class<?> type, String name, Object... arguments) {
        return invoke(type, null, name, arguments);
    }

    static String text(Object target, String getter) {
        return (String) call(target, getter);
    }

    static boolean is(Object target, String getter) {
        return (Boolean) call(target, getter);
    }

    /** The content of the {@link Optional} that a getter returns, or null. */
    static Object optional(Object target, String getter) {
        return ((Optional<?>) call(target, getter)).orElse(null);
    }

    /** A copy of the array or collection that a getter returns. */
    static List<Object> list(Object target, String getter) {
        Object many = call(target, getter);
        List<Object> copy = new ArrayList<>();
        for (Object item : many instanceof Object[] ? Arrays.asList((Object[]) many) : (Iterable<?>) many) {
            copy.add(item);
        }
        return copy;
    }

    /** The annotation of that type among some, or null. */
    static Annotation annotation(Annotation[] annotations, String typeName) {
        for (Annotation annotation : annotations) {
            if (annotation.annotationType().getName().equals(typeName)) {
                return annotation;
            }
        }
        return null;
    }

    /** Sets a field of the object's class or of a superclass, which has one of these names. */
    static void set(Object target, Object value, String... names) {
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            for (String name : names) {
                try {
                    Field field = type.getDeclaredField(name);
                    field.setAccessible(true);
                    field.set(target, value);
                    return;
                } catch (NoSuchFieldException elsewhere) {
                    continue;
                } catch (IllegalAccessException cause) {
                    throw new IllegalStateException(cause);
                }
            }
        }
        throw new IllegalStateException(target.getClass().getName() + " has no field " + names[0]);
    }

    static boolean isA(Object target, String className) {
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals(className)) {
                return true;
            }
        }
        return false;
    }

    /** A class as the class of {@code neighbour} sees it. */
    static Class<?> load(Object neighbour, String name) {
        try {
            return Class.forName(name, false, neighbour.getClass().getClassLoader());
        } catch (ClassNotFoundException cause) {
            throw new IllegalStateException(cause);
        }
    }

    static Object proxy(Answer answer, Class<?>... interfaces) {
        Object identity = new Object();
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getDeclaringClass() != Object.class) {
                return answer.to(method.getName(), arguments);
            }
            return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(identity);
        };
        return Proxy.newProxyInstance(interfaces[0].getClassLoader(), interfaces, handler);
    }

    private static Object invoke(Class<?> type, Object target, String name, Object[] arguments) {
        Map<String, Method> known = METHODS.computeIfAbsent(type, any -> new ConcurrentHashMap<>());
        Method method = known.get(name);
        if (method == null || !takes(method, arguments)) {
            method = find(type, name, arguments);
            if (method == null) {
                throw new IllegalStateException(type.getName() + " has no method " + name);
            }
            known.put(name, method);
        }
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            throw new IllegalStateException(name + " threw " + thrown.getCause(), thrown.getCause());
        } catch (IllegalAccessException cause) {
            throw new IllegalStateException(cause);
        }
    }

    /** Supertypes come first: on the module path, only the exported ones can be called. */
    private static Method find(Class<?> type, String name, Object[] arguments) {
        if (type == null || type == Object.class) {
            return null;
        }
        List<Class<?>> supertypes = new ArrayList<>(Arrays.asList(type.getInterfaces()));
        supertypes.add(type.getSuperclass());
        for (Class<?> supertype : supertypes) {
            Method inherited = find(supertype, name, arguments);
            if (inherited != null) {
                return inherited;
            }
        }
        try {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(name) && takes(method, arguments)) {
                    method.setAccessible(true);
                    return method;
                }
            }
        } catch (RuntimeException | LinkageError closedOrIncomplete) {
            return null;
        }
        return null;
    }

    private static boolean takes(Method method, Object[] arguments) {
        if (method.getParameterCount() != arguments.length) {
            return false;
        }
        Class<?>[] parameters = method.getParameterTypes();
        for (int i = 0; i < parameters.length; i++) {
            if (!parameters[i].isPrimitive() && !parameters[i].isInstance(arguments[i])) {
                return false;
            }
        }
        return true;
    }
}
