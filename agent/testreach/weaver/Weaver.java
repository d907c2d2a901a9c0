package testreach.weaver;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import testreach.agent.FileReads;
import testreach.agent.Hook;
import testreach.agent.Hooks;
import testreach.agent.Journal;
import testreach.agent.Probes;
import testreach.agent.Settings;

/** Adds hooks to the classes that have some, and probes to the project's. It adds no fields and no methods. */
public final class Weaver implements ClassFileTransformer {
    /** Whether each place that classes come from is a folder in the project. */
    private final Map<String, Boolean> ownFolders = new ConcurrentHashMap<>();
    private final Set<String> loaded = ConcurrentHashMap.newKeySet();

    private Weaver() {}

    /** Starts weaving, and returns what to run when the JVM ends. */
    public static Runnable install(Instrumentation instrumentation) throws UnmodifiableClassException {
        List<Class<?>> jdkClasses = new ArrayList<>();
        for (String name : Hooks.byClass().keySet()) {
            try {
                if (name.startsWith("java/") || name.startsWith("jdk/")) {
                    jdkClasses.add(Class.forName(name.replace('/', '.'), false, null));
                }
            } catch (ClassNotFoundException onlyInNewerJdks) {
                continue;
            }
        }
        Weaver weaver = new Weaver();
        // Transformers that can retransform run after those that cannot. JaCoCo thus sees the original bytes, by which
        // it identifies a class, and the probes come back when Mockito retransforms one.
        instrumentation.addTransformer(weaver, true);
        if (!jdkClasses.isEmpty()) {
            instrumentation.retransformClasses(jdkClasses.toArray(new Class<?>[0]));
        }
        return weaver::listUnloadedClasses;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] original) {
        if (name == null) {
            return null;
        }
        try {
            byte[] bytes = original;
            if (loader != null && Settings.isRecording()) {
                boolean inOwnFolder = isInOwnFolder(domain);
                if (inOwnFolder || Settings.hasPackageOf(name)) {
                    loaded.add(name);
                    bytes = addProbes(bytes, inOwnFolder, loader);
                }
            }
            List<Hook> hooks = Hooks.byClass().get(name);
            if (hooks != null && seesAgent(loader)) {
                ClassFile file = new ClassFile(bytes);
                ClassWriter writer = file.newWriter();
                file.accept(new HookCalls(writer, hooks));
                bytes = file.bytesOf(writer);
            }
            return bytes == original ? null : bytes;
        } catch (RuntimeException | LinkageError cause) {
            Journal.fault("instrumenting " + name, cause);
            return null;
        }
    }

    private static byte[] addProbes(byte[] bytes, boolean inOwnFolder, ClassLoader loader) {
        ClassFile file = new ClassFile(bytes);
        Set<String> tooLarge = new HashSet<>();
        while (true) {
            ClassWriter writer = file.newWriter();
            ClassProbes probes = new ClassProbes(writer, file, tooLarge);
            file.accept(probes);
            if (!probes.hasLines() || !(inOwnFolder || Settings.hasSource(probes.source()))) {
                return bytes;
            }
            if (!seesAgent(loader)) {
                probes.reportAllUnknown();
                return bytes;
            }
            try {
                byte[] probed = file.bytesOf(writer);
                probes.report();
                return probed;
            } catch (MethodTooLargeException overflow) {
                if (!tooLarge.add(overflow.getMethodName() + overflow.getDescriptor())) {
                    throw overflow;
                }
            }
        }
    }

    /** Some loaders, such as OSGi's, hide the boot class path. */
    private static boolean seesAgent(ClassLoader loader) {
        try {
            return loader == null || Class.forName(Probes.class.getName(), false, loader) == Probes.class;
        } catch (ClassNotFoundException | LinkageError hidden) {
            return false;
        }
    }

    private boolean isInOwnFolder(ProtectionDomain domain) {
        URL location = domain == null || domain.getCodeSource() == null ? null : domain.getCodeSource().getLocation();
        if (location == null || !location.getProtocol().equals("file")) {
            return false;
        }
        Boolean own = ownFolders.get(location.getPath());
        if (own == null) {
            File place = fileOf(location);
            FileReads.noteClassPathEntry(place.getPath());
            own = Settings.isInProject(place.getPath()) && location.getPath().endsWith("/");
            ownFolders.put(location.getPath(), own);
        }
        return own;
    }

    private static File fileOf(URL location) {
        try {
            return new File(location.toURI());
        } catch (URISyntaxException | IllegalArgumentException notEncoded) {
            return new File(location.getPath());
        }
    }

    /** Reports the lines of classes that no test loaded: they are known not to have run. */
    private void listUnloadedClasses() {
        for (String entry : FileReads.classPath()) {
            Path place = new File(entry).toPath();
            try {
                if (Files.isDirectory(place) && Settings.claim(entry)) {
                    listUnloaded(place, true);
                } else if (Files.isRegularFile(place) && Settings.claim(entry)) {
                    try (FileSystem jar = FileSystems.newFileSystem(place, (ClassLoader) null)) {
                        listUnloaded(jar.getPath("/"), false);
                    }
                }
            } catch (IOException | RuntimeException unreadable) {
                // Lines that are not reported count as unknown, which is safe.
                continue;
            }
        }
    }

    private void listUnloaded(Path folder, boolean isOwnFolder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : (Iterable<Path>) files::iterator) {
                String name = folder.relativize(file).toString().replace(File.separatorChar, '/');
                if (name.endsWith(".class") && (isOwnFolder || Settings.hasPackageOf(name))
                        && !loaded.contains(name.substring(0, name.length() - ".class".length()))) {
                    ClassFile classFile = new ClassFile(Files.readAllBytes(file));
                    ClassProbes probes = new ClassProbes(null, classFile, new HashSet<>());
                    classFile.accept(probes);
                    if (probes.hasLines() && (isOwnFolder || Settings.hasSource(probes.source()))) {
                        probes.report();
                    }
                }
            }
        }
    }
}
