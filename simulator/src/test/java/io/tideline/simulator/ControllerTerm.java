package io.tideline.simulator;

import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.ControllerSettings;
import io.tideline.metadata.controller.MetadataLog;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.liveness.FailureDetector;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.MetadataEntry;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One voter's term as controller: the production controller and failure detector, and their sessions. */
final class ControllerTerm implements MetadataLog, FailureDetector.Actions {
    final NodeProcess process;
    final long term;
    final Controller controller;

    private final World world;
    private final FailureDetector detector;
    private final Map<NodeProcess, Network.End> sessions = new LinkedHashMap<>();
    private ClusterImage image;
    private boolean resigned;

    ControllerTerm(World world, NodeProcess process, long term, ClusterImage image) {
        this.world = world;
        this.process = process;
        this.term = term;
        this.image = image;
        world.hosts.stream()
                .filter(host -> !image.isLive(host.id))
                .forEach(
                        host -> world.network.dial(process, host, one -> one.control, this::announceTo, failure -> {}));
        this.controller =
                Controller.start(this, world.voters, ControllerSettings.ON, Duration.ofSeconds(2), world.random);
        this.detector = new FailureDetector(
                image, process.host.id, process.link.lastController(), world.clock.nowMillis(), this);
        process.every(FailureDetector.TICK_MILLIS, process.control, () -> {
            if (!resigned) {
                detector.tick(world.clock.nowMillis(), controller.commitProgress());
            }
        });
        process.every(Controller.TICK_MILLIS, process.control, () -> {
            if (!resigned) {
                controller.tick();
            }
        });
    }

    void accept(NodeProcess node, Network.End session) {
        if (resigned) {
            session.close();
            return;
        }
        sessions.put(node, session);
        session.onClosed(() -> {
            if (sessions.remove(node, session)) {
                detector.connectionClosed(node.host.id, node.incarnation);
            }
        });
        ImageChange whole = ImageChange.wholeOf(image);
        session.send(() -> node.link.receive(whole));
    }

    void heartbeat(NodeProcess node, boolean stalled, boolean stopping) {
        detector.heard(node.host.id, node.incarnation);
        if (stopping) {
            controller.stopping(node.host.id, node.incarnation);
        }
        if (stalled) {
            detector.stalled(node.host.id, node.incarnation);
        }
    }

    void committed(ImageChange change) {
        image = change.image();
        if (!resigned) {
            sessions.forEach((node, session) -> session.send(() -> node.link.receive(change)));
            detector.nodesChanged(image);
        }
    }

    void resign() {
        resigned = true;
        if (process.controllerTerm == this) {
            process.controllerTerm = null;
        }
        List.copyOf(sessions.values()).forEach(Network.End::close);
        detector.stop();
        controller.resign();
    }

    @Override
    public ClusterImage image() {
        return image;
    }

    @Override
    public void append(MetadataEntry entry, Consumer<Boolean> whenKnown) {
        world.raft.offer(this, entry, whenKnown);
    }

    @Override
    public void dial(NodeInfo node) {
        world.network.dial(
                process,
                world.host(node.id()),
                one -> one.control,
                there -> {
                    announceTo(there);
                    detector.dialled(
                            node,
                            there.incarnation.equals(node.incarnation())
                                    ? FailureDetector.Answer.SAME_PROCESS
                                    : FailureDetector.Answer.OTHER_PROCESS);
                },
                failure -> detector.dialled(node, failure));
    }

    @Override
    public void fence(NodeInfo node, FenceCause cause) {
        world.note("node {} asks to fence node {}: {}", process.host.id, node.id(), cause);
        controller.fence(node.id(), node.epoch(), cause);
    }

    @Override
    public void markSteady(NodeInfo node, boolean forgiven) {
        controller.markSteady(node.id(), node.epoch(), forgiven);
    }

    @Override
    public void giveWay() {
        world.raft.giveWay(this);
    }

    private void announceTo(NodeProcess node) {
        node.control.execute(() -> node.link.announced(this));
    }
}
