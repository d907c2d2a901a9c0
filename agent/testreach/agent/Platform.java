package testreach.agent;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Filters and follows the JUnit Platform, and so Jupiter, Vintage, Spock 2 and every other engine. It hooks the
 * launcher rather than registering services, which old launchers lack and custom ones turn off.
 */
final class Platform {
    private static final String LAUNCHER = "org.junit.platform.launcher.";
    private static final Pattern SUITE = Pattern.compile("\\[suite:([^\\]]+)]");
    private static final Map<Object, Scope> SCOPES = Collections.synchronizedMap(new IdentityHashMap<>());
    /** The engine that is running. Any launch that begins meanwhile is a test's own business. */
    private static volatile Object engine;

    private Platform() {}

    static void defineHooks() {
        String listener = LAUNCHER + "core.ExecutionListenerAdapter";
        Hooks.observe(listener, (self, arguments) -> started(arguments[0]), "executionStarted(");
        Hooks.observe(listener, (self, arguments) -> skipped(arguments[0]), "executionSkipped(");
        Hooks.observe(listener, (self, arguments) -> finished(arguments[0], arguments[1]), "executionFinished(");
        Hooks.add(Hook.Kind.RESULT, LAUNCHER + "core.DefaultDiscoveryRequest", "getPostDiscoveryFilters(",
                (self, result) -> needsFilter() ? withFilter(self, (List<?>) result[0]) : result[0]);
        if (Settings.isRecording()) {
            // Serial tests get exact records. A build that asks for overlap on the command line gets wider ones.
            System.getProperties().putIfAbsent("junit.jupiter.execution.parallel.enabled", "false");
        }
    }

    static boolean isRunning() {
        return engine != null;
    }

    private static boolean needsFilter() {
        return !isRunning() && !Scope.isInsideTest() && !Selection.acceptsUnseen();
    }

    /** Ours goes first, so that it also sees the tests that the build's filters will exclude. */
    private static List<Object> withFilter(Object request, List<?> others) {
        Class<?> results = Reflect.load(request, "org.junit.platform.engine.FilterResult");
        Predicate<Object> accepts = Platform::accepts;
        Reflect.Answer filter = (method, arguments) ->
                method.equals("apply") ? Reflect.callStatic(results, "includedIf", accepts.test(arguments[0])) : accepts;
        List<Object> filters = new ArrayList<>(others);
        filters.add(0, Reflect.proxy(filter, Reflect.load(request, LAUNCHER + "PostDiscoveryFilter")));
        return filters;
    }

    private static boolean accepts(Object node) {
        if (parentOf(node) == null || !isLeaf(node)) {
            return true;
        }
        List<String> tags = new ArrayList<>();
        for (Object tag : Reflect.list(node, "getTags")) {
            tags.add(Reflect.text(tag, "getName"));
        }
        String uniqueId = Reflect.call(node, "getUniqueId").toString();
        List<String> classes = new ArrayList<>();
        // A suite discovers its tests before it adopts them, so only their ids name it.
        for (Matcher suite = SUITE.matcher(uniqueId); suite.find(); ) {
            classes.add(suite.group(1));
        }
        classes.addAll(classesAround(node));
        TestName test = nameOf(node, classes);
        if (Selection.accepts(test, classes, tags)) {
            return true;
        }
        return Selection.wantsPartOf(test.className) && Settings.TAGS.isEmpty() && Settings.TASKS.contains(Settings.name)
                && isPrerequisite(node, uniqueId, test);
    }

    /** Whether a wanted test of its class may build on it. */
    private static boolean isPrerequisite(Object node, String uniqueId, TestName test) {
        if (uniqueId.contains("[engine:testng]")) {
            return TestNg.isPrerequisite(classOf(node, test.className), test.method);
        }
        Class<?> type = uniqueId.contains("[engine:spock]") ? classOf(node, test.className) : null;
        while (type != null && Reflect.annotation(type.getAnnotations(), "spock.lang.Stepwise") == null) {
            type = type.getSuperclass();
        }
        return type != null;
    }

    private static Class<?> classOf(Object node, String className) {
        for (Object at = node; at != null; at = parentOf(at)) {
            Object source = sourceOf(at, "ClassSource");
            if (source != null && Reflect.text(source, "getClassName").equals(className)) {
                return (Class<?>) Reflect.call(source, "getJavaClass");
            }
        }
        return null;
    }

