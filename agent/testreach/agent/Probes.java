package testreach.agent;

/** What instrumented code calls. */
public final class Probes {
    /** The probes that need no further attention. {@link Recorder} owns it. */
    static boolean[] seen = new boolean[0];

    private Probes() {}

    /** Runs at the start of every line, so it must stay small enough for the JIT to inline. */
    public static void hit(int probe) {
        boolean[] known = seen;
        if (probe >= known.length || !known[probe]) {
            Recorder.hit(probe);
        }
    }

    public static void enterInitializer(String className) {
        Recorder.enterInitializer(className);
    }

    public static void exitInitializer() {
        Recorder.exitInitializer();
    }
}
