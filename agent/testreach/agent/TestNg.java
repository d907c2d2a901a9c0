package testreach.agent;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Filters and follows TestNG when the JUnit Platform is not in charge. */
final class TestNg {
    private static final Map<String, Scope> CLASSES = new ConcurrentHashMap<>();
    /** By the result of the method that is being invoked. */
    private static final Map<Object, Scope> INVOCATIONS = Collections.synchronizedMap(new IdentityHashMap<>());
    private static final ThreadLocal<TestName> LAST_TEST = new ThreadLocal<>();

    private TestNg() {}

    static void defineHooks() {
        Hooks.observe("org.testng.TestNG", (self, arguments) -> listenTo(self), "run()");
    }

    static boolean hasPrerequisites(Method method) {
        Annotation test = Reflect.annotation(method.getAnnotations(), "org.testng.annotations.Test");
        return test != null
                && !(Reflect.list(test, "dependsOnMethods").isEmpty() && Reflect.list(test, "dependsOnGroups").isEmpty());
    }

    private static void listenTo(Object testng) {
        // The Platform's TestNG engine also discovers its tests by running TestNG.
        boolean dryRun = Boolean.getBoolean("testng.mode.dryrun");
        if (dryRun || Platform.isRunning() || Scope.isInsideTest()) {
            return;
        }
        Object listener = Reflect.proxy(TestNg::answer,
                Reflect.load(testng, "org.testng.IMethodInterceptor"),
                Reflect.load(testng, "org.testng.IInvokedMethodListener"),
                Reflect.load(testng, "org.testng.IClassListener"),
                Reflect.load(testng, "org.testng.ITestListener"));
        Reflect.call(testng, "addListener", listener);
    }

    private static Object answer(String event, Object[] arguments) {
        if (event.equals("intercept")) {
            return filter((List<?>) arguments[0], arguments[1]);
        } else if (event.equals("isEnabled")) {
            return true;
        } else if (event.equals("onBeforeClass")) {
            CLASSES.computeIfAbsent(Reflect.text(arguments[0], "getName"), name -> Scope.openClass(name, null));
        } else if (event.equals("onAfterClass")) {
            close(CLASSES.remove(Reflect.text(arguments[0], "getName")));
        } else if (event.equals("onFinish")) {
            CLASSES.keySet().forEach(name -> close(CLASSES.remove(name)));
        } else if (event.equals("beforeInvocation") && arguments.length == 2) {
            INVOCATIONS.put(arguments[1], open(Reflect.call(arguments[0], "getTestMethod")));
        } else if (event.equals("afterInvocation") && arguments.length == 2) {
            finished(Reflect.call(arguments[0], "getTestMethod"), arguments[1]);
        } else if (event.equals("onTestSkipped")) {
            Verdict.reportSkipped(nameOf(Reflect.call(arguments[0], "getMethod")));
        } else if (event.equals("onTestFailure")) {
            // Also covers what fails without an invocation, such as a data provider.
            Verdict.reportFailed(nameOf(Reflect.call(arguments[0], "getMethod")), causeOf(arguments[0]));
        }
        return null;
    }

    /** Keeps the wanted methods and all that they depend on. */
    private static List<Object> filter(List<?> instances, Object context) {
        Reflect.list(context, "getExcludedMethods").forEach(method -> Selection.noteOffer(nameOf(method)));
        Set<Object> kept = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Object instance : instances) {
            Object method = Reflect.call(instance, "getMethod");
            if (Selection.accepts(nameOf(method), Collections.emptyList(), texts(method, "getGroups"))) {
                keep(instance, instances, kept);
            }
        }
        List<Object> inOrder = new ArrayList<>(instances);
        inOrder.retainAll(kept);
        return inOrder;
    }

    private static void keep(Object instance, List<?> instances, Set<Object> kept) {
        Object method = Reflect.call(instance, "getMethod");
        List<String> methods = texts(method, "getMethodsDependedUpon");
        List<String> groups = texts(method, "getGroupsDependedUpon");
        if (!kept.add(instance) || (methods.isEmpty() && groups.isEmpty())) {
            return;
        }
        for (Object other : instances) {
            Object candidate = Reflect.call(other, "getMethod");
            String name = Reflect.text(candidate, "getMethodName");
            // Prerequisites are patterns, and a method's starts with the class that declares its dependent.
            if (methods.stream().anyMatch(pattern -> name.matches(pattern.replaceFirst(".*\\w\\.(?=\\w)", "")))
                    || texts(candidate, "getGroups").stream().anyMatch(group -> groups.stream().anyMatch(group::matches))) {
                keep(other, instances, kept);
            }
        }
    }

    private static Scope open(Object method) {
        TestName name = nameOf(method);
        Scope parent = CLASSES.get(name.className);
        if (Reflect.is(method, "isTest")) {
            LAST_TEST.set(name);
            return Scope.openTest(name, parent);
        } else if (Reflect.is(method, "isBeforeMethodConfiguration") && Settings.isRecording()) {
            return Scope.openConstruction();
        } else if (Reflect.is(method, "isAfterMethodConfiguration") && LAST_TEST.get() != null) {
            return Scope.openCleanup(LAST_TEST.get(), parent);
        } else if (Reflect.is(method, "isBeforeClassConfiguration") || Reflect.is(method, "isAfterClassConfiguration")) {
            return Scope.openClass(name.className, parent);
        }
        return Scope.openAmbient(parent);
    }

    private static void finished(Object method, Object result) {
        Scope scope = INVOCATIONS.remove(result);
        boolean failed = Reflect.call(result, "getStatus").equals(2);
        if (scope != null && scope.verdict != null) {
            if (failed) {
                scope.verdict.fail(causeOf(result));
            } else if (!Reflect.is(result, "isSuccess")) {
                scope.verdict.skip();
            }
        } else if (failed) {
            // TestNG only skips the tests of a broken fixture.
            Verdict.reportFailed(new TestName(nameOf(method).className, ""), causeOf(result));
        }
        close(scope);
    }

    private static void close(Scope scope) {
        if (scope != null) {
            scope.close();
        }
    }

    private static TestName nameOf(Object method) {
        Object testClass = Reflect.call(method, "getTestClass");
        Class<?> type = (Class<?>) Reflect.call(testClass == null ? method : testClass, "getRealClass");
        return new TestName(type.getName(), Reflect.text(method, "getMethodName"));
    }

    private static Throwable causeOf(Object result) {
        return (Throwable) Reflect.call(result, "getThrowable");
    }

    private static List<String> texts(Object target, String getter) {
        List<String> texts = new ArrayList<>();
        Reflect.list(target, getter).forEach(text -> texts.add((String) text));
        return texts;
    }
}
