package io.tideline.simulator;

import io.tideline.metadata.clock.ClockReport;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.Handovers;
import io.tideline.metadata.controller.Registration;
import io.tideline.metadata.controller.RegistrationResult;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.liveness.StallClock;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.Endpoint;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.function.Consumer;

/** A node's session with the controller: heartbeats, registration, and the images that come back. */
final class ControllerClient {
    private static final long HEARTBEAT_MILLIS = 200;
    private static final int MAX_UNANSWERED_TICKS = 2;

    private final World world;
    private final NodeProcess process;
    private final Host host;
    private final StallClock stall = new StallClock();
    private final Queue<ImageChange> waitingForFolder = new ArrayDeque<>();
    private Network.End session;
    private ControllerTerm controllerTerm;
    private ClusterImage image;
    private boolean registering;
    private boolean started;
    private boolean inUse;
    private boolean leaving;
    private int lastController = -1;
    private int unansweredTicks;

    ControllerClient(World world, NodeProcess process) {
        this.world = world;
        this.process = process;
        this.host = process.host;
        process.every(HEARTBEAT_MILLIS, process.control, this::tick);
    }

    boolean hasSession() {
        return session != null;
    }

    int lastController() {
        return lastController;
    }

    boolean isLiveIn(ClusterImage of) {
        return ownEpoch(of).isPresent();
    }

    boolean takesForRegistered(NodeProcess other) {
        return image.node(other.host.id).orElseThrow().incarnation().equals(other.incarnation);
    }

    /** Asks to be relieved, and goes on when that is done or has taken too long. */
    void handOver(Runnable then) {
        leaving = true;
        long deadline = world.clock.nowMillis() + 5_000;
        process.every(50, process.control, () -> {
            if (image == null
                    || world.clock.nowMillis() > deadline
                    || ownEpoch(image).isEmpty()
                    || (image.node(host.id).orElseThrow().state().stopping() && Handovers.isRelieved(image, host.id))) {
                then.run();
            }
        });
    }

    void tell(Consumer<Controller> message) {
        process.control.execute(() -> send(to -> message.accept(to.controller)));
    }

    /** Turns to a controller that has made itself known, unless the present one is as recent. */
    void announced(ControllerTerm other) {
        if (controllerTerm != null && controllerTerm.term >= other.term) {
            return;
        }
        if (session != null) {
            session.close();
        }
        Network.End opened = world.network.connect(process, other.process, one -> one.control);
        session = opened;
        controllerTerm = other;
        lastController = other.process.host.id;
        registering = false;
        unansweredTicks = 0;
        opened.onClosed(() -> {
            if (session == opened) {
                session = null;
                controllerTerm = null;
            }
        });
        opened.send(() -> other.accept(process, opened.other()));
        tick(0);
    }

    void receive(ImageChange change) {
        if (image != null && change.image().version() <= image.version()) {
            return;
        }
        image = change.image();
        if (inUse) {
            process.apply(change, ownEpoch(image));
        } else if (started) {
            waitingForFolder.add(change);
        } else if (ownEpoch(image).isPresent()) {
            started = true;
            waitingForFolder.add(ImageChange.wholeOf(image));
            long version = image.version();
            process.folder.execute(() -> {
                host.history = host.history.inUse(process.incarnation, version);
                process.control.execute(() -> {
                    inUse = true;
                    waitingForFolder.forEach(held -> process.apply(held, ownEpoch(held.image())));
                });
            });
        }
    }

    private void tick() {
        tick(HEARTBEAT_MILLIS);
    }

    private void tick(long elapsedMillis) {
        stall.tick(
                elapsedMillis,
                started && !inUse ? Long.MAX_VALUE : process.store.progress().stamp());
        if (session == null) {
            world.voters.forEach(voter -> world.network.dial(
                    process,
                    world.host(voter),
                    one -> one.control,
                    there -> {
                        if (there.controllerTerm != null) {
                            announced(there.controllerTerm);
                        }
                    },
                    failure -> {}));
            return;
        }
        boolean stalled = stall.isStalled();
        Network.End far = session.other();
        if (++unansweredTicks <= MAX_UNANSWERED_TICKS) {
            long sentMillis = process.clock.monotonicMillis();
            Optional<ClockReport> report = Optional.ofNullable(image).map(any -> process.clock.report());
            send(to -> {
                to.heartbeat(process, stalled, leaving);
                OptionalLong reading =
                        to.controller.compareClock(host.id, process.incarnation, report, world.clock.nowMillis());
                far.send(() -> {
                    unansweredTicks = 0;
                    reading.ifPresent(time -> process.clock.adopt(time, sentMillis));
                });
            });
        }
        if (!registering && !stalled && (image == null || ownEpoch(image).isEmpty())) {
            register();
        }
    }

    private void register() {
        registering = true;
        Endpoint nowhere = new Endpoint("simulated", host.id);
        Registration registration = new Registration(
                host.id,
                RaftStandIn.CLUSTER_ID,
                process.incarnation,
                host.history.having(image == null ? 0 : image.version()),
                false,
                Map.of(),
                nowhere,
                "",
                new RunningRelease(process.release, world.clock.nowMillis() - process.startedMillis),
                Capacity.UNKNOWN);
        Network.End far = session.other();
        send(to -> to.controller
                .register(registration)
                .whenComplete((admission, cancelled) -> far.send(() -> {
                    if (admission != null && admission.verdict() == RegistrationResult.Verdict.REFUSED) {
                        throw new AssertionError(admission.reason());
                    }
                    if (admission != null && admission.verdict() == RegistrationResult.Verdict.RETIRED) {
                        world.clock.afterMillis(0, () -> host.replace(process));
                    }
                    registering = false;
                })));
    }

    private void send(Consumer<ControllerTerm> message) {
        ControllerTerm to = controllerTerm;
        if (to != null) {
            session.send(() -> message.accept(to));
        }
    }

    private OptionalLong ownEpoch(ClusterImage of) {
        return of.node(host.id).stream()
                .filter(node -> !node.fenced() && node.incarnation().equals(process.incarnation))
                .mapToLong(NodeInfo::epoch)
                .findAny();
    }
}
