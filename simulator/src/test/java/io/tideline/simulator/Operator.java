package io.tideline.simulator;

import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignablePartition;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignableTopic;
import io.tideline.protocol.message.ElectLeadersRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;

/** Makes the admin calls that change where partitions live and who leads them, once each and with no regard for faults. */
final class Operator {
    private final World world;

    Operator(World world) {
        this.world = world;
    }

    /**
     * Returns a cancellation, or nothing. Only the replica count of "audit" changes, as the others must outlast a
     * fault.
     */
    Runnable moveAnyPartition() {
        Topic topic = world.anyOf(world.raft.image().topics().stream()
                .sorted(Comparator.comparing(Topic::name))
                .toList());
        int index = world.random.nextInt(topic.partitions().size());
        List<Integer> nodes =
                new ArrayList<>(world.hosts.stream().map(host -> host.id).toList());
        Collections.shuffle(nodes, world.random);
        int count = topic.name().equals("audit") ? 1 + world.random.nextInt(nodes.size()) : topic.replicaCount();
        reassign(topic, index, nodes.subList(0, count));
        return world.chance(40) ? () -> reassign(topic, index, null) : () -> {};
    }

    void electPreferredLeaders() {
        call(Controller::electLeaders, new ElectLeadersRequest((byte) 0, null, 0));
    }

    /** Returns the call that undoes it. */
    Runnable setDuty(Host host, NodeState.Duty duty) {
        call(Controller::alterNode, new AlterNodeRequest(host.id, duty.name()));
        return () -> call(Controller::alterNode, new AlterNodeRequest(host.id, NodeState.Duty.NORMAL.name()));
    }

    private void reassign(Topic topic, int index, List<Integer> target) {
        call(
                Controller::alterPartitionReassignments,
                new AlterPartitionReassignmentsRequest(
                        0,
                        true,
                        List.of(new ReassignableTopic(
                                topic.name(), List.of(new ReassignablePartition(index, target))))));
    }

    private <T> void call(BiConsumer<Controller, T> api, T request) {
        world.note("the operator asks: {}", request);
        world.raft.leader().ifPresent(term -> term.call(controller -> api.accept(controller, request)));
    }
}
