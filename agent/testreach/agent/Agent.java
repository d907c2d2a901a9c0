package testreach.agent;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * The entry point. This package is on the boot class path, so that the JDK's classes and every class loader can call
 * it. It therefore links against nothing but the JDK, and reaches the test frameworks by reflection.
 */
public final class Agent {
    private Agent() {}

    /** {@code options} is {@code ROLE,NAME,RUN_FOLDER}; see {@link Settings}. */
    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        Settings.load(options);
        Journal.open();
        Hooks.define();
        if (Settings.isRecording()) {
            Recorder.start();
        }
        // A loader of its own hides our ASM from the tested code, and the tested code's ASM from us.
        URL[] weaverPath = {inHome("classes"), inHome("asm.jar")};
        Class<?> weaver = new URLClassLoader(weaverPath, null).loadClass("testreach.weaver.Weaver");
        Runnable listUnloadedClasses =
                (Runnable) weaver.getMethod("install", Instrumentation.class).invoke(null, instrumentation);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> finish(listUnloadedClasses), "testreach"));
    }

    private static void finish(Runnable listUnloadedClasses) {
        if (Settings.isRecording()) {
            Recorder.drain();
            if (Settings.role == Settings.Role.TESTS) {
                listUnloadedClasses.run();
            }
        }
        if (!Platform.isRunning() && !Scope.isAnyOpen()) {
            Journal.write("end");
        }
        Journal.flush();
    }

    private static URL inHome(String name) throws Exception {
        return new File(Settings.home, name).toURI().toURL();
    }
}
