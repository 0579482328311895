package io.tideline.simulator;

import io.tideline.broker.control.session.RecentEntries;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * What the controller may assume of Ratis, and no more. Committed entries are never lost. An entry needs its leader's disk
 * and a majority. One that was not confirmed may still commit, in a later term too. A deposed leader finds out late.
 */
final class RaftStandIn {
    static final String CLUSTER_ID = "simulated";

    private static final long TICK_MILLIS = 50;

    private record Offer(ControllerTerm from, MetadataEntry entry, Consumer<Boolean> whenKnown) {}

    private record Committed(ClusterImage before, MetadataEntry entry, ClusterImage after) {}

    private final World world;
    private final List<Committed> log = new ArrayList<>();
    private final Queue<Offer> offers = new ArrayDeque<>();
    private final List<MetadataEntry> unconfirmed = new ArrayList<>();
    private ClusterImage image = ClusterImage.empty(CLUSTER_ID);
    private ControllerTerm leader;
    private long term;
    private long electionInMillis;

    RaftStandIn(World world) {
        this.world = world;
    }

    ClusterImage image() {
        return image;
    }

    Optional<ControllerTerm> leader() {
        return Optional.ofNullable(leader);
    }

    void start() {
        world.clock.afterMillis(TICK_MILLIS, () -> {
            tick();
            start();
        });
    }

    void offer(ControllerTerm from, MetadataEntry entry, Consumer<Boolean> whenKnown) {
        world.clock.afterMicros(world.delayMicros(3_000), () -> {
            offers.add(new Offer(from, entry, whenKnown));
            commitOffers();
        });
    }

    void transferLeadership(ControllerTerm term) {
        if (term == leader) {
            elect(term.process.host);
        }
    }

    private void tick() {
        boolean healthy = leader != null
                && leader.process.host.process == leader.process
                && hasMajority(leader.process.host, false);
        if (healthy) {
            electionInMillis = 500L + world.random.nextInt(500);
            commitOffers();
        } else {
            electionInMillis -= TICK_MILLIS;
            if (electionInMillis <= 0) {
                elect(null);
            }
        }
    }

    private void elect(Host excluded) {
        List<Host> able = world.voters.stream()
                .map(world::host)
                .filter(host -> host != excluded && !host.diskHung && hasMajority(host, true))
                .toList();
        if (able.isEmpty()) {
            return;
        }
        ControllerTerm deposed = leader;
        leader = null;
        if (deposed != null) {
            world.clock.afterMillis(world.random.nextInt(1_000), () -> deposed.execute(deposed::resign));
        }
        offers.forEach(offer -> unconfirmed.add(offer.entry()));
        offers.clear();
        commitSomeUnconfirmed();
        NodeProcess winner = world.anyOf(able).process;
        electionInMillis = 500;
        if (winner.control.term != null) {
            winner.control.term.resign();
        }
        leader = new ControllerTerm(world, winner, ++term, recentEntries());
        winner.control.term = leader;
        world.note("node {} is the controller", winner.host.id);
    }

    /** A new controller has few of them or many, so nodes that are behind catch up by entries or by a whole image. */
    private RecentEntries recentEntries() {
        List<Committed> kept = log.subList(Math.max(0, log.size() - world.anyOf(List.of(0, 3, 50))), log.size());
        RecentEntries recent =
                new RecentEntries(kept.isEmpty() ? image : kept.get(0).before());
        kept.forEach(committed -> recent.add(committed.entry(), committed.after()));
        return recent;
    }

    private void commitOffers() {
        while (!offers.isEmpty()) {
            Offer offer = offers.element();
            Host host = offer.from().process.host;
            if (offer.from() == leader
                    && (host.process != leader.process || host.diskHung || !hasMajority(host, true))) {
                return;
            }
            offers.remove();
            boolean confirmed = offer.from() == leader && !world.chance(2);
            if (offer.from() == leader) {
                commitSomeUnconfirmed();
            }
            if (!confirmed) {
                unconfirmed.add(offer.entry());
            }
            boolean applied = confirmed && commit(offer.entry());
            world.clock.afterMillis(
                    applied ? 0 : 50,
                    () -> offer.from().execute(() -> offer.whenKnown().accept(applied)));
        }
    }

    private void commitSomeUnconfirmed() {
        unconfirmed.stream().filter(entry -> world.chance(50)).toList().forEach(this::commit);
        unconfirmed.clear();
    }

    private boolean commit(MetadataEntry entry) {
        Optional<ImageChange> applied = image.apply(entry);
        if (applied.isPresent() && entry.getRecordsCount() > 0) {
            ImageChange change = applied.get();
            ClusterImage before = image;
            image = change.image();
            log.add(new Committed(before, entry, image));
            world.invariants.onCommitted(before, change);
            ControllerTerm present = leader;
            if (present != null) {
                present.execute(() -> present.onCommitted(entry, change));
            }
        }
        return applied.isPresent();
    }

    private boolean hasMajority(Host host, boolean needsDisks) {
        long reached = world.voters.stream()
                .map(world::host)
                .filter(voter ->
                        takesPart(voter) && !(needsDisks && voter.diskHung) && world.network.connects(host, voter))
                .count();
        return takesPart(host) && reached > world.voters.size() / 2;
    }

    private static boolean takesPart(Host host) {
        return host.isRunning() && !host.process.isStopping();
    }
}
