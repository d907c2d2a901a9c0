package testreach.agent;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Steers Surefire and Failsafe from inside Maven: no JVM is forked for classes or modules that have no wanted test,
 * and each fork learns its module. Forks filter the tests themselves, so a run is still right without this.
 */
final class Surefire {
    /** The module and task of the plugin that this thread is running. */
    private static final ThreadLocal<String[]> RUNNING = new ThreadLocal<>();

    private Surefire() {}

    static void defineHooks() {
        Hooks.observe("org.apache.maven.plugin.surefire.AbstractSurefireMojo", (self, arguments) -> steer(self), "execute()");
        for (String api : new String[] {"org.apache.maven.surefire.util", "org.apache.maven.surefire.api.util"}) {
            Hooks.add(Hook.Kind.ARGUMENT, api + ".DefaultScanResult", "<init>(Ljava/util/List;",
                    (self, arguments) -> narrow((List<?>) arguments[0]));
        }
    }

    private static void steer(Object plugin) throws IOException {
        File folder = (File) Reflect.call(Reflect.call(plugin, "getProject"), "getBasedir");
        String task = Reflect.text(plugin, "getPluginName").equals("failsafe") ? "integration-test" : "test";
        String module = Settings.moduleOf(folder);
        RUNNING.set(new String[] {module, task});
        Journal.write("task", module, task);
        Journal.flush();

        String debugLine = Reflect.text(plugin, "getDebugForkedProcess");
        Reflect.call(plugin, "setDebugForkedProcess", debugLine + " \"-Dtestreach.module=" + folder + "\"");
        Reflect.call(plugin, "setFailIfNoTests", false);
        if (Reflect.text(plugin, "getForkCount").trim().equals("0")) {
            Reflect.set(plugin, "1", "forkCount");
        }
    }

    private static List<String> narrow(List<?> classes) {
        List<String> names = new ArrayList<>();
        classes.forEach(name -> names.add((String) name));
        String[] running = RUNNING.get();
        return running == null || names.isEmpty() ? names : Selection.narrow(running[0], running[1], names);
    }
}
