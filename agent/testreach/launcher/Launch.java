package testreach.launcher;

import java.io.File;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import testreach.agent.Reflect;
import testreach.agent.Rows;

/** Hands a file of class names to the test frameworks on the class path. The agent filters and reports. */
public final class Launch {
    private static final String PLATFORM = "org.junit.platform.";

    private Launch() {}

    public static void main(String[] arguments) {
        try {
            run(load(new File(arguments[0])));
        } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        // Threads that the tests left behind must not keep the JVM alive.
        System.exit(0);
    }

    private static List<Class<?>> load(File names) throws IOException {
        List<Class<?>> classes = new ArrayList<>();
        for (String[] row : Rows.read(names)) {
            Class<?> type = find(row[0]);
            if (type != null && !type.isAnonymousClass() && !type.isLocalClass() && !type.isInterface()) {
                classes.add(type);
            }
        }
        return classes;
    }

    private static void run(List<Class<?>> classes) throws ReflectiveOperationException {
        boolean hasPlatform = find(PLATFORM + "launcher.core.LauncherFactory") != null;
        if (hasPlatform) {
            runPlatform(classes);
        } else if (find(PLATFORM + "commons.JUnitException") != null) {
            System.err.println("JUnit 5 or later is on the class path without junit-platform-launcher. Add that jar.");
            System.exit(1);
        }
        Class<?> junit4 = find("org.junit.runner.JUnitCore");
        if (junit4 != null && !(hasPlatform && find("org.junit.vintage.engine.VintageTestEngine") != null)) {
            Reflect.callStatic(junit4, "runClasses", (Object) those(classes, Launch::isJUnit4));
        }
        Class<?> testng = find("org.testng.TestNG");
        Class<?>[] testngClasses = those(classes, type -> uses(type, "org.testng.annotations.Test"));
        if (testngClasses.length > 0 && !(hasPlatform && find("org.junit.support.testng.engine.TestNGTestEngine") != null)) {
            Object runner = testng.getConstructor(boolean.class).newInstance(false);
            Reflect.call(runner, "setTestClasses", (Object) testngClasses);
            Reflect.call(runner, "run");
        }
    }

    private static void runPlatform(List<Class<?>> classes) {
        List<Object> selectors = new ArrayList<>();
        for (Class<?> type : those(classes, any -> true)) {
            selectors.add(Reflect.callStatic(find(PLATFORM + "engine.discovery.DiscoverySelectors"), "selectClass", type));
        }
        Object builder = Reflect.callStatic(find(PLATFORM + "launcher.core.LauncherDiscoveryRequestBuilder"), "request");
        Object request = Reflect.call(Reflect.call(builder, "selectors", selectors), "build");
        Object launcher = Reflect.callStatic(find(PLATFORM + "launcher.core.LauncherFactory"), "create");
        Reflect.call(launcher, "execute", request, Array.newInstance(find(PLATFORM + "launcher.TestExecutionListener"), 0));
    }

    private static boolean isJUnit4(Class<?> type) {
        return uses(type, "org.junit.Test") || uses(type, "org.junit.runner.RunWith")
                || find("junit.framework.TestCase").isAssignableFrom(type)
                || Arrays.stream(type.getMethods()).anyMatch(method -> method.getName().equals("suite"));
    }

    private static boolean uses(Class<?> type, String annotationName) {
        List<AnnotatedElement> places = new ArrayList<>();
        places.add(type);
        if (find(annotationName) != null) {
            places.addAll(Arrays.asList(type.getMethods()));
        }
        for (AnnotatedElement place : places) {
            for (Annotation annotation : place.getAnnotations()) {
                if (annotation.annotationType().getName().equals(annotationName)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Class<?>[] those(List<Class<?>> classes, Predicate<Class<?>> wanted) {
        return classes.stream().filter(type -> !Modifier.isAbstract(type.getModifiers())).filter(wanted).toArray(Class<?>[]::new);
    }

    private static Class<?> find(String className) {
        try {
            return Class.forName(className, false, Launch.class.getClassLoader());
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
