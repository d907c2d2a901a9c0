package testreach.agent;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** This JVM's report, which testreach reads as it grows. {@code src/jvm/journal.rs} describes the rows. */
public final class Journal {
    private static OutputStream out;
    private static String name;

    private Journal() {}

    static void open() throws IOException {
        File file;
        do {
            // Not createTempFile, which would set up the security providers before the tests can configure them.
            name = Long.toHexString(System.nanoTime());
            file = new File(Settings.runFolder, name + ".journal");
        } while (!file.createNewFile());
        out = new BufferedOutputStream(new FileOutputStream(file), 1 << 16);
        String platform = "JDK " + System.getProperty("java.specification.version") + ", "
                + System.getProperty("os.name") + " " + System.getProperty("os.arch");
        write("jvm", Settings.role.name().toLowerCase(Locale.ROOT), Settings.module, Settings.name, platform);
        flush();
    }

    /** Differs from the name of every other journal of the run. */
    static String name() {
        return name;
    }

    public static void write(String... fields) {
        append(row(fields).append('\n').toString().getBytes(StandardCharsets.UTF_8));
    }

    /** Writes a row whose last field is the first {@code count} of {@code numbers}, none of them negative. */
    public static void write(int[] numbers, int count, String... fields) {
        byte[] head = row(fields).append('\t').toString().getBytes(StandardCharsets.UTF_8);
        // Filled from the end, digit by digit: these rows hold millions of numbers in all.
        byte[] bytes = new byte[head.length + count * 11 + 1];
        int start = bytes.length;
        bytes[--start] = '\n';
        for (int i = 0; i < count; i++) {
            bytes[--start] = ' ';
            int rest = numbers[count - 1 - i];
            do {
                bytes[--start] = (byte) ('0' + rest % 10);
                rest /= 10;
            } while (rest > 0);
        }
        start -= head.length;
        System.arraycopy(head, 0, bytes, start, head.length);
        append(bytes, start);
    }

    /** Reports that the agent itself failed, so that the run is not trusted. */
    public static void fault(String doing, Throwable cause) {
        write("fault", doing + ": " + cause);
        flush();
    }

    static void flush() {
        try {
            out.flush();
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private static StringBuilder row(String[] fields) {
        StringBuilder row = new StringBuilder(fields[0]);
        for (int i = 1; i < fields.length; i++) {
            Rows.appendEscaped(row.append('\t'), fields[i]);
        }
        return row;
    }

    private static void append(byte[] row) {
        append(row, 0);
    }

    private static void append(byte[] row, int start) {
        try {
            out.write(row, start, row.length - start);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }
}
