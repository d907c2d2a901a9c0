package testreach.weaver;

import java.util.List;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import testreach.agent.Hook;

/** Inserts the calls for a class's hooks. */
final class HookCalls extends ClassVisitor {
    private static final String HOOKS = "testreach/agent/Hooks";
    private static final int EXTRA_STACK = 5;

    private final List<Hook> hooks;
    private String className;
    private boolean hasFrames;

    HookCalls(ClassVisitor next, List<Hook> hooks) {
        super(Opcodes.ASM9, next);
        this.hooks = hooks;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String superName, String[] interfaces) {
        className = name;
        hasFrames = (version & 0xFFFF) >= Opcodes.V1_6;
        super.visit(version, access, name, signature, superName, interfaces);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
        for (Hook hook : hooks) {
            if ((name + descriptor).startsWith(hook.signature) && (access & Opcodes.ACC_BRIDGE) == 0) {
                if (hook.kind == Hook.Kind.SCOPE) {
                    next = new Finally(next, HOOKS, "closeScope", hasFrames);
                }
                next = new Call(next, hook, (access & Opcodes.ACC_STATIC) != 0, name, descriptor);
            }
        }
        return next;
    }

    private final class Call extends MethodVisitor {
        private final Hook hook;
        private final int firstArgument;
        private final boolean hasSelf;
        private final String descriptor;

        Call(MethodVisitor next, Hook hook, boolean isStatic, String name, String descriptor) {
            super(Opcodes.ASM9, next);
            this.hook = hook;
            this.firstArgument = isStatic ? 0 : 1;
            this.hasSelf = !isStatic && !name.equals("<init>");
            this.descriptor = descriptor;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (hook.kind == Hook.Kind.RESULT) {
                return;
            }
            Type[] parameters = Type.getArgumentTypes(descriptor);
            pushSelf();
            pushArguments(parameters);
            callAgent("call", "(Ljava/lang/Object;[Ljava/lang/Object;I)Ljava/lang/Object;");
            if (hook.kind == Hook.Kind.ARGUMENT) {
                mv.visitTypeInsn(Opcodes.CHECKCAST, parameters[0].getInternalName());
                mv.visitVarInsn(Opcodes.ASTORE, firstArgument);
            } else {
                mv.visitInsn(Opcodes.POP);
            }
            if (hook.kind == Hook.Kind.SCOPE) {
                ((Finally) mv).begin();
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.ARETURN && hook.kind == Hook.Kind.RESULT) {
                pushSelf();
                callAgent("replaceResult", "(Ljava/lang/Object;Ljava/lang/Object;I)Ljava/lang/Object;");
                mv.visitTypeInsn(Opcodes.CHECKCAST, Type.getReturnType(descriptor).getInternalName());
            }
            super.visitInsn(opcode);
        }

        @Override
        public void visitMaxs(int maxStack, int maxLocals) {
            super.visitMaxs(maxStack + EXTRA_STACK, maxLocals);
        }

        private void pushSelf() {
            if (!hasSelf) {
                mv.visitInsn(Opcodes.ACONST_NULL);
                return;
            }
            mv.visitVarInsn(Opcodes.ALOAD, 0);
            if (hook.selfField != null) {
                mv.visitFieldInsn(Opcodes.GETFIELD, className, hook.selfField, "Ljava/lang/String;");
            }
        }

        private void pushArguments(Type[] parameters) {
            mv.visitIntInsn(Opcodes.BIPUSH, parameters.length);
            mv.visitTypeInsn(Opcodes.ANEWARRAY, "java/lang/Object");
            for (int i = 0, slot = firstArgument; i < parameters.length; slot += parameters[i++].getSize()) {
                if (parameters[i].getSort() >= Type.ARRAY) {
                    mv.visitInsn(Opcodes.DUP);
                    mv.visitIntInsn(Opcodes.BIPUSH, i);
                    mv.visitVarInsn(Opcodes.ALOAD, slot);
                    mv.visitInsn(Opcodes.AASTORE);
                }
            }
        }

        private void callAgent(String method, String methodDescriptor) {
            mv.visitIntInsn(Opcodes.SIPUSH, hook.number);
            mv.visitMethodInsn(Opcodes.INVOKESTATIC, HOOKS, method, methodDescriptor, false);
        }
    }
}
