package testreach.weaver;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Finds where Groovy tries a {@code case} label. It tries them one after another, each on the line of its arm, so a
 * probe there would credit an arm to every test that took a later one.
 */
final class CaseLabels extends ClassVisitor {
    private final Map<String, BitSet> byMethod = new HashMap<>();

    CaseLabels() {
        super(Opcodes.ASM9);
    }

    static boolean isMatch(String owner, String method) {
        return method.equals("isCase") && owner.equals("org/codehaus/groovy/runtime/ScriptBytecodeAdapter");
    }

    /** The positions of the instructions that begin a label's test, counted from 0. */
    BitSet of(String nameAndDescriptor) {
        return byMethod.get(nameAndDescriptor);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
        BitSet positions = new BitSet();
        byMethod.put(name + descriptor, positions);
        return new Finder(positions);
    }

    /** The {@code in} operator compiles to the same call, but only a switch keeps its subject in an unnamed slot. */
    private static final class Finder extends Instructions {
        private final BitSet positions;
        private final Map<Integer, Integer> slotAtPosition = new HashMap<>();
        private final BitSet namedSlots = new BitSet();
        private int position = -1;
        private int blockStart;
        private int slotAtBlockStart = -1;

        Finder(BitSet positions) {
            super(null);
            this.positions = positions;
        }

        @Override
        void before(int opcode) {
            position++;
        }

        @Override
        public void visitLineNumber(int line, Label start) {
            beginBlock();
        }

        @Override
        public void visitFrame(int type, int localCount, Object[] locals, int stackCount, Object[] stack) {
            beginBlock();
        }

        private void beginBlock() {
            blockStart = position + 1;
            slotAtBlockStart = -1;
        }

        @Override
        public void visitVarInsn(int opcode, int slot) {
            super.visitVarInsn(opcode, slot);
            if (position == blockStart && opcode == Opcodes.ALOAD) {
                slotAtBlockStart = slot;
            }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
            if (slotAtBlockStart > 0 && isMatch(owner, name)) {
                slotAtPosition.put(blockStart, slotAtBlockStart);
            }
        }

        @Override
        public void visitLocalVariable(String name, String descriptor, String signature, Label start, Label end, int slot) {
            namedSlots.set(slot);
        }

        @Override
        public void visitEnd() {
            // With no variable table, or no variables, nothing tells the two apart.
            slotAtPosition.forEach((at, slot) -> positions.set(at, !namedSlots.isEmpty() && !namedSlots.get(slot)));
        }
    }
}
