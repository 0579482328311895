package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.Consumer;
import io.tideline.client.ConsumerBuilder;
import io.tideline.client.Deserializer;
import io.tideline.client.GroupProtocol;
import io.tideline.client.RebalanceListener;
import io.tideline.client.TopicPartition;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Members;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;

/** Our consumers in one group. The test's own thread polls them all in turn. */
abstract class WithMembers extends WithLibrary {
    final List<Ours> ours = new ArrayList<>();

    Ours join(String name, UnaryOperator<ConsumerBuilder<String, String>> options) {
        return join(name, GroupProtocol.CLASSIC, options);
    }

    Ours join(String name, GroupProtocol protocol, UnaryOperator<ConsumerBuilder<String, String>> options) {
        Ours member = new Ours();
        ConsumerBuilder<String, String> builder = connect(client -> client.clientId(name))
                .consumer(Deserializer.string(), Deserializer.string())
                .group(group)
                .groupProtocol(protocol)
                .onRebalance(member);
        if (protocol == GroupProtocol.CLASSIC) {
            // The session outlasts any wait, so that a timeout cannot stand in for a leave.
            builder.sessionTimeout(Duration.ofMillis(FastTimers.MAX_SESSION_MS));
        }
        member.consumer = options.apply(builder).build();
        member.consumer.subscribe(topic);
        ours.add(member);
        return member;
    }

    void close(Ours member) {
        member.consumer.close();
        ours.remove(member);
    }

    Members.Member addKafkas(Members kafka, GroupProtocol protocol) {
        return kafka.add(
                "kafka", topic, Map.of("group.protocol", protocol.name().toLowerCase(Locale.ROOT)));
    }

    /** Polls both kinds until each member has that many partitions, and fails if two have the same at once. */
    void awaitEach(int partitions, Members kafka, Members.Member theirs) {
        kafka.pollUntil(partitions + " partitions each", () -> {
            for (Ours mine : ours) {
                mine.poll();
                assertThat(mine.partitions()).noneMatch(theirs.partitions()::contains);
            }
            return theirs.partitions().size() == partitions
                    && ours.stream().allMatch(mine -> mine.partitions().size() == partitions);
        });
    }

    void awaitShares(Integer... sizes) {
        pollUntil(
                "shares of " + List.of(sizes),
                () -> ours.stream()
                        .map(member -> member.partitions().size())
                        .toList()
                        .equals(List.of(sizes)));
    }

    void pollUntil(String what, Callable<Boolean> condition) {
        waitFor(what).pollInterval(Duration.ofMillis(1)).until(() -> {
            ours.forEach(Ours::poll);
            return condition.call();
        });
    }

    /** Its poll fails if it is given a partition that another of ours still owns. */
    final class Ours implements RebalanceListener {
        final List<String> values = new ArrayList<>();
        final List<Integer> revoked = new ArrayList<>();
        final List<Integer> lost = new ArrayList<>();
        final Set<TopicPartition> owned = new TreeSet<>();
        Consumer<String, String> consumer;

        @Override
        public void onAssigned(Set<TopicPartition> partitions) {
            assertThat(ours).allMatch(other -> Collections.disjoint(other.owned, partitions));
            owned.addAll(partitions);
        }

        @Override
        public void onRevoked(Set<TopicPartition> partitions) {
            owned.removeAll(partitions);
            partitions.forEach(partition -> revoked.add(partition.partition()));
        }

        @Override
        public void onLost(Set<TopicPartition> partitions) {
            owned.removeAll(partitions);
            partitions.forEach(partition -> lost.add(partition.partition()));
        }

        List<Integer> partitions() {
            return owned.stream().map(TopicPartition::partition).toList();
        }

        /** Returns how many records it has had in all. */
        int poll() {
            consumer.poll(Duration.ofMillis(5)).forEach(record -> values.add(record.value()));
            return values.size();
        }
    }
}
