import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.codehaus.groovy.ast.ASTNode;
import org.codehaus.groovy.ast.ClassCodeVisitorSupport;
import org.codehaus.groovy.ast.ClassNode;
import org.codehaus.groovy.ast.InnerClassNode;
import org.codehaus.groovy.ast.MethodNode;
import org.codehaus.groovy.ast.ModuleNode;
import org.codehaus.groovy.ast.Parameter;
import org.codehaus.groovy.ast.expr.ClosureExpression;
import org.codehaus.groovy.ast.expr.ConstantExpression;
import org.codehaus.groovy.ast.expr.ConstructorCallExpression;
import org.codehaus.groovy.ast.expr.DeclarationExpression;
import org.codehaus.groovy.ast.expr.Expression;
import org.codehaus.groovy.ast.expr.MethodCallExpression;
import org.codehaus.groovy.control.CompilationFailedException;
import org.codehaus.groovy.control.SourceUnit;

/**
 * Prints what Groovy's own parser finds in every .groovy and .gradle file under the given folders.
 *
 * <p>A line {@code file PATH} or {@code rejected PATH} starts each file. Its facts follow, as
 * {@code KIND FIRST_LINE LAST_LINE NAME}. Tabs separate the columns.
 */
public final class Oracle extends ClassCodeVisitorSupport {
    private final SourceUnit unit;
    private final StringBuilder facts = new StringBuilder();
    // The tree repeats code: `a ?: b` holds `a` twice, and a catch clause is copied for each of its types.
    private final Set<String> seen = new HashSet<>();

    private Oracle(SourceUnit unit) {
        this.unit = unit;
    }

    public static void main(String[] folders) throws IOException {
        if (folders.length == 0) {
            System.err.println("usage: java -cp GROOVY_JAR Oracle.java CHECKOUT...");
            System.exit(2);
        }
        PrintStream out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
        for (String folder : folders) {
            for (Path file : sources(Path.of(folder).toAbsolutePath())) {
                out.print(describe(file));
            }
        }
        out.flush();
    }

    private static List<Path> sources(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".groovy") || file.toString().endsWith(".gradle"))
                    .filter(Files::isRegularFile)
                    .sorted()
                    .toList();
        }
    }

    private static String describe(Path file) throws IOException {
        String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        SourceUnit unit = SourceUnit.create("Script.groovy", text.startsWith("\uFEFF") ? text.substring(1) : text);
        try {
            unit.parse();
            unit.completePhase();
            unit.convert();
        } catch (CompilationFailedException rejected) {
            return "rejected\t" + file + "\n";
        }
        Oracle oracle = new Oracle(unit);
        oracle.visitModule(unit.getAST());
        return "file\t" + file + "\n" + oracle.facts;
    }

    private void visitModule(ModuleNode module) {
        for (ClassNode type : module.getClasses()) {
            visitClass(type);
        }
    }

    /** Nodes without a line are the parser's own additions. */
    private void print(String kind, ASTNode node, int first, int last, String name) {
        String place = kind + List.of(node.getLineNumber(), node.getColumnNumber(), node.getLastColumnNumber());
        if (node.getLineNumber() > 0 && seen.add(place)) {
            // Names in quotes may hold escapes, which the two parsers report differently.
            String plain = name.matches("[\\p{L}\\p{N}_$ ]+") ? name : "?";
            facts.append(String.join("\t", kind, "" + first, "" + last, plain)).append('\n');
        }
    }

    private void printRange(String kind, ASTNode node, String name) {
        print(kind, node, node.getLineNumber(), node.getLastLineNumber(), name);
    }

    private void printLine(String kind, ASTNode node, String name) {
        print(kind, node, node.getLineNumber(), node.getLineNumber(), name);
    }

    @Override
    protected SourceUnit getSourceUnit() {
        return unit;
    }

    @Override
    public void visitClass(ClassNode type) {
        boolean anonymous = type instanceof InnerClassNode inner && inner.isAnonymous();
        if (!type.isScript() && !anonymous) {
            ClassNode outer = type.getOuterClass();
            int start = outer == null ? type.getName().lastIndexOf('.') : outer.getName().length();
            printRange("class", type, type.getName().substring(start + 1));
        }
        super.visitClass(type);
    }

    @Override
    protected void visitConstructorOrMethod(MethodNode method, boolean isConstructor) {
        if (!method.isScriptBody() && !method.isStaticConstructor()) {
            printRange("method", method, isConstructor ? "new" : method.getName());
        }
        for (Parameter parameter : method.getParameters()) {
            if (parameter.hasInitialExpression()) {
                parameter.getInitialExpression().visit(this);
            }
        }
        super.visitConstructorOrMethod(method, isConstructor);
    }

    @Override
    public void visitMethodCallExpression(MethodCallExpression call) {
        Expression name = call.getMethod();
        // The parser wraps the statements in "${a; b}" in a closure, and calls it.
        boolean added =
                call.getObjectExpression() instanceof ClosureExpression && call.getArguments().getLineNumber() < 1;
        if (name.getLineNumber() < 1) {
            // A value that is called like a method.
            printLine("call", call.getArguments(), name.getText());
        } else if (!added) {
            printLine("call", name, name instanceof ConstantExpression ? name.getText() : "?");
        }
        super.visitMethodCallExpression(call);
    }

    @Override
    public void visitConstructorCallExpression(ConstructorCallExpression call) {
        if (call.isSpecialCall()) {
            printLine("call", call, call.isSuperCall() ? "super" : "this");
        } else {
            printLine("call", call, "new");
        }
        super.visitConstructorCallExpression(call);
    }

    @Override
    public void visitDeclarationExpression(DeclarationExpression declaration) {
        if (!declaration.isMultipleAssignmentDeclaration()) {
            printLine("local", declaration.getLeftExpression(), declaration.getVariableExpression().getName());
        }
        super.visitDeclarationExpression(declaration);
    }
}
