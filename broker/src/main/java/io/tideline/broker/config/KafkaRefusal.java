package io.tideline.broker.config;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Settings of Kafka's that Tideline lacks, and whose absence a client could observe. Such a key is accepted only if it
 * asks for what Tideline does anyway.
 *
 * @param harmless the values that are accepted, ignoring case
 * @param otherwise why any other value is refused, and what to do
 */
record KafkaRefusal(Pattern keys, List<String> harmless, String otherwise) {
    private static final String NO_PLUG_INS = "Tideline loads no plug-ins of Kafka's, so remove it and do without";

    static final List<KafkaRefusal> ALL = List.of(
            new KafkaRefusal("log.cleaner.enable", "topics that ask for it are always compacted, so remove it", "true"),
            new KafkaRefusal("metadata.log.dir", "the metadata is kept in 'log.dirs', so remove it"),
            new KafkaRefusal(
                    "cordoned.log.dirs",
                    "a node has one data folder, so remove it and use 'tideline node maintenance'"),
            new KafkaRefusal(
                    "remote.log.storage.system.enable|transaction.two.phase.commit.enable",
                    "Tideline lacks this feature, so remove it",
                    "false"),
            new KafkaRefusal(
                    "zookeeper..*", "Tideline has no ZooKeeper, so remove it and set 'controller.quorum.voters'"),
            new KafkaRefusal(
                    "(alter.config|create.topic).policy.class.name|client.quota.callback.class|config.providers.*|security.providers|ssl.engine.factory.class|(.*\\.)?sasl.(client|server|login).callback.handler.class|sasl.login.class",
                    NO_PLUG_INS),
            new KafkaRefusal(
                    "principal.builder.class",
                    NO_PLUG_INS,
                    "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder"),
            new KafkaRefusal(
                    "(.*\\.)?sasl.jaas.config",
                    "users are kept in the cluster and nodes know each other by certificates, so remove it; see docs/security.md"),
            new KafkaRefusal(
                    "sasl.(kerberos|oauthbearer)..*|delegation.token.secret.key",
                    "clients log in with SCRAM, PLAIN or a certificate, so remove it"),
            new KafkaRefusal(
                    "sasl.mechanism.(controller|inter.broker).protocol",
                    "nodes know each other by certificates, so remove it and set 'peer.security.protocol=SSL'"),
            new KafkaRefusal(
                    "connections.max.reauth.ms",
                    "a login lasts until its connection closes or its credential changes, so remove it",
                    "0"),
            new KafkaRefusal(
                    "ssl.principal.mapping.rules",
                    "a certificate's principal is its whole subject, so remove it and name that in ACLs",
                    "DEFAULT"),
            new KafkaRefusal(
                    "ssl.endpoint.identification.algorithm",
                    "nodes always check each other's host names, so remove it",
                    "https"),
            new KafkaRefusal(
                    "ssl.(keystore|truststore).password|ssl.keystore.(key|certificate.chain)|ssl.truststore.certificates",
                    "certificates and keys are read from PEM files, so remove it and set 'ssl.certificate.location', 'ssl.key.location' and 'ssl.ca.location'"),
            new KafkaRefusal(
                    "ssl.cipher.suites|ssl.(keymanager|trustmanager).algorithm|ssl.provider|ssl.secure.random.implementation",
                    "Tideline chooses its own ciphers and providers, so remove it",
                    "SunX509",
                    "PKIX"),
            new KafkaRefusal(
                    "ssl.protocol", "TLS 1.2 and 1.3 are both served, so remove it", "TLS", "TLSv1.2", "TLSv1.3"),
            new KafkaRefusal(
                    "ssl.enabled.protocols",
                    "TLS 1.2 and 1.3 are both served, so remove it",
                    "TLSv1.2,TLSv1.3",
                    "TLSv1.3,TLSv1.2"),
            new KafkaRefusal(
                    "replica.selector.class",
                    "a consumer with 'client.rack' always reads from its own rack, so remove it",
                    "org.apache.kafka.common.replica.RackAwareReplicaSelector"),
            new KafkaRefusal(
                    "group.consumer.assignors",
                    "the assignors are uniform, which is the default, and range, so remove it",
                    "uniform,range",
                    "org.apache.kafka.coordinator.group.assignor.UniformAssignor,org.apache.kafka.coordinator.group.assignor.RangeAssignor"),
            new KafkaRefusal(
                    "group.consumer.migration.policy",
                    "a group changes its protocol only while it is stopped, so remove it",
                    "disabled"),
            new KafkaRefusal(
                    "group.coordinator.rebalance.protocols",
                    "the classic and the consumer protocol are both served and no other, so remove it",
                    "classic,consumer",
                    "consumer,classic"));

    private KafkaRefusal(String keys, String otherwise, String... harmless) {
        this(Pattern.compile(keys), List.of(harmless), otherwise);
    }

    static Optional<KafkaRefusal> covering(String key) {
        return ALL.stream()
                .filter(refusal -> refusal.keys.matcher(key).matches())
                .findFirst();
    }

    boolean takes(String text) {
        return harmless.stream().anyMatch(text.replace(" ", "")::equalsIgnoreCase);
    }
}
