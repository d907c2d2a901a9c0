package testreach.agent;

import java.util.ArrayList;
import java.util.List;

/** A stretch of the run that belongs to a test class, a test, or work done on their behalf. Scopes nest. */
final class Scope {
    private static final List<Scope> OPEN = new ArrayList<>();
    private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();
    /** The constructions of test instances whose test or class has not started yet. */
    private static final ThreadLocal<List<Integer>> UNCLAIMED = ThreadLocal.withInitial(ArrayList::new);
    /** Once tests have overlapped, a class may be at work while one of its tests is open. */
    private static boolean parallel;
    private static boolean isFirst = true;

    final Scope parent;
    /** Null unless this is a class's scope. */
    final String className;
    /** Null unless this is a test's scope. */
    final Verdict verdict;

    private final int actor;
    private final Thread thread = Thread.currentThread();
    private final Scope outerOnThread = INNERMOST.get();
    private int openChildren;
    /** Null unless this is a class's or a test's scope. */
    private TestName name;

    private Scope(Scope parent, String className, Verdict verdict, int actor) {
        this.parent = parent;
        this.className = className;
        this.verdict = verdict;
        this.actor = actor;
    }

    /** The innermost scope that this thread has opened, or null. */
    static Scope current() {
        return INNERMOST.get();
    }

    static boolean isAnyOpen() {
        synchronized (OPEN) {
            return !OPEN.isEmpty();
        }
    }

    static boolean isInsideTest() {
        for (Scope scope = current(); scope != null; scope = scope.outerOnThread) {
            if (scope.verdict != null) {
                return true;
            }
        }
        return false;
    }

    /** The classes around a scope, from the outermost suite inwards. */
    static List<String> classesAround(Scope innermost) {
        List<String> classes = new ArrayList<>();
        for (Scope scope = innermost; scope != null; scope = scope.parent) {
            if (scope.className != null) {
                classes.add(0, scope.className);
            }
        }
        return classes;
    }

    static Scope openClass(String className, Scope parent) {
        Scope scope = new Scope(parent, className, null, actor("fixture", owner(className, parent), ""));
        if (parent != null && parent.className != null && Settings.isRecording()) {
            Recorder.share(scope.actor, parent.actor);
        }
        scope.name = new TestName(className, "");
        classesAround(parent).forEach(outer -> Selection.noteMember(outer, className));
        return scope.claimConstructions().open();
    }

    /** A library's class in one of the project's suites works for that suite, as its tests do. */
    private static String owner(String className, Scope parent) {
        return TestName.within(classesAround(parent), className, "").className;
    }

    static Scope openTest(TestName test, Scope parent) {
        Scope scope = new Scope(parent, null, new Verdict(test), actor("test", test.className, test.method));
        scope.name = test;
        return scope.claimConstructions().open();
    }

    /** For what follows a test that the framework has already reported as finished. */
    static Scope openCleanup(TestName test, Scope parent) {
        return new Scope(parent, null, null, actor("test", test.className, test.method)).open();
    }

    /** For a fixture that serves more than one class. */
    static Scope openAmbient(Scope parent) {
        return new Scope(parent, null, null, actor("ambient", "", "")).open();
    }

    /** Frameworks prepare a test before they name it, so this counts for whatever starts next on this thread. */
    static Scope openConstruction() {
        int work = Recorder.newWork();
        UNCLAIMED.get().add(work);
        if (isInsideTest()) {
            // It may be for that test's next set of parameters.
            Recorder.shareWithCurrent(work);
        }
        return new Scope(current(), null, null, work).open();
    }

    /** For work whose result is cached: all who ask for it inherit the hits of the one time that it was done. */
    static Scope openCached(int work) {
        Scope asking = current();
        if (asking != null && asking.className != null && !Recorder.isInInitializer()) {
            // Unlike the rest of what a class does outside its tests, this is known to serve no class that did not ask.
            Recorder.share(actor("context", owner(asking.className, asking.parent), ""), work);
        } else {
            Recorder.shareWithCurrent(work);
        }
        return new Scope(current(), null, null, work).open();
    }

    /** Drops what was prepared for a test that will not start. */
    static void discardConstructions() {
        UNCLAIMED.get().clear();
    }

    private static int actor(String kind, String className, String method) {
        return Settings.isRecording() ? Recorder.actor(kind, className, method) : -1;
    }

    private Scope claimConstructions() {
        for (int work : UNCLAIMED.get()) {
            Recorder.share(actor, work);
        }
        discardConstructions();
        return this;
    }

    private Scope open() {
        Service.tell("open", name);
        INNERMOST.set(this);
        synchronized (OPEN) {
            if (isFirst && Settings.isRecording()) {
                FileReads.noteClassPath();
            }
            isFirst = false;
            if (parent != null) {
                parent.openChildren++;
            }
            for (Scope other : OPEN) {
                parallel |= other.thread != thread && other.openChildren == 0;
            }
            OPEN.add(this);
            creditOpenScopes();
        }
        return this;
    }

    void close() {
        if (INNERMOST.get() == this) {
            INNERMOST.set(outerOnThread);
        }
        synchronized (OPEN) {
            if (!OPEN.remove(this)) {
                return;
            }
            if (parent != null) {
                parent.openChildren--;
            }
            creditOpenScopes();
        }
        Service.tell("close", name);
        if (verdict != null) {
            verdict.report();
        }
    }

    private static void creditOpenScopes() {
        if (Settings.isRecording()) {
            List<Integer> actors = new ArrayList<>();
            for (Scope scope : OPEN) {
                if (parallel || scope.openChildren == 0) {
                    actors.add(scope.actor);
                }
            }
            Recorder.switchTo(actors);
        }
    }
}
