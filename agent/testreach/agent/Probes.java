package testreach.agent;

/** What instrumented code uses. */
public final class Probes {
    /**
     * One byte for each line, set when it starts and cleared by {@link Recorder}. The array is a constant, so the JIT
     * makes a probe one store, with no call and no check.
     */
    public static final byte[] HITS = new byte[1 << 21];

    private Probes() {}

    /** For a hit that must be reported even if the JVM is killed, or that no line stands for. */
    public static void hit(int probe) {
        if (HITS[probe] == 0) {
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
