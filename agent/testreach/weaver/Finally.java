package testreach.weaver;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Calls a static method of the agent however a method ends. Code that is added before {@link #begin} is outside. */
class Finally extends MethodVisitor {
    private final String owner;
    private final String method;
    private final boolean hasFrames;
    private final Label start = new Label();

    Finally(MethodVisitor next, String owner, String method, boolean hasFrames) {
        super(Opcodes.ASM9, next);
        this.owner = owner;
        this.method = method;
        this.hasFrames = hasFrames;
    }

    final void begin() {
        mv.visitLabel(start);
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
            callAgent();
        }
        super.visitInsn(opcode);
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
        // Declared last, so that the method's own handlers come first.
        Label handler = new Label();
        mv.visitTryCatchBlock(start, handler, handler, null);
        mv.visitLabel(handler);
        if (hasFrames) {
            mv.visitFrame(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
        }
        callAgent();
        mv.visitInsn(Opcodes.ATHROW);
        super.visitMaxs(Math.max(maxStack, 1), maxLocals);
    }

    private void callAgent() {
        mv.visitMethodInsn(Opcodes.INVOKESTATIC, owner, method, "()V", false);
    }
}
