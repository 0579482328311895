package io.tideline.cli.shell;

import static io.tideline.cli.shell.CommandFailure.requireUsage;

import io.tideline.client.Tideline;
import io.tideline.client.TidelineBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The cluster that a command uses. A profile applies whole or not at all, so that its credentials never go to another
 * address, and no other credentials go to its address.
 *
 * @param addresses these override the client file's
 * @param fallback the addresses from the environment, for a client file that has none
 */
public record TargetCluster(
        @Nullable String profile,
        @Nullable String addresses,
        @Nullable Path clientFile,
        @Nullable String fallback) {
    static final String PROFILE_VARIABLE = "TIDELINE_PROFILE";
    static final String BOOTSTRAP_VARIABLE = "TIDELINE_BOOTSTRAP";
    static final String CONFIG_VARIABLE = "TIDELINE_CONFIG";
    static final String DEFAULT_BOOTSTRAP = "127.0.0.1:9092";

    /** What the options say, with no regard to the environment. */
    static TargetCluster typed(@Nullable String profile, @Nullable String addresses, @Nullable Path clientFile) {
        requireUsage(
                profile == null || (addresses == null && clientFile == null),
                "--profile names the addresses and the client file: give it without --bootstrap-server and --config FILE.");
        return new TargetCluster(profile, addresses, clientFile, null);
    }

    /**
     * Fills in from the environment what the options leave open. {@code notices} is told of a variable that is
     * unexpectedly ignored.
     */
    TargetCluster in(Map<String, String> environment, Consumer<String> notices) {
        if (profile != null) {
            return of(new ClusterProfiles(environment).get(profile));
        }
        Optional<String> inheritedProfile = variable(environment, PROFILE_VARIABLE);
        if (inheritedProfile.isPresent()) {
            for (String other : List.of(BOOTSTRAP_VARIABLE, CONFIG_VARIABLE)) {
                requireUsage(
                        variable(environment, other).isEmpty(),
                        "Both %s and %s are set, and may mean different clusters: unset one, or give --profile."
                                .formatted(PROFILE_VARIABLE, other));
            }
            String name = inheritedProfile.get().strip();
            if (addresses == null && clientFile == null) {
                return of(new ClusterProfiles(environment).get(name));
            }
            notices.accept("Profile '%s' of %s is not used, since %s is given."
                    .formatted(name, PROFILE_VARIABLE, addresses != null ? "--bootstrap-server" : "--config"));
        }
        return new TargetCluster(
                null,
                addresses,
                clientFile != null
                        ? clientFile
                        : variable(environment, CONFIG_VARIABLE).map(Path::of).orElse(null),
                addresses != null
                        ? null
                        : variable(environment, BOOTSTRAP_VARIABLE).orElse(null));
    }

    public static TargetCluster of(ClusterProfile profile) {
        return new TargetCluster(profile.name(), profile.addresses(), profile.clientFile(), null);
    }

    /** Reads the client file. {@code notices} is told of problems in it. */
    public TidelineBuilder builder(Consumer<String> notices) {
        TidelineBuilder builder = Tideline.builder(DEFAULT_BOOTSTRAP).clientId("tideline-cli");
        if (fallback != null) {
            aim(builder, fallback, BOOTSTRAP_VARIABLE);
        }
        if (clientFile != null) {
            read(builder, clientFile, notices);
        }
        if (addresses != null) {
            aim(builder, addresses, "--bootstrap-server");
        } else if (profile != null && clientFile != null) {
            requireAddressesIn(clientFile);
        }
        return builder;
    }

    /** A profile must not fall back to the default address. */
    private void requireAddressesIn(Path file) {
        try {
            Tideline.builder(file).connect().close();
        } catch (IllegalArgumentException e) {
            throw new CommandFailure(Exit.USAGE, "Cannot use profile '%s'. %s".formatted(profile, e.getMessage()));
        }
    }

    private static void read(TidelineBuilder builder, Path file, Consumer<String> notices) {
        try {
            builder.read(file);
        } catch (IllegalArgumentException e) {
            // A command's failure is one line, so all problems but the last are printed here.
            List<String> problems = String.valueOf(e.getMessage()).lines().toList();
            problems.subList(0, problems.size() - 1).forEach(notices);
            throw new CommandFailure(Exit.USAGE, problems.get(problems.size() - 1));
        }
        if (!builder.passedOverKeys().isEmpty()) {
            notices.accept("These keys in %s have no effect, as a client file says only how to connect: %s."
                    .formatted(file, String.join(", ", builder.passedOverKeys())));
        }
    }

    private static void aim(TidelineBuilder builder, String addresses, String source) {
        try {
            builder.addresses(addresses);
        } catch (IllegalArgumentException e) {
            throw new CommandFailure(Exit.USAGE, source + ": " + e.getMessage());
        }
    }

    private static Optional<String> variable(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }
}
