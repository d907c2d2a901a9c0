package testreach.weaver;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import testreach.agent.Settings;

/**
 * Puts a probe at the start of each line of a method, so that a line counts even if it throws. Compilers list a line
 * once however many statements it has, so a jump into the middle of one gets a probe too.
 */
final class LineProbes extends Instructions {
    private enum Due {
        NOTHING,
        /** After a jump target, where code of no line at all may follow. */
        IF_LINE_HAS_MORE,
        PROBE
    }

    private final IntUnaryOperator probeOfLine;
    /** Null unless the source is Groovy. */
    private final BitSet caseLabels;
    /** Frames name an object under construction by the label of its NEW, which a probe would push aside. */
    private final Map<Label, Label> labelsOfNew = new HashMap<>();

    private final BitSet emptyLines = new BitSet();
    private Due due = Due.NOTHING;
    private int line;
    private int position = -1;
    private int previousOpcode = Opcodes.NOP;
    private Label label;
    private Label latestTarget;
    private boolean inCaseLabel;
    private boolean matchIsOnStack;
    private boolean armIsAtNextTarget;

    LineProbes(MethodVisitor next, IntUnaryOperator probeOfLine, BitSet caseLabels) {
        super(next);
        this.probeOfLine = probeOfLine;
        this.caseLabels = caseLabels;
    }

    @Override
    public void visitLabel(Label visited) {
        label = visited;
        super.visitLabel(visited);
    }

    @Override
    public void visitLineNumber(int number, Label start) {
        // Of two lines that start at one instruction, the first has no code but has been reached.
        if (due == Due.PROBE && number != line) {
            emptyLines.set(line);
        }
        line = number;
        due = Due.PROBE;
        super.visitLineNumber(number, start);
    }

    @Override
    public void visitFrame(int type, int localCount, Object[] locals, int stackCount, Object[] stack) {
        // Where branches join with a value on the stack, the code belongs to the expression around them.
        boolean joinsExpression = stackCount > 0
                && (fallsThrough(previousOpcode) || previousOpcode == Opcodes.GOTO && latestTarget == label);
        if (armIsAtNextTarget) {
            due = Due.PROBE;
        } else if (due == Due.NOTHING && !joinsExpression) {
            due = Due.IF_LINE_HAS_MORE;
        }
        armIsAtNextTarget = false;
        super.visitFrame(type, localCount, relabel(locals, localCount), stackCount, relabel(stack, stackCount));
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        matchIsOnStack = inCaseLabel && CaseLabels.isMatch(owner, name);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        super.visitJumpInsn(opcode, target);
        latestTarget = target;
        if (matchIsOnStack) {
            // JaCoCo turns some of these jumps around.
            armIsAtNextTarget = opcode != Opcodes.IFEQ;
            due = armIsAtNextTarget ? Due.NOTHING : Due.PROBE;
            inCaseLabel = false;
            matchIsOnStack = false;
        }
    }

    @Override
    void before(int opcode) {
        position++;
        if (caseLabels != null && caseLabels.get(position)) {
            inCaseLabel = true;
            due = Due.NOTHING;
        }
        for (int empty = emptyLines.nextSetBit(0); empty >= 0; empty = emptyLines.nextSetBit(empty + 1)) {
            probe(empty);
        }
        emptyLines.clear();
        if (due == Due.IF_LINE_HAS_MORE && isGlue(opcode)) {
            due = fallsThrough(opcode) ? due : Due.NOTHING;
        } else if (due != Due.NOTHING) {
            probe(line);
            due = Due.NOTHING;
        }
        if (opcode == Opcodes.NEW && label != null) {
            super.visitLabel(labelOfNew(label));
        }
        label = null;
        previousOpcode = opcode;
    }

    /** Groovy leaves a loop's back jump and a method's implicit return on whatever line came last. */
    private boolean isGlue(int opcode) {
        if (caseLabels == null) {
            return false;
        }
        boolean isZero = opcode == Opcodes.ACONST_NULL || opcode == Opcodes.ICONST_0;
        return isZero || opcode == Opcodes.NOP || opcode == Opcodes.GOTO || isReturn(opcode);
    }

    private void probe(int number) {
        if (number <= 0) {
            return;
        }
        int probe = probeOfLine.applyAsInt(number);
        if (mv == null) {
            return;
        }
        boolean isStore = !Settings.mayBeKilled();
        if (isStore) {
            mv.visitFieldInsn(Opcodes.GETSTATIC, ClassProbes.PROBES, "HITS", "[B");
        }
        if (probe <= Short.MAX_VALUE) {
            mv.visitIntInsn(Opcodes.SIPUSH, probe);
        } else {
            mv.visitLdcInsn(probe);
        }
        if (isStore) {
            mv.visitInsn(Opcodes.ICONST_1);
            mv.visitInsn(Opcodes.BASTORE);
        } else {
            mv.visitMethodInsn(Opcodes.INVOKESTATIC, ClassProbes.PROBES, "hit", "(I)V", false);
        }
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
        super.visitMaxs(maxStack + 3, maxLocals);
    }

    private Object[] relabel(Object[] types, int count) {
        Object[] relabelled = types == null ? null : types.clone();
        for (int i = 0; relabelled != null && i < Math.min(count, types.length); i++) {
            if (types[i] instanceof Label) {
                relabelled[i] = labelOfNew((Label) types[i]);
            }
        }
        return relabelled;
    }

    private Label labelOfNew(Label original) {
        return labelsOfNew.computeIfAbsent(original, any -> new Label());
    }

    private static boolean fallsThrough(int opcode) {
        return !isReturn(opcode) && opcode != Opcodes.GOTO && opcode != Opcodes.ATHROW
                && opcode != Opcodes.TABLESWITCH && opcode != Opcodes.LOOKUPSWITCH;
    }

    private static boolean isReturn(int opcode) {
        return opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN;
    }
}
