package testreach.agent;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A concrete class and a bare method name or feature text. The method is empty when no method stands for the test. */
final class TestName {
    private static final Map<String, Boolean> IS_OWN = new ConcurrentHashMap<>();

    final String className;
    final String method;

    TestName(String className, String method) {
        this.className = className;
        this.method = method;
    }

    /**
     * Names a test that runs inside {@code classes}, outermost first. A test that a library contributes to one of the
     * project's suites has no source here, so it counts as that suite.
     */
    static TestName within(List<String> classes, String className, String method) {
        if (!isOwn(className)) {
            for (int i = classes.size() - 1; i >= 0; i--) {
                if (isOwn(classes.get(i))) {
                    return new TestName(classes.get(i), "");
                }
            }
        }
        return new TestName(className, method);
    }

    static boolean isOwn(String className) {
        return IS_OWN.computeIfAbsent(className, name -> Settings.hasPackageOf(name.replace('.', '/')));
    }
}
