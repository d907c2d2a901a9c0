package testreach.agent;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Credits probe hits to actors. Hits of all threads go to the actors of the moment, or while a static initializer runs,
 * to that. The actors then depend on the initializer, which also covers what their other threads ran meanwhile.
 */
public final class Recorder {
    private static final Object LOCK = new Object();
    private static final ThreadLocal<Initializer> INITIALIZER = new ThreadLocal<>();
    private static final Map<String, Integer> ACTORS = new HashMap<>();
    private static final Set<Long> SHARES = new HashSet<>();
    private static final Set<Long> NEEDS = new HashSet<>();
    /** The innermost one of each thread. */
    private static final List<Initializer> RUNNING = new ArrayList<>();
    private static final HitScanner SCANNER = new HitScanner();

    private static int probeCount;
    private static int outermostActor;
    private static List<Integer> actors;

    private Recorder() {}

    private static final class Initializer {
        final String className;
        final Initializer outer;

        Initializer(String className, Initializer outer) {
            this.className = className;
            this.outer = outer;
        }

        int actor() {
            return Recorder.actor("initializer", className, "");
        }
    }

    static void start() {
        outermostActor = Settings.role == Settings.Role.CHILD ? actor("work", Settings.name, "") : actor("ambient", "", "");
        actors = Arrays.asList(outermostActor);
        // Loaded now, because the first initializer may run with no stack to spare.
        RUNNING.remove(new Initializer("", null));
    }

    public static int newProbe() {
        synchronized (LOCK) {
            if (probeCount == Probes.HITS.length) {
                throw new IllegalStateException("one JVM loads more than " + probeCount + " lines; record fewer modules at once");
            }
            return probeCount++;
        }
    }

    static void hit(int probe) {
        synchronized (LOCK) {
            Probes.HITS[probe] = 1;
            if (Settings.mayBeKilled()) {
                writeHits(new int[] {probe}, 1);
                Journal.flush();
            }
        }
    }

    static void enterInitializer(String className) {
        replaceInitializer(new Initializer(className, INITIALIZER.get()));
    }

    static void exitInitializer() {
        replaceInitializer(INITIALIZER.get().outer);
    }

    static boolean isInInitializer() {
        return INITIALIZER.get() != null;
    }

    private static void replaceInitializer(Initializer next) {
        synchronized (LOCK) {
            drain();
            RUNNING.remove(INITIALIZER.get());
            if (next != null) {
                RUNNING.add(next);
            }
            INITIALIZER.set(next);
        }
    }

    /** The number of an actor, which is announced in the journal on first use. */
    static int actor(String kind, String className, String method) {
        synchronized (LOCK) {
            String key = kind + '\t' + className + '\t' + method;
            Integer number = ACTORS.get(key);
            if (number == null) {
                number = ACTORS.size();
                ACTORS.put(key, number);
                Journal.write("actor", kind, className, method);
            }
            return number;
        }
    }

    /** A new actor that is never reported itself: its hits count for those who {@link #share} it. */
    static int newWork() {
        synchronized (LOCK) {
            return actor("work", workName(ACTORS.size()), "");
        }
    }

    static String workName(int work) {
        return Journal.name() + "-" + work;
    }

    /** Makes every hit of {@code source}, past or future, count for {@code heir} too. */
    static void share(int heir, int source) {
        if (heir != source) {
            relate(SHARES, "shares", heir, source);
        }
    }

    private static void relate(Set<Long> known, String relation, int first, int second) {
        synchronized (LOCK) {
            if (known.add((long) first << 32 | second)) {
                Journal.write(new int[] {first, second}, 2, relation);
            }
        }
    }

    /** Shares {@code source} with whoever this thread is working for. */
    static void shareWithCurrent(int source) {
        Initializer initializer = INITIALIZER.get();
        synchronized (LOCK) {
            if (initializer != null) {
                share(initializer.actor(), source);
                return;
            }
            for (int actor : actors) {
                share(actor, source);
            }
        }
    }

    /** Credits the hits so far, and gives those to come to {@code next}. */
    static void switchTo(List<Integer> next) {
        synchronized (LOCK) {
            drain();
            actors = next.isEmpty() ? Arrays.asList(outermostActor) : next;
        }
    }

    static void drain() {
        synchronized (LOCK) {
            int count = SCANNER.take(probeCount);
            if (count > 0) {
                writeHits(SCANNER.found, count);
            }
        }
    }

    private static void writeHits(int[] probes, int count) {
        StringBuilder credited = new StringBuilder();
        for (Initializer initializer : RUNNING) {
            credited.append(initializer.actor()).append(' ');
        }
        for (int actor : actors) {
            if (RUNNING.isEmpty()) {
                credited.append(actor).append(' ');
            }
            for (Initializer initializer : RUNNING) {
                relate(NEEDS, "needs", actor, initializer.actor());
            }
        }
        Journal.write(probes, count, "hits", credited.toString());
    }
}
