package testreach.agent;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Credits work that is done for a test at another time, or in another process, than the test itself. */
final class IndirectWork {
    /** Where frameworks create a test's instance before they announce the test. */
    private static final String[][] CONSTRUCTIONS = {
        {"org.junit.jupiter.engine.execution.ConstructorInvocation", "proceed("},
        {"org.junit.runners.BlockJUnit4ClassRunner", "createTest()"},
        {"org.spockframework.runtime.PlatformSpecRunner", "runInitializer("},
        {"org.spockframework.runtime.PlatformSpecRunner", "runSharedSpec("},
    };

    /** By Spring's own cache key. */
    private static final Map<Object, Integer> SPRING_CONTEXTS = new ConcurrentHashMap<>();

    private IndirectWork() {}

    static void defineHooks() {
        for (String[] place : CONSTRUCTIONS) {
            Hooks.add(Hook.Kind.SCOPE, place[0], place[1],
                    (self, arguments) -> Scope.isInsideTest() ? null : Scope.openConstruction());
        }
        Hooks.add(Hook.Kind.SCOPE, "org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate",
                "loadContext(", (self, arguments) ->
                        Scope.openCached(SPRING_CONTEXTS.computeIfAbsent(arguments[0], key -> Recorder.newWork())));
        Hooks.add(Hook.Kind.ARGUMENT, "java.lang.ProcessImpl", "start([Ljava/lang/String;",
                (self, arguments) -> withAgent((String[]) arguments[0]));
    }

    /** Follows a test into a JVM that it starts. */
    private static String[] withAgent(String[] command) {
        File program = new File(command[0]);
        boolean isJava = program.getName().equals("java") || program.getName().equals("java.exe");
        if (!isJava) {
            return command;
        }
        int work = Recorder.newWork();
        Recorder.shareWithCurrent(work);
        List<String> longer = new ArrayList<>(Arrays.asList(command));
        longer.add(1, "-javaagent:" + new File(Settings.home, "agent.jar")
                + "=child," + Recorder.workName(work) + "," + Settings.runFolder);
        longer.add(1, "-Dtestreach.module=" + Settings.root + Settings.module);
        return longer.toArray(new String[0]);
    }
}
