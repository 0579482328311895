package io.tideline.log.segment;

import io.tideline.log.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Where one replica's files are, and what they are called. */
public record ReplicaFolder(Disk disk, Path topicFolder, String name) {
    private static final int OFFSET_DIGITS = 20;
    private static final Pattern SEGMENT_FILE = Pattern.compile("\\d{" + OFFSET_DIGITS + "}\\.(log|index)");

    public Path logFile(Segment segment) {
        return path().resolve(stem(segment) + ".log");
    }

    Path indexFile(Segment segment) {
        return path().resolve(stem(segment) + ".index");
    }

    Path path() {
        return topicFolder.resolve(name);
    }

    List<Path> filesAfter(Segment segment) throws IOException {
        return disk.list(path()).stream()
                .filter(file -> {
                    String fileName = file.getFileName().toString();
                    return SEGMENT_FILE.matcher(fileName).matches()
                            && fileName.substring(0, OFFSET_DIGITS).compareTo(stem(segment)) > 0;
                })
                .toList();
    }

    private static String stem(Segment segment) {
        String digits = Long.toString(segment.baseOffset());
        return "0".repeat(OFFSET_DIGITS - digits.length()) + digits;
    }
}