    private static void started(Object node) {
        if (engine == null && parentOf(node) == null && !Scope.isInsideTest()) {
            engine = node;
            if (!isLeaf(node)) {
                testsUnder(node).forEach(test -> Journal.write("planned", test.className, test.method));
            }
        }
        if (node == engine || !isOurs(node)) {
            return;
        }
        Scope parent = scopeOf(node);
        if (parent != null && parent.verdict != null) {
            return;
        }
        Object type = sourceOf(node, "ClassSource");
        if (sourceOf(node, "MethodSource") != null || (Reflect.is(node, "isTest") && isLeaf(node))) {
            SCOPES.put(node, Scope.openTest(nameOf(node), parent));
        } else if (type != null) {
            SCOPES.put(node, Scope.openClass(Reflect.text(type, "getClassName"), parent));
        }
    }

    private static void skipped(Object node) {
        if (!isOurs(node)) {
            return;
        }
        Scope.discardConstructions();
        Scope scope = scopeOf(node);
        if (scope != null && scope.verdict != null) {
            scope.verdict.skip();
        } else {
            testsUnder(node).forEach(Verdict::reportSkipped);
        }
    }

    private static void finished(Object node, Object result) {
        if (!isOurs(node)) {
            return;
        }
        String status = Reflect.call(result, "getStatus").toString();
        Throwable cause = (Throwable) Reflect.optional(result, "getThrowable");
        Scope scope = scopeOf(node);
        if (scope == null || scope.verdict == null) {
            finishedContainer(node, status, cause);
        } else if (status.equals("FAILED")) {
            scope.verdict.fail(cause);
        } else if (status.equals("ABORTED")) {
            scope.verdict.skip();
        } else if (Reflect.is(node, "isTest") && isLeaf(node)) {
            scope.verdict.pass();
        }
        if (SCOPES.remove(node) != null) {
            scope.close();
        }
        if (node == engine) {
            engine = null;
        }
    }

    private static void finishedContainer(Object node, String status, Throwable cause) {
        boolean isEmptiedSuite = cause != null && cause.getClass().getSimpleName().equals("NoTestsDiscoveredException")
                && Selection.removesTests();
        if (status.equals("FAILED") && !isEmptiedSuite) {
            testsUnder(node).forEach(test -> Verdict.reportFailed(test, cause));
        } else if (status.equals("ABORTED")) {
            testsUnder(node).forEach(Verdict::reportSkipped);
        }
    }

    private static List<TestName> testsUnder(Object node) {
        if (isLeaf(node) || sourceOf(node, "MethodSource") != null) {
            return Collections.singletonList(nameOf(node));
        }
        List<TestName> tests = new ArrayList<>();
        for (Object child : Reflect.list(node, "getChildren")) {
            tests.addAll(testsUnder(child));
        }
        return tests;
    }

    private static TestName nameOf(Object node) {
        return nameOf(node, classesAround(node));
    }

    /** Invocations and dynamic tests go by the outermost method above them. */
    private static TestName nameOf(Object node, List<String> classes) {
        Object method = null;
        for (Object at = node; at != null; at = parentOf(at)) {
            Object source = sourceOf(at, "MethodSource");
            method = source == null ? method : source;
        }
        if (method != null) {
            return TestName.within(classes, Reflect.text(method, "getClassName"), Reflect.text(method, "getMethodName"));
        }
        String innermost = classes.isEmpty() ? Reflect.text(node, "getDisplayName") : classes.get(classes.size() - 1);
        return TestName.within(classes, innermost, "");
    }

    private static List<String> classesAround(Object node) {
        List<String> classes = new ArrayList<>();
        for (Object at = node; at != null; at = parentOf(at)) {
            Object source = sourceOf(at, "ClassSource");
            if (source != null) {
                classes.add(0, Reflect.text(source, "getClassName"));
            }
        }
        return classes;
    }

    /** The scope of the node, or else of its nearest ancestor that has one. */
    private static Scope scopeOf(Object node) {
        Scope scope = null;
        for (Object at = node; at != null && scope == null; at = parentOf(at)) {
            scope = SCOPES.get(at);
        }
        return scope;
    }

    private static boolean isOurs(Object node) {
        Object parent = parentOf(node);
        return parent == null ? node == engine : isOurs(parent);
    }

    private static boolean isLeaf(Object node) {
        return ((Set<?>) Reflect.call(node, "getChildren")).isEmpty();
    }

    private static Object parentOf(Object node) {
        return Reflect.optional(node, "getParent");
    }

    private static Object sourceOf(Object node, String kind) {
        Object source = Reflect.optional(node, "getSource");
        return source != null && source.getClass().getName().endsWith(kind) ? source : null;
    }
}
