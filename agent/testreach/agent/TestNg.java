package testreach.agent;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Filters and follows TestNG. Where the JUnit Platform runs it, as under Surefire 3.6 and later, only the fixtures are
 * followed here: the Platform is not told of them.
 */
final class TestNg {
    private static final Map<String, Scope> CLASSES = new ConcurrentHashMap<>();
    /** By the result of the method that is being invoked. */
    private static final Map<Object, Scope> INVOCATIONS = Collections.synchronizedMap(new IdentityHashMap<>());
    private static final ThreadLocal<TestName> LAST_TEST = new ThreadLocal<>();

    private TestNg() {}

    static void defineHooks() {
        Hooks.observe("org.testng.TestNG", (self, arguments) -> listenTo(self), "run()");
    }

    /** Whether a wanted test of the class needs that method to have run. */
    static boolean isPrerequisite(Class<?> testClass, String method) {
        return isPrerequisite(testClass, method, new HashSet<>());
    }

    private static boolean isPrerequisite(Class<?> testClass, String name, Set<String> seen) {
        List<Method> methods = new ArrayList<>();
        List<String> groups = new ArrayList<>();
        for (Class<?> type = testClass; type != null; type = type.getSuperclass()) {
            Collections.addAll(methods, type.getDeclaredMethods());
            groups.addAll(declared(type, "groups"));
        }
        methods.stream().filter(method -> method.getName().equals(name))
                .forEach(method -> groups.addAll(declared(method, "groups")));
        return seen.add(name) && methods.stream()
                .filter(other -> needs(declared(other, "dependsOnMethods"), declared(other, "dependsOnGroups"), name, groups))
                .map(Method::getName)
                .anyMatch(other -> Selection.wants(testClass.getName(), other) || isPrerequisite(testClass, other, seen));
    }

    /** An element of its {@code @Test}. */
    private static List<String> declared(AnnotatedElement annotated, String element) {
        Annotation test = Reflect.annotation(annotated.getAnnotations(), "org.testng.annotations.Test");
        return test == null ? Collections.emptyList() : texts(test, element);
    }

    /** Prerequisites are patterns, and a method's may start with the class that declares its dependent. */
    private static boolean needs(List<String> methods, List<String> groups, String name, List<String> itsGroups) {
        return methods.stream().anyMatch(pattern -> name.matches(pattern.replaceFirst(".*\\w\\.(?=\\w)", "")))
                || itsGroups.stream().anyMatch(group -> groups.stream().anyMatch(group::matches));
    }

    private static void listenTo(Object testng) {
        // The Platform's TestNG engine also discovers its tests by running TestNG.
        if (Boolean.getBoolean("testng.mode.dryrun") || Scope.isInsideTest()) {
            return;
        }
        Class<?> invocations = Reflect.load(testng, "org.testng.IInvokedMethodListener");
        Object listener = Platform.isRunning()
                ? Reflect.proxy(TestNg::answerForFixtures, invocations)
                : Reflect.proxy(TestNg::answer, invocations,
                        Reflect.load(testng, "org.testng.IMethodInterceptor"),
                        Reflect.load(testng, "org.testng.IClassListener"),
                        Reflect.load(testng, "org.testng.ITestListener"));
        Reflect.call(testng, "addListener", listener);
    }

    private static Object answerForFixtures(String event, Object[] arguments) {
        if (event.equals("isEnabled")) {
            return true;
        } else if (event.equals("beforeInvocation") && arguments.length == 2) {
            Object method = Reflect.call(arguments[0], "getTestMethod");
            if (Reflect.is(method, "isTest")) {
                LAST_TEST.set(nameOf(method));
            } else {
                INVOCATIONS.put(arguments[1], openFixture(method, Scope.current()));
            }
        } else if (event.equals("afterInvocation") && arguments.length == 2) {
            close(INVOCATIONS.remove(arguments[1]));
        }
        return null;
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
            if (needs(methods, groups, Reflect.text(candidate, "getMethodName"), texts(candidate, "getGroups"))) {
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
        }
        return openFixture(method, parent);
    }

    private static Scope openFixture(Object method, Scope parent) {
        if (Reflect.is(method, "isBeforeMethodConfiguration") && Settings.isRecording()) {
            return Scope.openConstruction();
        } else if (Reflect.is(method, "isAfterMethodConfiguration") && LAST_TEST.get() != null) {
            return Scope.openCleanup(LAST_TEST.get(), parent);
        } else if (Reflect.is(method, "isBeforeClassConfiguration") || Reflect.is(method, "isAfterClassConfiguration")) {
            return Scope.openClass(nameOf(method).className, parent);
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
