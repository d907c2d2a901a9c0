package testreach.agent;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Gathers the outcome of a test over its invocations, and reports it. */
final class Verdict {
    private static final int LONGEST_MESSAGE = 4000;

    final TestName test;
    private final long start = System.nanoTime();
    private boolean passed;
    private boolean skipped;
    private Throwable failure;

    Verdict(TestName test) {
        this.test = test;
        Journal.write("start", test.className, test.method);
        Journal.flush();
    }

    /** For a test that never started. */
    static void reportSkipped(TestName test) {
        Verdict verdict = new Verdict(test);
        verdict.skip();
        verdict.report();
    }

    /** For a test that fails with its class, before it started or after it ended. */
    static void reportFailed(TestName test, Throwable cause) {
        Verdict verdict = new Verdict(test);
        verdict.fail(cause);
        verdict.report();
    }

    synchronized void pass() {
        passed = true;
    }

    synchronized void skip() {
        skipped = true;
    }

    synchronized void fail(Throwable cause) {
        if (failure == null) {
            failure = cause == null ? new AssertionError("failed") : cause;
        }
    }

    synchronized void report() {
        String micros = Long.toString((System.nanoTime() - start) / 1000);
        if (failure != null) {
            Journal.write("result", test.className, test.method, "failed", micros, describe(failure), ownFrame(failure));
        } else {
            Journal.write("result", test.className, test.method, skipped && !passed ? "skipped" : "passed", micros, "", "");
        }
        Journal.flush();
    }

    private static String describe(Throwable failure) {
        String text = textOf(failure);
        Throwable root = failure;
        for (Set<Throwable> seen = identitySet(); root.getCause() != null && seen.add(root); ) {
            root = root.getCause();
        }
        String cause = textOf(root);
        return text.contains(cause) ? text : text + "\nCaused by: " + cause;
    }

    private static String textOf(Throwable failure) {
        String text;
        try {
            text = failure.toString();
        } catch (RuntimeException brokenMessage) {
            text = failure.getClass().getName();
        }
        return text.length() > LONGEST_MESSAGE ? text.substring(0, LONGEST_MESSAGE) + "..." : text;
    }

    /** The innermost frame in the project's sources, as a stack trace prints it; empty if there is none. */
    private static String ownFrame(Throwable failure) {
        Set<Throwable> seen = identitySet();
        for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
            for (StackTraceElement frame : cause.getStackTrace()) {
                String source = Settings.packageOf(frame.getClassName().replace('.', '/')) + frame.getFileName();
                if (frame.getLineNumber() > 0 && Settings.hasSource(source)) {
                    return frame.getClassName() + "." + frame.getMethodName()
                            + "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
                }
            }
        }
        return "";
    }

    private static Set<Throwable> identitySet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }
}
