package io.tideline.cli.shell;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import io.tideline.protocol.text.Spelling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folder of a user's profiles, with a file for each. */
public final class ClusterProfiles {
    private static final String SUFFIX = ".properties";
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,49}");

    private final Path folder;

    public ClusterProfiles(Map<String, String> environment) {
        String configHome = environment.getOrDefault("XDG_CONFIG_HOME", "");
        String home = environment.getOrDefault("HOME", "");
        CommandFailure.requireUsage(
                !configHome.isBlank() || !home.isBlank(), "Profiles have no folder: set HOME or XDG_CONFIG_HOME.");
        folder = (configHome.isBlank() ? Path.of(home, ".config") : Path.of(configHome)).resolve("tideline/profiles");
    }

    /** In order. */
    public List<String> names() {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(file -> file.endsWith(SUFFIX))
                    .map(file -> file.substring(0, file.length() - SUFFIX.length()))
                    .filter(NAME.asMatchPredicate())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw cannot("read", folder, e);
        }
    }

    public ClusterProfile get(String name) {
        return ClusterProfile.read(name, existingFileOf(name));
    }

    /** Returns its file. */
    public Path add(ClusterProfile profile) {
        Path file = fileOf(profile.name());
        if (Files.exists(file)) {
            throw new CommandFailure(
                    Exit.REFUSED,
                    "Profile '%s' exists already: remove it first, or edit %s.".formatted(profile.name(), file));
        }
        try {
            Files.createDirectories(folder);
            return Files.writeString(file, profile.toText(), CREATE_NEW);
        } catch (IOException e) {
            throw cannot("write", file, e);
        }
    }

    public void remove(String name) {
        Path file = existingFileOf(name);
        try {
            Files.delete(file);
        } catch (IOException e) {
            throw cannot("delete", file, e);
        }
    }

    public Path existingFileOf(String name) {
        Path file = fileOf(name);
        if (!Files.exists(file)) {
            String near = Spelling.suggestion(name, names());
            throw new CommandFailure(
                    Exit.NOT_FOUND,
                    "There is no profile '%s' in %s.%s"
                            .formatted(name, folder, near.isEmpty() ? " Make it with 'tideline profile add'." : near));
        }
        return file;
    }

    private Path fileOf(String name) {
        CommandFailure.requireUsage(
                NAME.matcher(name).matches(),
                "'%s' cannot name a profile: use up to 50 letters, digits, dots, dashes and underscores, and start with a letter or a digit."
                        .formatted(name));
        return folder.resolve(name + SUFFIX);
    }

    private static CommandFailure cannot(String verb, Path path, IOException cause) {
        return new CommandFailure(Exit.REFUSED, "Cannot %s %s: %s.".formatted(verb, path, cause));
    }
}
