package testreach.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The table of hooks, and what hooked methods call. The table is complete before the first class is woven. */
public final class Hooks {
    private static final List<Hook> ALL = new ArrayList<>();
    private static final Map<String, List<Hook>> BY_CLASS = new HashMap<>();
    /** For each running method with a {@link Hook.Kind#SCOPE} hook, its scope or null. */
    private static final ThreadLocal<List<Scope>> SCOPES = ThreadLocal.withInitial(ArrayList::new);

    private Hooks() {}

    interface Observer {
        void observe(Object self, Object[] arguments) throws Exception;
    }

    static void define() {
        if (Settings.role == Settings.Role.MAVEN) {
            Surefire.defineHooks();
        } else if (Settings.role == Settings.Role.TESTS) {
            Platform.defineHooks();
            JUnit4.defineHooks();
            TestNg.defineHooks();
        }
        if (Settings.isRecording()) {
            FileReads.defineHooks();
            IndirectWork.defineHooks();
        }
    }

    static void add(Hook.Kind kind, String className, String signature, Hook.Handler handler) {
        add(className, new Hook(ALL.size(), kind, signature, null, handler));
    }

    static void observe(String className, Observer observer, String... signatures) {
        observeField(className, null, observer, signatures);
    }

    /** Passes a field in place of the object, which may be a mock that counts the calls on it. */
    static void observeField(String className, String field, Observer observer, String... signatures) {
        Hook.Handler handler = (self, arguments) -> {
            observer.observe(self, arguments);
            return null;
        };
        for (String signature : signatures) {
            add(className, new Hook(ALL.size(), Hook.Kind.ENTRY, signature, field, handler));
        }
    }

    private static void add(String className, Hook hook) {
        ALL.add(hook);
        BY_CLASS.computeIfAbsent(className.replace('.', '/'), name -> new ArrayList<>()).add(hook);
    }

    /** The hooks of each class, which is named with slashes. */
    public static Map<String, List<Hook>> byClass() {
        return BY_CLASS;
    }

    public static Object call(Object self, Object[] arguments, int number) {
        Hook hook = ALL.get(number);
        Object result;
        try {
            result = hook.handler.handle(self, arguments);
        } catch (Exception | LinkageError cause) {
            Journal.fault("in " + hook.signature, cause);
            result = hook.kind == Hook.Kind.ARGUMENT || hook.kind == Hook.Kind.RESULT ? arguments[0] : null;
        }
        if (hook.kind == Hook.Kind.SCOPE) {
            SCOPES.get().add((Scope) result);
        }
        return result;
    }

    public static Object replaceResult(Object result, Object self, int number) {
        return call(self, new Object[] {result}, number);
    }

    public static void closeScope() {
        List<Scope> scopes = SCOPES.get();
        Scope scope = scopes.remove(scopes.size() - 1);
        if (scope != null) {
            scope.close();
        }
    }
}
