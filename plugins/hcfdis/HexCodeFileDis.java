package com.oracle.max.hcfdis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** The class that Graal and the C1 Visualizer look up by name. It hands the work to jitdis. */
public final class HexCodeFileDis {
    private HexCodeFileDis() {}

    /** Returns the text with each HexCodeFile in it decoded, as "jitdis filter" writes it. */
    public static String processEmbeddedString(String text) {
        try {
            // A file, since a pipe would fill while nobody reads the output yet.
            Path input = Files.createTempFile("jitdis", ".hcf");
            try {
                Files.write(input, text.getBytes(UTF_8));
                return filter(input);
            } finally {
                Files.delete(input);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String filter(Path input) throws IOException {
        Process process = new ProcessBuilder(command(), "filter")
                .redirectInput(input.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        // Status 1 only says that there was nothing to decode.
        if (process.onExit().join().exitValue() > 1) {
            throw new IOException("jitdis filter failed; its message is on standard error");
        }
        return output;
    }

    /** The jitdis that this jar was installed with, or else the one on the PATH. */
    private static String command() throws IOException {
        try {
            Path jar = Paths.get(
                    HexCodeFileDis.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            Path installed = jar.toRealPath().resolveSibling("../../bin/jitdis");
            return Files.isExecutable(installed) ? installed.toString() : "jitdis";
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
