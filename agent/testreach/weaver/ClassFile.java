package testreach.weaver;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Reads and rewrites a class of any version with whichever ASM 9 the user has. ASM refuses versions newer than itself,
 * although the format has not changed since Java 16, so it is shown an older number.
 */
final class ClassFile {
    private static final int MAJOR_VERSION_OFFSET = 7;

    private final byte version;
    private final ClassReader reader;

    ClassFile(byte[] original) {
        version = original[MAJOR_VERSION_OFFSET];
        byte[] bytes = original.clone();
        bytes[MAJOR_VERSION_OFFSET] = (byte) Math.min(version, Opcodes.V16);
        reader = new ClassReader(bytes);
    }

    boolean hasFrames() {
        return version >= Opcodes.V1_6;
    }

    void accept(ClassVisitor visitor) {
        reader.accept(visitor, 0);
    }

    /** Computes no frames, as that would load classes. */
    ClassWriter newWriter() {
        return new ClassWriter(reader, 0);
    }

    byte[] bytesOf(ClassWriter writer) {
        byte[] bytes = writer.toByteArray();
        bytes[MAJOR_VERSION_OFFSET] = version;
        return bytes;
    }
}
