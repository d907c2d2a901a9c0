package testreach.agent;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/** Filters and follows JUnit 4, and the JUnit 3 tests that it runs, when the JUnit Platform is not in charge. */
final class JUnit4 {
    private static final String NOTIFIER = "org.junit.runner.notification.RunNotifier";
    private static final String SUITE_METHOD = "org.junit.internal.runners.SuiteMethod";
    private static final String CATEGORY = "org.junit.experimental.categories.Category";

    /** By description. */
    private static final Map<Object, Scope> TESTS = new ConcurrentHashMap<>();
    /** By class name: parallel runners start a test on another thread than its class. */
    private static final Map<String, Scope> CLASSES = new ConcurrentHashMap<>();
    /** The class whose {@code suite()} method made each suite, which may give itself any name. */
    private static final Map<Object, String> SUITE_BUILDERS = Collections.synchronizedMap(new WeakHashMap<>());
    private static final Map<Class<?>, Set<String>> METHOD_NAMES = new ConcurrentHashMap<>();

    private JUnit4() {}

    static void defineHooks() {
        Hooks.observe(NOTIFIER, (self, arguments) -> started(arguments[0]), "fireTestStarted(");
        Hooks.observe(NOTIFIER, (self, arguments) -> finished(arguments[0]), "fireTestFinished(");
        Hooks.observe(NOTIFIER, (self, arguments) -> skipped(arguments[0]), "fireTestIgnored(");
        Hooks.observe(NOTIFIER, (self, arguments) -> failed(arguments[0]), "fireTestFailure(");
        Hooks.observe(NOTIFIER, (self, arguments) -> skipped(Reflect.call(arguments[0], "getDescription")),
                "fireTestAssumptionFailed(");
        Hooks.add(Hook.Kind.SCOPE, "org.junit.runners.ParentRunner", "run(Lorg/junit/runner/notification/",
                (self, arguments) -> isInCharge() ? filter(self, openClass(self)) : null);
        Hooks.add(Hook.Kind.SCOPE, "org.junit.internal.runners.JUnit38ClassRunner", "run(Lorg/junit/runner/notification/",
                (self, arguments) -> isInCharge() ? openJUnit3Class(self) : null);
        Hooks.add(Hook.Kind.ARGUMENT, "junit.framework.TestSuite", "runTest(", (self, arguments) -> filterJUnit3(arguments[0]));
        // Building a runner calls @Parameters and suite() methods, and constructs JUnit 3 tests.
        Hook.Handler building = (self, arguments) ->
                Scope.isInsideTest() ? null : Scope.openClass(((Class<?>) arguments[0]).getName(), null);
        Hooks.add(Hook.Kind.SCOPE, "org.junit.runners.model.RunnerBuilder", "safeRunnerForClass(", building);
        Hooks.add(Hook.Kind.SCOPE, SUITE_METHOD, "testFromSuiteMethod(", building);
        Hooks.add(Hook.Kind.RESULT, SUITE_METHOD, "testFromSuiteMethod(", (self, result) -> noteBuilder(result[0]));
    }

    private static Object noteBuilder(Object suite) {
        if (!Scope.isInsideTest()) {
            SUITE_BUILDERS.put(suite, Scope.current().className);
        }
        return suite;
    }

    private static boolean isInCharge() {
        return !Platform.isRunning() && !Scope.isInsideTest();
    }

    private static Scope openJUnit3Class(Object runner) {
        return Scope.openClass(classNameOf(runner), Scope.current());
    }

    private static String classNameOf(Object runner) {
        String builder = Reflect.isA(runner, SUITE_METHOD) ? SUITE_BUILDERS.get(Reflect.call(runner, "getTest")) : null;
        return builder != null ? builder : Reflect.text(Reflect.call(runner, "getDescription"), "getClassName");
    }

    private static Scope openClass(Object runner) {
        String className = Reflect.text(runner, "getName");
        Class<?> type = (Class<?>) Reflect.call(Reflect.call(runner, "getTestClass"), "getJavaClass");
        // The runner of one set of parameters is named after them, and stays in its class's scope.
        if ((type == null || !type.getName().equals(className)) && Scope.current() != null) {
            return null;
        }
        Scope scope = Scope.openClass(className, Scope.current());
        CLASSES.put(className, scope);
        return scope;
    }

    /** Runs after the build has applied its own filters to the runner. */
    private static Scope filter(Object runner, Scope scope) {
        if (Selection.acceptsUnseen()) {
            return scope;
        }
        for (Object child : Reflect.list(runner, "getChildren")) {
            leavesOf(Reflect.call(runner, "describeChild", child)).forEach(leaf -> Selection.noteOffer(nameOf(leaf)));
        }
        List<Object> kept = new ArrayList<>();
        for (Object child : Reflect.list(runner, "getFilteredChildren")) {
            if (leavesOf(Reflect.call(runner, "describeChild", child)).stream().anyMatch(JUnit4::accepts)
                    || mayHoldWantedSuite(child)) {
                kept.add(child);
            }
        }
        Reflect.set(runner, kept, "filteredChildren", "fFilteredChildren");
        return scope;
    }

