import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;

/**
 * Answers each row of {@code probes} (class, id, number of probes, groups of probes) with a row of {@code lines}: the
 * source, its lines with code, and the lines of each group. The source stands alone when no class file has that id, and
 * the row is empty when none has that name.
 */
public final class ProbeLines {
    /** By file name, without the folders. */
    private final Map<String, List<Path>> classFiles = new HashMap<>();

    private ProbeLines() {}

    public static void main(String[] arguments) throws IOException {
        Path home = Paths.get(arguments[0]);
        ProbeLines self = new ProbeLines();
        for (String folder : Files.readAllLines(home.resolve("folders"))) {
            self.index(Paths.get(folder));
        }
        List<String> answers = new ArrayList<>();
        for (String row : Files.readAllLines(home.resolve("probes"))) {
            answers.add(self.answer(row.split("\t")));
        }
        Files.write(home.resolve("lines"), answers);
    }

    private void index(Path folderOrJar) throws IOException {
        boolean isFolder = Files.isDirectory(folderOrJar);
        Path root = isFolder ? folderOrJar : FileSystems.newFileSystem(folderOrJar, (ClassLoader) null).getPath("/");
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path file : paths.filter(Files::isRegularFile).collect(Collectors.toList())) {
                classFiles.computeIfAbsent(file.getFileName().toString(), name -> new ArrayList<>()).add(file);
            }
        }
    }

    private String answer(String[] row) throws IOException {
        String fileName = row[0].substring(row[0].lastIndexOf('/') + 1) + ".class";
        long id = Long.parseLong(row[1]);
        String source = "";
        for (Path file : classFiles.getOrDefault(fileName, Collections.emptyList())) {
            byte[] bytes = Files.readAllBytes(file);
            IClassCoverage unrun = analyze(bytes, new ExecutionDataStore());
            if (unrun == null || !unrun.getName().equals(row[0]) || unrun.getSourceFileName() == null) {
                continue;
            }
            source = row[0].substring(0, row[0].lastIndexOf('/') + 1) + unrun.getSourceFileName();
            if (unrun.getId() == id) {
                StringBuilder answer = new StringBuilder(source).append(lines(unrun, true));
                for (int group = 3; group < row.length; group++) {
                    boolean[] probes = new boolean[Integer.parseInt(row[2])];
                    for (String probe : row[group].split(" ")) {
                        probes[Integer.parseInt(probe)] = true;
                    }
                    ExecutionDataStore store = new ExecutionDataStore();
                    store.put(new ExecutionData(id, row[0], probes));
                    answer.append(lines(analyze(bytes, store), false));
                }
                return answer.toString();
            }
        }
        return source;
    }

    /** Null for a class that JaCoCo passes over, such as a synthetic one. */
    private static IClassCoverage analyze(byte[] bytes, ExecutionDataStore store) throws IOException {
        IClassCoverage[] result = new IClassCoverage[1];
        new Analyzer(store, coverage -> result[0] = coverage).analyzeClass(bytes, "a class file");
        return result[0];
    }

    private static StringBuilder lines(IClassCoverage coverage, boolean withMissed) {
        StringBuilder lines = new StringBuilder("\t");
        for (int line = Math.max(coverage.getFirstLine(), 1); line <= coverage.getLastLine(); line++) {
            ICounter instructions = coverage.getLine(line).getInstructionCounter();
            if ((withMissed ? instructions.getTotalCount() : instructions.getCoveredCount()) > 0) {
                lines.append(line).append(' ');
            }
        }
        return lines;
    }
}
