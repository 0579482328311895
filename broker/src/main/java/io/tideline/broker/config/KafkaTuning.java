package io.tideline.broker.config;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Settings of Kafka's that are ignored because no client could tell the difference, and the reason. */
record KafkaTuning(String reason, Pattern keys) {
    static final List<KafkaTuning> ALL = List.of(
            of(
                    "A node sizes its threads, queues and buffers by its cores and its heap.",
                    "num.(io|network|replica.alter.log.dirs).threads|num.recovery.threads.per.data.dir|background.threads",
                    "queued.max.(requests|request.bytes)|socket.(send|receive).buffer.bytes|socket.listen..*",
                    "(fetch|producer|delete.records).purgatory..*|max.incremental.fetch.session.cache.slots|sasl.server.max.receive.size",
                    "group.coordinator..*|offsets.load..*|transaction.state.log.load.buffer.size|log.cleaner.io..*"),
            of(
                    "Nodes replicate over a protocol of their own.",
                    "num.replica.fetchers|replica.(fetch|socket|high.watermark)..*|request.timeout.ms|socket.connection.setup..*|add.partitions.to.txn..*"),
            of(
                    "Ratis keeps the metadata, and the controller has its own times for nodes that start, stop and fall silent.",
                    "broker.(heartbeat.interval|session.timeout).ms|initial.broker.registration.timeout.ms|server.max.startup.time.ms|early.start.listeners",
                    "controller.(performance|socket)..*|controller.quorum.(append|auto.join|election|fetch|request|retry)..*|controlled.shutdown..*",
                    "(internal.)?metadata.(delete|max|log.max|log.segment)..*|unstable..*"),
            of("Every write is synced to disk.", "log.flush..*"),
            of(
                    "A node manages its own files and indexes.",
                    "log.(index|roll.jitter)..*|log.(preallocate|initial.task.delay.ms|segment.delete.delay.ms|dir.failure.timeout.ms)",
                    "offsets.topic.(compression.codec|segment.bytes)|transaction.state.log.segment.bytes"),
            of(
                    "It says only how soon something is noticed, retried or given up, for which a node has its own times.",
                    "leader.imbalance..*|unclean.leader.election.interval.ms|producer.id.expiration.check.interval.ms|offsets.commit..*",
                    "transaction.(abort|remove)..*|group.consumer.(assign|regex.).*|connection.failed.authentication.delay.ms"),
            of("A quota has no windows. What it allows at once is fixed.", "(.*\\.)?quota.window.(num|size.seconds)"),
            of(
                    "A transaction's partitions are always verified, which a correct producer cannot tell.",
                    "transaction.partition.verification..*"),
            of("It bounds the settings of single groups, and there are none.", "group.consumer.(max|min)..*"),
            of(
                    "It counts only for share groups or Streams groups, whose APIs are not served.",
                    "group.(share|streams)..*|share..*|errors.deadletterqueue..*"),
            of(
                    "It counts only with remote storage, which cannot be turned on.",
                    "remote.(fetch|list|log.index|log.manager|log.metadata|log.reader|log.storage.manager)..*|follower.fetch..*|log.(local|remote)..*"),
            of(
                    "Metrics are served to Prometheus, and none are taken from clients.",
                    "(kafka.)?metrics..*|metric.reporters|telemetry.max.bytes"),
            of(
                    "It counts only for tokens, and for logins between brokers, neither of which can be turned on.",
                    "delegation.token.(expiry|max)..*|sasl.login.(connect|read|refresh|retry)..*"),
            of(
                    "Certificates are reloaded from their files, and not through AlterConfigs.",
                    "ssl.allow.(dn|san).changes"));

    /** For a key that is neither a setting here nor in a {@link KafkaRefusal}. */
    static Optional<KafkaTuning> covering(String key) {
        return ALL.stream().filter(tuning -> tuning.keys.matcher(key).matches()).findFirst();
    }

    private static KafkaTuning of(String reason, String... patterns) {
        return new KafkaTuning(reason, Pattern.compile(String.join("|", patterns)));
    }
}
