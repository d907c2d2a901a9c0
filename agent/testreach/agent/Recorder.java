package testreach.agent;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Credits probe hits to actors. Hits of all threads go to the actors of the moment, except that a thread inside a
 * static initializer credits that initializer alone.
 */
public final class Recorder {
    private static final Object LOCK = new Object();
    private static final boolean[] NOTHING_SEEN = {};
    private static final ThreadLocal<Initializer> INITIALIZER = new ThreadLocal<>();
    private static final Map<String, Integer> ACTORS = new HashMap<>();
    private static final Set<Long> SHARES = new HashSet<>();

    private static int probeCount;
    private static boolean[] marked = new boolean[1 << 12];
    /** The marked probes, so that a drain costs no more than the lines that ran. */
    private static int[] touched = new int[marked.length];
    private static int touchedCount;
    private static volatile int runningInitializers;
    private static int outermostActor;
    private static List<Integer> actors;

    private Recorder() {}

    private static final class Initializer {
        final String className;
        final Initializer outer;
        final BitSet hits = new BitSet();

        Initializer(String className, Initializer outer) {
            this.className = className;
            this.outer = outer;
        }
    }

    static void start() {
        outermostActor = Settings.role == Settings.Role.CHILD ? actor("work", Settings.name, "") : actor("ambient", "", "");
        switchTo(new ArrayList<>());
        // Loaded now, because the first initializer may run with no stack to spare.
        new Initializer("", null).hits.clear();
    }

    public static int newProbe() {
        synchronized (LOCK) {
            if (probeCount == marked.length) {
                marked = Arrays.copyOf(marked, probeCount * 2);
                touched = Arrays.copyOf(touched, probeCount * 2);
            }
            publishMarks();
            return probeCount++;
        }
    }

    static void hit(int probe) {
        if (runningInitializers > 0) {
            Initializer initializer = INITIALIZER.get();
            if (initializer != null) {
                initializer.hits.set(probe);
                return;
            }
        }
        synchronized (LOCK) {
            if (!marked[probe]) {
                touched[touchedCount++] = probe;
                marked[probe] = true;
                // Tests often end their child processes by force, with no shutdown hooks.
                if (Settings.role == Settings.Role.CHILD) {
                    writeHits(new int[] {probe}, 1, actors);
                    Journal.flush();
                }
            }
        }
    }

    static void enterInitializer(String className) {
        INITIALIZER.set(new Initializer(className, INITIALIZER.get()));
        synchronized (LOCK) {
            runningInitializers++;
            publishMarks();
        }
    }

    static void exitInitializer() {
        Initializer initializer = INITIALIZER.get();
        INITIALIZER.set(initializer.outer);
        int[] hits = new int[initializer.hits.cardinality()];
        for (int i = 0, probe = -1; i < hits.length; i++) {
            probe = initializer.hits.nextSetBit(probe + 1);
            hits[i] = probe;
        }
        synchronized (LOCK) {
            runningInitializers--;
            publishMarks();
            if (hits.length > 0) {
                writeHits(hits, hits.length, Arrays.asList(actor("initializer", initializer.className, "")));
            }
        }
    }

    /** An initializer must see every hit, including those of lines that the running test has already marked. */
    private static void publishMarks() {
        Probes.seen = runningInitializers > 0 ? NOTHING_SEEN : marked;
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
        synchronized (LOCK) {
            if (heir != source && SHARES.add((long) heir << 32 | source)) {
                Journal.write(new int[] {heir, source}, 2, "shares");
            }
        }
    }

    /** Shares {@code source} with whoever this thread is working for. */
    static void shareWithCurrent(int source) {
        Initializer initializer = INITIALIZER.get();
        synchronized (LOCK) {
            if (initializer != null) {
                share(actor("initializer", initializer.className, ""), source);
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
            if (touchedCount > 0) {
                writeHits(touched, touchedCount, actors);
            }
            while (touchedCount > 0) {
                marked[touched[--touchedCount]] = false;
            }
        }
    }

    private static void writeHits(int[] probes, int count, List<Integer> credited) {
        StringBuilder numbers = new StringBuilder();
        for (int actor : credited) {
            numbers.append(actor).append(' ');
        }
        Journal.write(probes, count, "hits", numbers.toString());
    }
}
