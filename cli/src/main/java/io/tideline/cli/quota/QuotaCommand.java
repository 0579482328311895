package io.tideline.cli.quota;

import io.netty.util.NetUtil;
import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.report.Size;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.QuotaAdmin.Entity;
import io.tideline.client.QuotaAdmin.Limit;
import java.net.InetAddress;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tideline quota}. */
@Command(
        name = "quota",
        description = "Limit how much users, programs and addresses use each node.",
        footer = {"  tideline quota set --user shop --produce 10MiB", "  tideline quota list"})
public final class QuotaCommand {
    private final Shell shell;

    public QuotaCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "set",
            description =
                    "Set limits. A RATE is bytes a second, such as 500kB or 10MiB. One that is left out stays as it is.",
            footer = {
                "  tideline quota set --user shop --produce 10MiB",
                "  tideline quota set --default-user --produce 5MB --consume 20MB",
                "  tideline quota set --client-id backup --request-percentage 50",
                "  tideline quota set --default-ip --connections 20"
            })
    void set(
            @Mixin EntityOptions whose,
            @Option(
                            names = "--produce",
                            paramLabel = "RATE",
                            converter = RateSyntax.class,
                            description = "For writing.")
                    @Nullable
                    Long produce,
            @Option(
                            names = "--consume",
                            paramLabel = "RATE",
                            converter = RateSyntax.class,
                            description = "For reading.")
                    @Nullable
                    Long consume,
            @Option(
                            names = "--request-percentage",
                            paramLabel = "N",
                            converter = AmountSyntax.class,
                            description = "Time spent on requests, in percent of one thread.")
                    @Nullable
                    Double requestTime,
            @Option(
                            names = "--mutations",
                            paramLabel = "N",
                            converter = AmountSyntax.class,
                            description = "Partitions created and deleted a second.")
                    @Nullable
                    Double mutations,
            @Option(names = "--connections", paramLabel = "N", description = "New connections a second, of an address.")
                    @Nullable
                    Integer connections) {
        Entity entity = whose.entity();
        Map<Limit, Double> limits = new EnumMap<>(Limit.class);
        putIfGiven(limits, Limit.PRODUCER_BYTE_RATE, produce);
        putIfGiven(limits, Limit.CONSUMER_BYTE_RATE, consume);
        putIfGiven(limits, Limit.REQUEST_PERCENTAGE, requestTime);
        putIfGiven(limits, Limit.CONTROLLER_MUTATION_RATE, mutations);
        putIfGiven(limits, Limit.CONNECTION_CREATION_RATE, connections);
        CommandFailure.requireUsage(
                !limits.isEmpty(),
                "Say what to limit: --produce or --consume, or else --request-percentage, --mutations or --connections.");
        shell.admin().quotas().alter(entity, limits, Set.of()).join();
        shell.say("Set the quota of %s.".formatted(describe(entity)));
    }

    @Command(
            name = "remove",
            description = "Remove all limits, or those that are named.",
            footer = {"  tideline quota remove --user shop", "  tideline quota remove --client-id backup --consume"})
    void remove(
            @Mixin EntityOptions whose,
            @Option(names = "--produce", description = "The one for writing.") boolean produce,
            @Option(names = "--consume", description = "The one for reading.") boolean consume,
            @Option(names = "--request-percentage", description = "The one for time.") boolean requestTime,
            @Option(names = "--mutations", description = "The one for partitions.") boolean mutations,
            @Option(names = "--connections", description = "The one for connections.") boolean connections,
            @Mixin Confirmation confirmation) {
        Entity typed = whose.entity();
        Map<Entity, Map<Limit, Double>> all = shell.admin().quotas().listAll().join();
        Entity entity = all.keySet().stream()
                .filter(stored -> isSameAddress(stored, typed))
                .findAny()
                .orElse(typed);
        Map<Limit, Boolean> named = Map.of(
                Limit.PRODUCER_BYTE_RATE, produce,
                Limit.CONSUMER_BYTE_RATE, consume,
                Limit.REQUEST_PERCENTAGE, requestTime,
                Limit.CONTROLLER_MUTATION_RATE, mutations,
                Limit.CONNECTION_CREATION_RATE, connections);
        List<Limit> limits = all.getOrDefault(entity, Map.of()).keySet().stream()
                .filter(limit -> named.getOrDefault(limit, false) || !named.containsValue(true))
                .toList();
        if (limits.isEmpty()) {
            throw new CommandFailure(Exit.NOT_FOUND, "There is no such quota of %s.".formatted(describe(entity)));
        }
        String what = limits.stream()
                .map(limit -> limit.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(", ", "the ", " of " + describe(entity)));
        confirmation.require(shell, "Remove " + what);
        shell.admin().quotas().alter(entity, Map.of(), limits).join();
        shell.say("Removed " + what + ".");
    }

    @Command(name = "list", description = "List the limits.", footer = "  tideline quota list")
    void list() {
        shell.show(Report.of(new ReportTable<>(
                        shell.admin().quotas().listAll().join().entrySet())
                .column("user", quota -> quota.getKey().user().orElse(null))
                .column("clientId", quota -> quota.getKey().clientId().orElse(null))
                .column("producePerSecond", quota -> size(quota.getValue().get(Limit.PRODUCER_BYTE_RATE)))
                .column("consumePerSecond", quota -> size(quota.getValue().get(Limit.CONSUMER_BYTE_RATE)))
                .column("requestPercentage", quota -> plain(quota.getValue().get(Limit.REQUEST_PERCENTAGE)))
                .column("mutations", quota -> plain(quota.getValue().get(Limit.CONTROLLER_MUTATION_RATE)))
                .column("ip", quota -> quota.getKey().ip().orElse(null))
                .column("connections", quota -> plain(quota.getValue().get(Limit.CONNECTION_CREATION_RATE)))));
    }

    /** An IPv6 address has several spellings. */
    private static boolean isSameAddress(Entity one, Entity other) {
        Optional<InetAddress> address = one.ip().map(NetUtil::createInetAddressFromIpAddressString);
        return address.isPresent() && address.equals(other.ip().map(NetUtil::createInetAddressFromIpAddressString));
    }

    private static void putIfGiven(Map<Limit, Double> limits, Limit limit, @Nullable Number value) {
        if (value != null) {
            limits.put(limit, value.doubleValue());
        }
    }

    private static @Nullable Size size(@Nullable Double bytes) {
        return bytes == null ? null : new Size(Math.round(bytes));
    }

    /** A whole number has no decimals. */
    private static @Nullable Number plain(@Nullable Double value) {
        if (value != null && value == Math.rint(value)) {
            return value.longValue();
        }
        return value;
    }

    private static String describe(Entity entity) {
        return Stream.of(
                        entity.user().map("user '%s'"::formatted),
                        entity.clientId().map("client id '%s'"::formatted),
                        entity.ip().map("address '%s'"::formatted))
                .flatMap(Optional::stream)
                .collect(Collectors.joining(" with "));
    }
}
