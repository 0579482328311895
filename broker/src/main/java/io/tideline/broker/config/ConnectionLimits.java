package io.tideline.broker.config;

import io.tideline.metadata.topic.AddressCounts;
import io.tideline.metadata.topic.LiveKey;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The limits on client connections: those in the settings, capped by the available file descriptors. Unless the
 * operator has set the total, it is also capped by the heap.
 *
 * @param byAddress the overrides for particular addresses
 * @param perSecond the limit on the rate of new connections
 * @param heapBytes the heap that idle connections may take together
 * @param hasTls whether any listener has TLS, in which case all connections could come through that one
 */
public record ConnectionLimits(
        Asked total,
        Asked perAddress,
        Map<String, Integer> byAddress,
        int perSecond,
        DescriptorBudget descriptors,
        long heapBytes,
        boolean hasTls) {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLimits.class);

    /** An idle connection was measured at 2.7 KB of heap, and at 4.2 KB with TLS. */
    private static final int PLAIN_BYTES = 3 << 10;

    private static final int TLS_BYTES = 5 << 10;

    /** A setting's value, and whether the operator chose it. */
    public record Asked(int count, boolean isSet) {}

    /** These limits, overridden by a node's live settings. */
    public ConnectionLimits under(Map<String, String> live) {
        BiFunction<String, Asked, Asked> asked =
                (name, inFile) -> live.containsKey(name) ? new Asked(Integer.parseInt(live.get(name)), true) : inFile;
        return new ConnectionLimits(
                asked.apply(LiveKey.MAX_CONNECTIONS, total),
                asked.apply(LiveKey.MAX_CONNECTIONS_PER_IP, perAddress),
                Optional.ofNullable(live.get(LiveKey.MAX_CONNECTIONS_OVERRIDES))
                        .flatMap(AddressCounts::parse)
                        .orElse(byAddress),
                Optional.ofNullable(live.get(LiveKey.MAX_CONNECTION_RATE))
                        .map(Integer::parseInt)
                        .orElse(perSecond),
                descriptors,
                heapBytes,
                hasTls);
    }

    public int maxTotal() {
        int allowed = Math.min(total.count(), descriptors.clientConnections());
        return total.isSet() ? allowed : Math.min(allowed, fitInHeap());
    }

    private int fitInHeap() {
        return (int) Math.min(Integer.MAX_VALUE, heapBytes / (hasTls ? TLS_BYTES : PLAIN_BYTES));
    }

    private boolean isBoundByFiles() {
        return maxTotal() < total.count() && maxTotal() == descriptors.clientConnections();
    }

    /** One address may take all connections only if the operator has asked for exactly that, as for a proxy. */
    public int maxPerAddress() {
        boolean isMeant =
                perAddress.isSet() && (perAddress.count() < maxTotal() || perAddress.count() >= total.count());
        return Math.min(perAddress.count(), isMeant ? maxTotal() : Math.max(1, maxTotal() / 2));
    }

    /** Why another connection is refused while these are open, if it is. */
    public Optional<String> refusal(int open, String address, int openFromAddress) {
        if (open >= maxTotal()) {
            return Optional.of(whyFull());
        }
        Integer ownLimit = byAddress.get(address);
        if (ownLimit != null) {
            return openFromAddress < ownLimit
                    ? Optional.empty()
                    : Optional.of("its address has as many as 'max.connections.per.ip.overrides' allows");
        }
        if (openFromAddress >= maxPerAddress()) {
            return Optional.of(
                    maxPerAddress() == perAddress.count()
                            ? "its address has as many as 'max.connections.per.ip' allows"
                            : "its address has half of the %d that the node takes".formatted(maxTotal()));
        }
        return Optional.empty();
    }

    public String whyFull() {
        if (maxTotal() == total.count()) {
            return "the node has as many as 'max.connections' allows";
        }
        return "the node has as many as its %s allows, so raise that"
                .formatted(isBoundByFiles() ? "limit of open files" : "heap");
    }

    /**
     * Logs the limits that are lower than the settings ask for. The node starts anyway, or an upgrade could leave it
     * down.
     */
    public void logShortfall() {
        if (isBoundByFiles()) {
            log(
                    total,
                    "Taking at most {} client connections, not the {} of 'max.connections': the process may"
                            + " open only {} files. For more, raise that limit (ulimit -n, or LimitNOFILE).",
                    maxTotal(),
                    total.count(),
                    descriptors.openFileLimit());
        } else if (maxTotal() < total.count()) {
            LOG.info(
                    "Taking at most {} client connections, which is what the heap has room for. For more, raise the heap.",
                    maxTotal());
        }
        if (maxTotal() > fitInHeap()) {
            LOG.warn(
                    "Taking up to {} client connections, as 'max.connections' is set, though the heap has room for only {}."
                            + " Raise the heap, or remove the setting.",
                    maxTotal(),
                    fitInHeap());
        }
        if (maxPerAddress() < Math.min(perAddress.count(), maxTotal())) {
            log(
                    perAddress,
                    "Taking at most {} client connections from one address, not the {} of"
                            + " 'max.connections.per.ip', so that half are left for others. If all clients come"
                            + " through one proxy, set it as high as 'max.connections'.",
                    maxPerAddress(),
                    perAddress.count());
        }
    }

    /** Avoids {@code atLevel}, which is missing in a project that uses the test kit with SLF4J 1.7. */
    private static void log(Asked setting, String format, Object... arguments) {
        if (setting.isSet()) {
            LOG.warn(format, arguments);
        } else {
            LOG.info(format, arguments);
        }
    }
}
