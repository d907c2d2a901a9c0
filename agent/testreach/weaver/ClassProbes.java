package testreach.weaver;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import testreach.agent.Journal;
import testreach.agent.Recorder;
import testreach.agent.Settings;

/** Probes the lines of one class, and brackets its static initializer. */
final class ClassProbes extends ClassVisitor {
    static final String PROBES = "testreach/agent/Probes";

    /** Source, then line. A line keeps its probe across classes, loaders and retransformations. */
    private static final Map<String, Map<Integer, Integer>> PROBE_OF_LINE = new HashMap<>();

    private final ClassFile file;
    private final Set<String> tooLarge;
    private final BitSet probedLines = new BitSet();
    private final BitSet unknownLines = new BitSet();
    private String className;
    private String source;
    private CaseLabels caseLabels;

    /** The methods in {@code tooLarge} are left as they are. */
    ClassProbes(ClassVisitor next, ClassFile file, Set<String> tooLarge) {
        super(Opcodes.ASM9, next);
        this.file = file;
        this.tooLarge = tooLarge;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String superName, String[] interfaces) {
        className = name;
        super.visit(version, access, name, signature, superName, interfaces);
    }

    @Override
    public void visitSource(String fileName, String debug) {
        if (fileName != null) {
            source = Settings.packageOf(className) + fileName.substring(fileName.replace('\\', '/').lastIndexOf('/') + 1);
            if (fileName.endsWith(".groovy")) {
                caseLabels = new CaseLabels();
                file.accept(caseLabels);
            }
        }
        super.visitSource(fileName, debug);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
        // A bridge carries the line of its class's declaration.
        if (source == null || (access & Opcodes.ACC_BRIDGE) != 0) {
            return next;
        }
        if (tooLarge.contains(name + descriptor)) {
            return new MethodVisitor(Opcodes.ASM9, bracketIfInitializer(name, next)) {
                @Override
                public void visitLineNumber(int line, Label start) {
                    unknownLines.set(line);
                    super.visitLineNumber(line, start);
                }
            };
        }
        BitSet groovyCaseLabels = caseLabels == null ? null : caseLabels.of(name + descriptor);
        return new LineProbes(bracketIfInitializer(name, next), this::probeOf, groovyCaseLabels);
    }

    private MethodVisitor bracketIfInitializer(String method, MethodVisitor next) {
        if (next == null || !method.equals("<clinit>")) {
            return next;
        }
        return new Finally(next, PROBES, "exitInitializer", file.hasFrames()) {
            @Override
            public void visitCode() {
                super.visitCode();
                mv.visitLdcInsn(className.replace('/', '.'));
                mv.visitMethodInsn(Opcodes.INVOKESTATIC, PROBES, "enterInitializer", "(Ljava/lang/String;)V", false);
                begin();
            }
        };
    }

    private int probeOf(int line) {
        probedLines.set(line);
        synchronized (PROBE_OF_LINE) {
            return PROBE_OF_LINE.computeIfAbsent(source, any -> new HashMap<>())
                    .computeIfAbsent(line, any -> Recorder.newProbe());
        }
    }

    /** The package's folder and the file's name. */
    String source() {
        return source;
    }

    boolean hasLines() {
        return !probedLines.isEmpty() || !unknownLines.isEmpty();
    }

    void report() {
        int[] pairs = new int[2 * probedLines.cardinality()];
        for (int i = 0, line = -1; i < pairs.length; i += 2) {
            line = probedLines.nextSetBit(line + 1);
            pairs[i] = line;
            pairs[i + 1] = probeOf(line);
        }
        Journal.write(pairs, pairs.length, "lines", source);
        reportUnknown(unknownLines);
    }

    /** For a class that runs without its probes. */
    void reportAllUnknown() {
        reportUnknown(probedLines);
    }

    private void reportUnknown(BitSet lines) {
        if (!lines.isEmpty()) {
            Journal.write(lines.stream().toArray(), lines.cardinality(), "unknown", source);
        }
    }
}
