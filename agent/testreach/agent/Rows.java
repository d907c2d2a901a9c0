package testreach.agent;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** The format of every file that testreach and the agent exchange: lines of escaped, tab-separated fields. */
public final class Rows {
    private static final String PLAIN = "\\\t\n\r";
    private static final String ESCAPED = "\\tnr";

    private Rows() {}

    public static List<String[]> read(File file) throws IOException {
        List<String[]> rows = new ArrayList<>();
        for (String line : Files.readAllLines(file.toPath(), StandardCharsets.UTF_8)) {
            String[] fields = line.split("\t", -1);
            for (int i = 0; i < fields.length; i++) {
                fields[i] = unescape(fields[i]);
            }
            rows.add(fields);
        }
        return rows;
    }

    static void appendEscaped(StringBuilder row, String field) {
        if (isPlain(field)) {
            row.append(field);
            return;
        }
        for (int i = 0; i < field.length(); i++) {
            int special = PLAIN.indexOf(field.charAt(i));
            if (special < 0) {
                row.append(field.charAt(i));
            } else {
                row.append('\\').append(ESCAPED.charAt(special));
            }
        }
    }

    private static boolean isPlain(String field) {
        for (int i = 0; i < PLAIN.length(); i++) {
            if (field.indexOf(PLAIN.charAt(i)) >= 0) {
                return false;
            }
        }
        return true;
    }

    private static String unescape(String field) {
        if (field.indexOf('\\') < 0) {
            return field;
        }
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < field.length(); i++) {
            char next = field.charAt(i);
            text.append(next == '\\' ? PLAIN.charAt(ESCAPED.indexOf(field.charAt(++i))) : next);
        }
        return text.toString();
    }
}
