package testreach.agent;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Decides which tests run. It only ever removes tests, so the build's own filters hold. */
final class Selection {
    /** Stands for the module of a test that any module may run. */
    private static final String ANY_MODULE = "";
    /** Among a class's methods, stands for all of them. */
    private static final String WHOLE_CLASS = "";

    /** Module, then class in the preferred order, then methods. */
    private static final Map<String, Map<String, Set<String>>> WANTED = new HashMap<>();
    private static final Set<String> OFFERED = ConcurrentHashMap.newKeySet();
    private static boolean everything;
    private static boolean mayNarrow;

    private Selection() {}

    static void apply(String[] row) {
        if (row[0].equals("everything")) {
            everything = true;
        } else if (row[0].equals("narrow")) {
            mayNarrow = true;
        } else if (row[0].equals("test")) {
            WANTED.computeIfAbsent(row[1], module -> new LinkedHashMap<>())
                    .computeIfAbsent(row[2], className -> new HashSet<>())
                    .add(row[3]);
        }
    }

    /** Whether a test that the framework has found inside {@code classes} should run. */
    static boolean accepts(TestName test, List<String> classes, Collection<String> tags) {
        if (!Settings.TASKS.contains(Settings.name)) {
            return false;
        }
        noteOffer(test);
        return isWanted(test, classes) && (Settings.TAGS.isEmpty() || !Collections.disjoint(Settings.TAGS, tags));
    }

    /** Tells testreach that the test exists: if it does not run, a filter has excluded it. */
    static void noteOffer(TestName test) {
        if (wantsPartOf(test.className) && OFFERED.add(test.className + '#' + test.method)) {
            Journal.write("offered", test.className, test.method);
        }
    }

    /** Whether every test runs and none was asked for by name, so that looking at each would only cost time. */
    static boolean acceptsUnseen() {
        return !removesTests() && WANTED.isEmpty() && Settings.TASKS.contains(Settings.name);
    }

    static boolean removesTests() {
        return !everything || !Settings.TAGS.isEmpty();
    }

    /** Tells testreach that a wanted class is running other classes, under whose names its results will come. */
    static void noteMember(String suite, String member) {
        if (wantsPartOf(suite) && !topLevel(suite).equals(topLevel(member))) {
            Journal.write("member", suite, member);
        }
    }

    static boolean wants(String className, String method) {
        return methodsOf(className).contains(method);
    }

    static boolean wantsPartOf(String className) {
        return !methodsOf(className).isEmpty();
    }

    private static boolean isWanted(TestName test, List<String> classes) {
        Set<String> methods = methodsOf(test.className);
        // A test that no method stands for may be any of the wanted ones.
        if (everything || methods.contains(test.method) || (test.method.isEmpty() && !methods.isEmpty())) {
            return true;
        }
        for (String enclosing : classes) {
            if (methodsOf(enclosing).contains(WHOLE_CLASS)) {
                return true;
            }
        }
        return methods.contains(WHOLE_CLASS) || methodsOf(topLevel(test.className)).contains(WHOLE_CLASS);
    }

    private static Set<String> methodsOf(String className) {
        Set<String> methods = classesOf(Settings.module).get(className);
        return methods != null ? methods : classesOf(ANY_MODULE).getOrDefault(className, Collections.emptySet());
    }

    private static Map<String, Set<String>> classesOf(String module) {
        return WANTED.getOrDefault(module, Collections.emptyMap());
    }

    /**
     * Orders the classes that the build would run, wanted ones first. The others are left out, unless a wanted class
     * is not among them: then one of them may be a suite that runs it.
     */
    static List<String> narrow(String module, String task, List<String> candidates) {
        if (!Settings.TASKS.contains(task)) {
            return new ArrayList<>();
        }
        if (everything || !mayNarrow) {
            return candidates;
        }
        Map<String, List<String>> byTopLevel = new HashMap<>();
        for (String candidate : candidates) {
            byTopLevel.computeIfAbsent(topLevel(candidate), name -> new ArrayList<>()).add(candidate);
        }
        Set<String> kept = new LinkedHashSet<>();
        boolean allFound = true;
        for (String wanted : classesOf(module).keySet()) {
            allFound &= byTopLevel.containsKey(topLevel(wanted));
            kept.addAll(byTopLevel.getOrDefault(topLevel(wanted), Collections.emptyList()));
        }
        if (!allFound) {
            kept.addAll(candidates);
        } else if (kept.size() < candidates.size()) {
            Journal.write("narrowed", module);
        }
        return new ArrayList<>(kept);
    }

    private static String topLevel(String className) {
        int nested = className.indexOf('$', className.lastIndexOf('.') + 2);
        return nested < 0 ? className : className.substring(0, nested);
    }
}