    private static boolean mayHoldWantedSuite(Object child) {
        return Reflect.isA(child, "org.junit.runner.Runner") && Selection.wantsPartOf(classNameOf(child));
    }

    /** An empty suite takes the place of a test that is not wanted. */
    private static Object filterJUnit3(Object test) throws ReflectiveOperationException {
        if (Selection.acceptsUnseen() || !isInCharge() || !Reflect.isA(test, "junit.framework.TestCase")) {
            return test;
        }
        TestName name = nameOf(test.getClass(), test.getClass().getName(), Reflect.text(test, "getName"));
        if (Selection.accepts(name, Scope.classesAround(Scope.current()), new ArrayList<>())) {
            return test;
        }
        return Reflect.load(test, "junit.framework.TestSuite").getConstructor().newInstance();
    }

    private static boolean accepts(Object description) {
        List<String> tags = new ArrayList<>();
        addCategories(Reflect.list(description, "getAnnotations").toArray(new Annotation[0]), tags);
        Class<?> type = (Class<?>) Reflect.call(description, "getTestClass");
        if (type != null) {
            addCategories(type.getAnnotations(), tags);
        }
        return Selection.accepts(nameOf(description), Scope.classesAround(Scope.current()), tags);
    }

    private static void addCategories(Annotation[] annotations, List<String> tags) {
        Annotation category = Reflect.annotation(annotations, CATEGORY);
        if (category != null) {
            for (Object type : Reflect.list(category, "value")) {
                tags.add(((Class<?>) type).getName());
                tags.add(((Class<?>) type).getSimpleName());
            }
        }
    }

    private static void started(Object description) {
        if (isInCharge()) {
            TestName test = nameOf(description);
            Scope parent = Scope.current() != null ? Scope.current() : CLASSES.get(test.className);
            // A JUnit 3 suite opens no scope for the classes in it.
            Scope.classesAround(parent).forEach(outer -> Selection.noteMember(outer, test.className));
            TESTS.put(description, Scope.openTest(test, parent));
        }
    }

    private static void finished(Object description) {
        Scope scope = TESTS.remove(description);
        if (scope != null) {
            scope.close();
        }
    }

    private static void skipped(Object description) {
        Scope scope = TESTS.get(description);
        if (scope != null) {
            scope.verdict.skip();
        } else if (isInCharge()) {
            testsUnder(description).forEach(Verdict::reportSkipped);
        }
    }

    private static void failed(Object failure) {
        Object description = Reflect.call(failure, "getDescription");
        Throwable cause = (Throwable) Reflect.call(failure, "getException");
        Scope scope = TESTS.get(description);
        if (scope != null) {
            scope.verdict.fail(cause);
        } else if (isInCharge()) {
            testsUnder(description).forEach(test -> Verdict.reportFailed(test, cause));
        }
    }

    private static List<TestName> testsUnder(Object description) {
        List<TestName> tests = new ArrayList<>();
        leavesOf(description).forEach(leaf -> tests.add(nameOf(leaf)));
        return tests;
    }

    private static List<Object> leavesOf(Object description) {
        List<Object> leaves = new ArrayList<>();
        for (Object child : Reflect.list(description, "getChildren")) {
            leaves.addAll(leavesOf(child));
        }
        if (leaves.isEmpty()) {
            leaves.add(description);
        }
        return leaves;
    }

    private static TestName nameOf(Object description) {
        // This is `method(class)`. JUnit's own getter takes it apart with a slow regular expression.
        String display = Reflect.text(description, "getDisplayName");
        return nameOf((Class<?>) Reflect.call(description, "getTestClass"), Reflect.text(description, "getClassName"),
                display.substring(0, Math.max(display.lastIndexOf('('), 0)));
    }

    private static TestName nameOf(Class<?> type, String className, String decorated) {
        TestName owner = TestName.within(Scope.classesAround(Scope.current()), className, "");
        boolean hasMethod = type != null && owner.className.equals(className);
        return hasMethod ? new TestName(className, undecorated(type, decorated)) : owner;
    }

    /** Runners decorate a method's name as they please: {@code sum[0]}, {@code sum(1, 2) [0]}. */
    private static String undecorated(Class<?> type, String decorated) {
        Set<String> declared = METHOD_NAMES.computeIfAbsent(type, JUnit4::methodNames);
        for (int end = decorated == null ? 0 : decorated.length(); end > 0; end--) {
            boolean atBoundary = end == decorated.length() || !Character.isJavaIdentifierPart(decorated.charAt(end));
            if (atBoundary && declared.contains(decorated.substring(0, end))) {
                return decorated.substring(0, end);
            }
        }
        return "";
    }

    private static Set<String> methodNames(Class<?> type) {
        Set<String> names = new HashSet<>();
        for (Method method : type.getMethods()) {
            Annotation feature =
                    Reflect.annotation(method.getAnnotations(), "org.spockframework.runtime.model.FeatureMetadata");
            names.add(feature == null ? method.getName() : Reflect.text(feature, "name"));
        }
        return names;
    }
}
