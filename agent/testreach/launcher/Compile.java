package testreach.launcher;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import testreach.agent.Rows;

/** Runs a file of compiler calls in one JVM, which saves a start and a warm-up for each. A row is a compiler and its arguments. */
public final class Compile {
    private Compile() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        for (String[] row : Rows.read(new File(arguments[0]))) {
            String[] options = Arrays.copyOfRange(row, 1, row.length);
            if (!(row[0].equals("groovyc") ? groovyc(options) : javac(options))) {
                System.exit(1);
            }
        }
        System.exit(0);
    }

    private static boolean javac(String[] options) {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            System.err.println("This Java has no compiler. Set JAVA_HOME to a JDK.");
            return false;
        }
        return compiler.run(null, null, null, options) == 0;
    }

    private static boolean groovyc(String[] options) throws ReflectiveOperationException {
        try {
            Class.forName("org.codehaus.groovy.tools.FileSystemCompiler")
                    .getMethod("commandLineCompile", String[].class)
                    .invoke(null, (Object) options);
            return true;
        } catch (ClassNotFoundException missing) {
            System.err.println("There are Groovy sources, but Groovy's jar is not on the class path.");
        } catch (InvocationTargetException failed) {
            System.err.println(failed.getCause());
        }
        return false;
    }
}
