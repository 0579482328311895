package io.tideline.broker.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** One of everything that a cluster stores, written and read back with Kafka's client. */
final class Contents implements AutoCloseable {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 1);
    private static final TopicPartition PRICES = new TopicPartition("prices", 0);
    private static final TopicPartition PAYMENTS = new TopicPartition("payments", 0);
    private static final OffsetAndMetadata BILLED = new OffsetAndMetadata(1, "so far");
    private static final ClientQuotaEntity ALICE = new ClientQuotaEntity(Map.of(ClientQuotaEntity.USER, "alice"));
    private static final AclBinding ALICE_READS_ORDERS = new AclBinding(
            new ResourcePattern(ResourceType.TOPIC, "ord", PatternType.PREFIXED),
            new AccessControlEntry("User:alice", "*", AclOperation.READ, AclPermissionType.ALLOW));

    final Admin admin;

    private final Nodes nodes;

    Contents(Nodes nodes) {
        this.nodes = nodes;
        this.admin = Admin.create(settings(Map.of()));
    }

    void writeFirstPart() throws ExecutionException, InterruptedException {
        admin.createTopics(List.of(
                        topic(ORDERS, Map.of("retention.ms", "-1", "max.message.bytes", "77777")),
                        topic(PRICES, Map.of("cleanup.policy", "compact", "segment.ms", "1000")),
                        topic(PAYMENTS, Map.of("retention.ms", "-1"))))
                .all()
                .get();
        ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion("alice", scram, "wonderland")))
                .all()
                .get();
        admin.createAcls(List.of(ALICE_READS_ORDERS)).all().get();
        admin.alterClientQuotas(List.of(new ClientQuotaAlteration(
                        ALICE, List.of(new ClientQuotaAlteration.Op("consumer_byte_rate", 1e6)))))
                .all()
                .get();
        try (KafkaProducer<String, String> producer = producer(Map.of("compression.type", "gzip"))) {
            send(producer, ORDERS, "1", "tea");
            send(producer, PRICES, "tea", "3");
            send(producer, PRICES, "jam", "5");
            send(producer, PRICES, "tea", "4");
        }
        try (KafkaProducer<String, String> producer = producer(Map.of("transactional.id", "till"))) {
            producer.initTransactions();
            producer.beginTransaction();
            send(producer, PAYMENTS, "1", "aborted");
            producer.abortTransaction();
            producer.beginTransaction();
            send(producer, PAYMENTS, "1", "committed");
            producer.commitTransaction();
        }
        admin.alterConsumerGroupOffsets("billing", Map.of(ORDERS, BILLED)).all().get();
    }

    void writeSecondPart() throws ExecutionException, InterruptedException {
        admin.createTopics(List.of(topic(new TopicPartition("empty", 0), Map.of())))
                .all()
                .get();
        try (KafkaProducer<String, String> producer = producer(Map.of())) {
            send(producer, ORDERS, "2", "jam");
            send(producer, PRICES, "bread", "2");
        }
    }

    /** Also that the cluster takes more. */
    void assertWhole() throws ExecutionException, InterruptedException {
        assertThat(admin.listTopics().names().get()).containsExactlyInAnyOrder("orders", "prices", "payments", "empty");
        assertThat(configOf(ORDERS).get("max.message.bytes").value()).isEqualTo("77777");
        assertThat(configOf(PRICES).get("cleanup.policy").value()).isEqualTo("compact");
        assertThat(admin.listConsumerGroupOffsets("billing")
                        .partitionsToOffsetAndMetadata()
                        .get())
                .containsExactly(entry(ORDERS, BILLED));
        assertThat(admin.describeAcls(AclBindingFilter.ANY).values().get()).containsExactly(ALICE_READS_ORDERS);
        assertThat(admin.describeClientQuotas(ClientQuotaFilter.all())
                        .entities()
                        .get())
                .containsExactly(entry(ALICE, Map.of("consumer_byte_rate", 1e6)));
        assertThat(topicsSeenByAlice("wonderland")).containsExactly("orders");
        assertThatThrownBy(() -> topicsSeenByAlice("guess")).hasCauseInstanceOf(SaslAuthenticationException.class);

        assertThat(read(PRICES, "read_committed")).endsWith("1 jam=5", "2 tea=4", "3 bread=2");
        assertThat(read(PAYMENTS, "read_uncommitted")).containsExactly("0 1=aborted", "2 1=committed");
        try (KafkaProducer<String, String> producer = producer(Map.of("transactional.id", "till"))) {
            producer.initTransactions();
            producer.beginTransaction();
            send(producer, ORDERS, "3", "bread");
            producer.commitTransaction();
        }
        assertThat(read(PAYMENTS, "read_committed")).containsExactly("2 1=committed");
        assertThat(read(ORDERS, "read_uncommitted")).containsExactly("0 1=tea", "1 2=jam", "2 3=bread");
    }

    boolean isCompacted() {
        return !read(PRICES, "read_committed").contains("0 tea=3");
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private Set<String> topicsSeenByAlice(String password) throws ExecutionException, InterruptedException {
        try (Admin alice = Admin.create(Map.of(
                "bootstrap.servers",
                nodes.withLogin.toString(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "SCRAM-SHA-256",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=alice password=%s;"
                        .formatted(password)))) {
            return alice.listTopics().names().get();
        }
    }

    private List<String> read(TopicPartition partition, String isolation) {
        List<String> records = new ArrayList<>();
        Map<String, Object> settings = settings(Map.of("isolation.level", isolation, "fetch.max.wait.ms", "10"));
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            while (consumer.position(partition) < end) {
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(20))) {
                    records.add(record.offset() + " " + record.key() + "=" + record.value());
                }
            }
        }
        return records;
    }

    private Config configOf(TopicPartition partition) throws ExecutionException, InterruptedException {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, partition.topic());
        return admin.describeConfigs(List.of(topic)).all().get().get(topic);
    }

    private KafkaProducer<String, String> producer(Map<String, String> more) {
        return new KafkaProducer<>(settings(more), new StringSerializer(), new StringSerializer());
    }

    private Map<String, Object> settings(Map<String, String> more) {
        Map<String, Object> settings = new HashMap<>(more);
        settings.put("bootstrap.servers", nodes.anonymous.toString());
        settings.put("retry.backoff.ms", "10");
        return settings;
    }

    private static void send(KafkaProducer<String, String> producer, TopicPartition to, String key, String value)
            throws ExecutionException, InterruptedException {
        producer.send(new ProducerRecord<>(to.topic(), to.partition(), key, value))
                .get();
    }

    private static NewTopic topic(TopicPartition last, Map<String, String> configs) {
        return new NewTopic(last.topic(), last.partition() + 1, (short) -1).configs(configs);
    }
}
