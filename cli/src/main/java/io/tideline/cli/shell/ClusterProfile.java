package io.tideline.cli.shell;

import io.tideline.client.Tideline;
import io.tideline.protocol.text.Spelling;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A name for a cluster: its addresses, its client file, or both. Secrets stay in the client file. */
public record ClusterProfile(
        String name, @Nullable String addresses, @Nullable Path clientFile) {
    private static final String ADDRESSES = "bootstrap.servers";
    private static final String CLIENT_FILE = "client.file";
    private static final int MAX_FILE_BYTES = 64 << 10;

    /** No message quotes a line with another key, as it may be a secret that was meant for the client file. */
    static ClusterProfile read(String name, Path file) {
        Map<String, TextFile.Line> settings = new HashMap<>();
        for (TextFile.Line line : TextFile.read(file, MAX_FILE_BYTES)) {
            String[] parts = line.text().split("[=:]", 2);
            String key = TextFile.trim(parts[0]);
            if (parts.length < 2 || !List.of(ADDRESSES, CLIENT_FILE).contains(key)) {
                throw line.refuse(Spelling.nearest(key, List.of(ADDRESSES, CLIENT_FILE))
                        .map("write it as %s=VALUE"::formatted)
                        .orElse(
                                "a profile has only %s=, %s= and comments after #, so put anything else in the client file"
                                        .formatted(ADDRESSES, CLIENT_FILE)));
            }
            TextFile.Line value = new TextFile.Line(file, line.number(), TextFile.trim(parts[1]));
            if (value.text().isEmpty()) {
                throw line.refuse(key + " has no value, so give it one or remove the line");
            }
            TextFile.Line earlier = settings.put(key, value);
            if (earlier != null && !earlier.text().equals(value.text())) {
                throw line.refuse(
                        "line %s gives %s another value, so remove one of them".formatted(earlier.number(), key));
            }
        }
        CommandFailure.requireUsage(
                !settings.isEmpty(),
                "Cannot use %s: it names no cluster, so add %s or %s.".formatted(file, ADDRESSES, CLIENT_FILE));
        TextFile.Line addresses = settings.get(ADDRESSES);
        TextFile.Line clientFile = settings.get(CLIENT_FILE);
        return new ClusterProfile(
                name,
                addresses == null ? null : addressesIn(addresses),
                clientFile == null ? null : pathIn(clientFile));
    }

    String toText() {
        return (addresses == null ? "" : ADDRESSES + "=" + addresses + "\n")
                + (clientFile == null ? "" : CLIENT_FILE + "=" + clientFile + "\n");
    }

    private static String addressesIn(TextFile.Line value) {
        try {
            Tideline.builder(value.text());
            return value.text();
        } catch (IllegalArgumentException e) {
            throw value.refuse(
                    ADDRESSES + " takes HOST:PORT with commas between, and no quotes, scheme or comment after it");
        }
    }

    private static Path pathIn(TextFile.Line value) {
        Path path = value.file().resolveSibling(value.text());
        if (!Files.exists(path)) {
            throw value.refuse("there is no file %s, so give the client file's full path, with no ~, quotes or comment"
                    .formatted(path));
        }
        return path;
    }
}
