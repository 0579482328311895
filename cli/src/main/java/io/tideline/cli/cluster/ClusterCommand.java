package io.tideline.cli.cluster;

import picocli.CommandLine.Command;

/** {@code tideline cluster}, which only groups its subcommands. */
@Command(name = "cluster", description = "Work with a whole cluster.", subcommands = StartCommand.class)
public final class ClusterCommand {}
