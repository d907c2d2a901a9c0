package testreach.agent;

import java.io.File;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Notes the project's files and the resources that are read, probed for or listed. Each gets a probe, like a line. */
public final class FileReads {
    private static final String[] CLASS_PATH_PROPERTIES = {"java.class.path", "jdk.module.path", "surefire.test.class.path"};
    private static final Map<String, Integer> PROBES = new ConcurrentHashMap<>();
    private static final Set<String> CLASS_PATH = ConcurrentHashMap.newKeySet();
    private static final Path WORKING_FOLDER = Paths.get("").toAbsolutePath();

    private FileReads() {}

    static void defineHooks() {
        noteClassPath();
        Hooks.observeField("java.io.File", "path", (path, arguments) -> file("file", path),
                "exists(", "isFile(", "isDirectory(", "canRead(", "length(");
        Hooks.observeField("java.io.File", "path", (path, arguments) -> file("folder", path), "list(", "listFiles(");
        Hooks.Observer read = (self, arguments) -> file("file", arguments[0]);
        Hooks.observe("java.io.FileInputStream", read, "<init>(Ljava/io/File;");
        Hooks.observe("java.io.RandomAccessFile", read, "<init>(Ljava/io/File;");
        Hooks.observe("java.util.zip.ZipFile", read, "<init>(Ljava/io/File;ILjava/nio/charset/Charset;");
        Hooks.observe("java.nio.channels.FileChannel", read, "open(");
        Hooks.observe("java.nio.channels.AsynchronousFileChannel", read, "open(");
        Hooks.observe("java.nio.file.Files", read, "newInputStream(", "newByteChannel(", "copy(Ljava/nio/file/Path;",
                "exists(", "notExists(", "isRegularFile(", "isDirectory(", "isReadable(", "readAttributes(");
        Hooks.observe("java.nio.file.Files", (self, arguments) -> file("folder", arguments[0]), "newDirectoryStream(");

        Hooks.observe("java.lang.ClassLoader", (self, arguments) -> resource(arguments[0]), "getResource(", "getResources(");
        Hooks.observe("jdk.internal.loader.BuiltinClassLoader", (self, arguments) -> resource(arguments[1]),
                "findResource(Ljava/lang/String;Ljava/lang/String;", "findResourceAsStream(");
        Hooks.observe("java.util.ResourceBundle", (self, arguments) -> bundle(arguments), "getBundle(");
    }

    /** Build tools replace these properties once the JVM is up, so this is called again at the first test class. */
    static void noteClassPath() {
        for (String property : CLASS_PATH_PROPERTIES) {
            for (String entry : System.getProperty(property, "").split(File.pathSeparator)) {
                if (!entry.isEmpty()) {
                    noteClassPathEntry(new File(entry).getAbsolutePath());
                }
            }
        }
    }

    public static void noteClassPathEntry(String absolutePath) {
        if (Settings.isInProject(absolutePath) && CLASS_PATH.add(absolutePath)) {
            Journal.write("classpath", absolutePath);
        }
    }

    /** The folders and jars inside the project from which classes are loaded. */
    public static Set<String> classPath() {
        return CLASS_PATH;
    }

    private static void file(String kind, Object file) {
        if (file instanceof Path && ((Path) file).getFileSystem() != FileSystems.getDefault()) {
            return;
        }
        String name = file == null ? null : file.toString();
        if (name == null || name.endsWith(".class")) {
            return;
        }
        try {
            String path = WORKING_FOLDER.resolve(name).normalize().toString();
            if (Settings.isInProject(path)) {
                hit(kind, path);
            }
        } catch (InvalidPathException noSuchFileCanExist) {
            return;
        }
    }

    private static void resource(Object name) {
        if (name != null && !((String) name).endsWith(".class")) {
            hit("resource", (String) name);
        }
    }

    /** The JDK caches bundles, so only the first test to ask for one would be seen reading it. */
    private static void bundle(Object[] arguments) {
        if (arguments[0] == null) {
            return;
        }
        String base = ((String) arguments[0]).replace('.', '/');
        resource(base + ".properties");
        localized(base, Locale.getDefault());
        if (arguments.length > 1 && arguments[1] instanceof Locale) {
            localized(base, (Locale) arguments[1]);
        }
    }

    private static void localized(String base, Locale locale) {
        String name = base;
        for (String part : new String[] {locale.getLanguage(), locale.getCountry(), locale.getVariant()}) {
            name += "_" + part;
            if (!part.isEmpty()) {
                resource(name + ".properties");
            }
        }
    }

    private static void hit(String kind, String path) {
        String key = kind + ':' + path;
        Integer probe = PROBES.get(key);
        if (probe == null) {
            // Two threads may both get here. Two probes for one file do no harm.
            probe = Recorder.newProbe();
            Journal.write("access", probe.toString(), kind, path);
            PROBES.put(key, probe);
        }
        Probes.hit(probe);
    }
}
