package testreach.agent;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * Finds the probes that were hit, which is done several times for each test. In a short run the JIT never gets to
 * optimize it, so it makes few calls and takes few branches.
 */
final class HitScanner {
    private static final int WORDS_AT_ONCE = 4;

    /** The result of the latest {@link #take}. */
    int[] found = new int[1 << 12];

    private final LongBuffer hits = ByteBuffer.wrap(Probes.HITS).order(ByteOrder.nativeOrder()).asLongBuffer();
    private long[] words = new long[0];
    private int count;

    /** Clears the hits among the first probes, and gives their count. */
    int take(int probeCount) {
        int length = (probeCount + WORDS_AT_ONCE * Long.BYTES - 1) / (WORDS_AT_ONCE * Long.BYTES) * WORDS_AT_ONCE;
        if (words.length < length) {
            words = new long[2 * length];
        }
        long[] copy = words;
        // LongBuffer has its own rewind only since Java 9.
        Buffer cursor = hits;
        cursor.rewind();
        hits.get(copy, 0, length);
        count = 0;
        for (int first = 0; first < length; first += WORDS_AT_ONCE) {
            if ((copy[first] | copy[first + 1] | copy[first + 2] | copy[first + 3]) != 0) {
                takeWords(first);
            }
        }
        return count;
    }

    private void takeWords(int first) {
        if (count + WORDS_AT_ONCE * Long.BYTES > found.length) {
            found = Arrays.copyOf(found, 2 * found.length);
        }
        for (int word = first; word < first + WORDS_AT_ONCE; word++) {
            for (int probe = word * Long.BYTES; words[word] != 0 && probe < (word + 1) * Long.BYTES; probe++) {
                if (Probes.HITS[probe] != 0) {
                    Probes.HITS[probe] = 0;
                    found[count++] = probe;
                }
            }
        }
    }
}
