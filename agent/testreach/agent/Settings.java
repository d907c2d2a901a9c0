package testreach.agent;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What testreach asks of this JVM, read from the agent's options and the run folder's {@code settings} file. */
public final class Settings {
    enum Role {
        /** Runs tests. The name in the options is the build's task. */
        TESTS,
        /** Maven itself, where the agent steers Surefire. */
        MAVEN,
        /** Was started by a test. The name in the options is the work that its hits belong to. */
        CHILD
    }

    static Role role;
    static String name;
    static File runFolder;
    /** The folder of the compiled agent. */
    static File home;
    /** The project's folder, with a closing separator. */
    static String root;
    /** The module whose tests run here, relative to the project. */
    static String module;

    static final Set<String> TASKS = new HashSet<>();
    static final Set<String> TAGS = new HashSet<>();
    private static final List<String> MODULES = new ArrayList<>();
    private static final Set<String> SOURCES = new HashSet<>();
    private static final Set<String> PACKAGES = new HashSet<>();
    private static boolean record;

    private Settings() {}

    static void load(String options) throws IOException {
        String[] parts = options.split(",", 3);
        role = Role.valueOf(parts[0].toUpperCase(Locale.ROOT));
        name = parts[1];
        runFolder = new File(parts[2]).getAbsoluteFile();
        for (String[] row : Rows.read(new File(runFolder, "settings"))) {
            apply(row);
        }
        module = moduleOf(new File(System.getProperty("testreach.module", "")));
    }

    private static void apply(String[] row) throws IOException {
        switch (row[0]) {
            case "home":
                home = new File(row[1]);
                break;
            case "root":
                root = row[1] + File.separator;
                break;
            case "record":
                record = true;
                break;
            case "service":
                Service.port = role == Role.TESTS ? Integer.parseInt(row[1]) : 0;
                break;
            case "module":
                MODULES.add(row[1]);
                break;
            case "task":
                TASKS.add(row[1]);
                break;
            case "tag":
                TAGS.add(row[1]);
                break;
            case "source":
                SOURCES.add(row[1]);
                if (!row[1].equals("module-info.java")) {
                    PACKAGES.add(packageOf(row[1]));
                }
                break;
            default:
                Selection.apply(row);
        }
    }

    /** The innermost module that holds a folder. */
    static String moduleOf(File folder) throws IOException {
        String path = folder.getCanonicalPath() + File.separator;
        String innermost = "";
        for (String candidate : MODULES) {
            String prefix = root + candidate.replace('/', File.separatorChar) + File.separator;
            if (path.startsWith(prefix) && candidate.length() > innermost.length()) {
                innermost = candidate;
            }
        }
        return innermost.isEmpty() ? "." : innermost;
    }

    /** Tests often end their child processes by force, with no shutdown hooks. */
    public static boolean mayBeKilled() {
        return role == Role.CHILD;
    }

    public static boolean isRecording() {
        return record && role != Role.MAVEN;
    }

    /** Whether this is the first of the module's JVMs to take on a job. */
    public static boolean claim(String job) {
        try {
            return new File(runFolder, Integer.toHexString((module + job).hashCode()) + ".claim").createNewFile();
        } catch (IOException runIsOver) {
            return false;
        }
    }

    public static boolean isInProject(String absolutePath) {
        return absolutePath.startsWith(root) || root.equals(absolutePath + File.separator);
    }

    /** Whether the project has a source such as {@code shop/Cart.java}. */
    public static boolean hasSource(String path) {
        return SOURCES.contains(path);
    }

    /** Whether the project has a source in the package of a class, which is named with slashes. */
    public static boolean hasPackageOf(String internalName) {
        return PACKAGES.contains(packageOf(internalName));
    }

    /** The package folder of a class or source, with its closing slash. */
    public static String packageOf(String path) {
        return path.substring(0, path.lastIndexOf('/') + 1);
    }
}
