package io.tideline.integration.security.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.config.ListenerSecurity;
import io.tideline.harness.process.Wait;
import io.tideline.integration.fixture.KafkaTool;
import io.tideline.integration.fixture.SecuredNode;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.security.access.Use.Need;
import io.tideline.integration.security.access.Use.Subject;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ApiVersionsResponse;
import io.tideline.protocol.message.Apis;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.apache.kafka.common.quota.ClientQuotaFilterComponent;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.tools.AclCommand;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Every API that a node serves, against a user who lacks rights. That user is the anonymous one of the plaintext listener. */
@TidelineOnly("The node runs in this JVM, and hides more than Kafka does")
class RightsIT {
    private static final String USER = "User:ANONYMOUS";
    private static final String SECRET = "secret-topic";
    private static final List<String> GROUPS = List.of("hidden-classic", "hidden-consumer");
    private static final String TRANSACTION = "hidden-transaction";
    private static final Subject ABSENT =
            new Subject("absent-topic", new UUID(1, 2), "absent-group", "absent-transaction");

    private static final List<AutoCloseable> CLIENTS = new ArrayList<>();
    private static SecuredNode node;
    private static Admin admin;
    private static Probe user;
    private static UUID secretId;
    private static int subjects;

    /** Leaves the topic's name wherever a node keeps one: in members of both protocols, offsets, and an open transaction. */
    @BeforeAll
    static void useTheSecretTopic() throws Exception {
        node = new SecuredNode(Map.of("auto.create.topics.enable", "true"));
        admin = Admin.create(asAdmin(Map.of()));
        user = new Probe(node.port(ListenerSecurity.PLAINTEXT));
        secretId = create(SECRET);
        for (String group : GROUPS) {
            KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                    asAdmin(Map.of(
                            "group.id",
                            group,
                            "group.protocol",
                            group.substring("hidden-".length()),
                            "fetch.max.wait.ms",
                            "10")),
                    new StringDeserializer(),
                    new StringDeserializer());
            CLIENTS.add(consumer);
            consumer.subscribe(List.of(SECRET));
            Wait.waitFor("an assignment")
                    .until(() -> consumer.poll(Duration.ofMillis(20)).isEmpty()
                            && !consumer.assignment().isEmpty());
            consumer.assignment().forEach(consumer::position);
            consumer.commitSync();
        }
        KafkaProducer<String, String> producer = new KafkaProducer<>(
                asAdmin(Map.of("transactional.id", TRANSACTION)), new StringSerializer(), new StringSerializer());
        CLIENTS.add(producer);
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(SECRET, "open")).get();
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable client : CLIENTS) {
            client.close();
        }
        user.close();
        admin.close();
        node.close();
    }

    @AfterEach
    void revokeAll() throws Exception {
        admin.deleteAcls(List.of(AclBindingFilter.ANY)).all().get();
    }

    @Test
    void everyVersionOfEveryApiIsTriedHere() {
        ApiVersionsResponse served =
                (ApiVersionsResponse) user.ask(Apis.API_VERSIONS, 0, Map.of()).message();
        List<Short> login = List.of(Apis.SASL_HANDSHAKE.key(), Apis.SASL_AUTHENTICATE.key());

        assertThat(served.apiKeys())
                .filteredOn(api -> !login.contains(api.apiKey()))
                .allSatisfy(api -> {
                    List<Use> uses = Use.ALL.stream()
                            .filter(use -> use.api().key() == api.apiKey())
                            .toList();
                    assertThat(uses).as("the uses of API %d", api.apiKey()).isNotEmpty();
                    assertThat(uses.stream().flatMapToInt(Use::versions))
                            .containsAll(IntStream.rangeClosed(uses.get(0).api().minVersion(), api.maxVersion())
                                    .boxed()
                                    .toList());
                });
    }

    @Test
    void userWithoutRightsIsRefusedAlikeForWhatExistsAndWhatDoesNot() throws Exception {
        Subject real = new Subject(SECRET, secretId, GROUPS.get(0), TRANSACTION);
        Set<String> topics = admin.listTopics().names().get();

        assertThat(Use.ALL)
                .allSatisfy(use -> use.versions().forEach(version -> {
                    Probe.Reply ofReal = use.tryOn(user, version, real);
                    Probe.Reply ofAbsent = use.tryOn(user, version, ABSENT);

                    assertThat(ofReal.errors()).as("v%d", version).isEqualTo(use.refusal());
                    assertThat(ofAbsent.text())
                            .as("v%d", version)
                            .doesNotContain("secret", "hidden", "__consumer_offsets");
                    assertThat(blanked(ofReal, real)).as("v%d", version).isEqualTo(blanked(ofAbsent, ABSENT));
                }));
        assertThat(admin.listTopics().names().get()).isEqualTo(topics);
    }

    @Test
    void eachUseNeedsItsOperationsAndNoOthers() throws Exception {
        for (Use use : Use.ALL.stream().filter(one -> !one.needs().isEmpty()).toList()) {
            String name = "own-" + subjects++;
            Subject own = new Subject(name, create(name), name, name);
            Function<Need, String> nameOf = need -> need.type() == ResourceType.CLUSTER ? "kafka-cluster" : name;
            for (Need lacking : use.needs()) {
                add(Stream.concat(
                        use.needs().stream().map(need -> allow(AclOperation.ALL, need.type(), nameOf.apply(need))),
                        Stream.of(acl(
                                AclPermissionType.DENY, lacking.operation(), lacking.type(), nameOf.apply(lacking)))));
                assertThat(use.tryOn(user, use.maxVersion(), own).errors())
                        .as("%s with all but %s", use, lacking)
                        .singleElement()
                        .isIn(
                                ErrorCode.valueOf(lacking.type() + "_AUTHORIZATION_FAILED"),
                                use.refusal().iterator().next());
                revokeAll();
            }
            add(use.needs().stream().map(need -> allow(need.operation(), need.type(), nameOf.apply(need))));
            assertThat(use.tryOn(user, use.maxVersion(), own).errors())
                    .as("%s", use)
                    .noneMatch(error -> error.name().endsWith("_AUTHORIZATION_FAILED")
                            || use.refusal().contains(error));
            revokeAll();
        }
    }

    @Test
    void whoeverMayDescribeAllElseStillLearnsNoTopicsName() throws Exception {
        add(Stream.of(
                allow(AclOperation.DESCRIBE, ResourceType.CLUSTER, "kafka-cluster"),
                allow(AclOperation.DESCRIBE, ResourceType.GROUP, "*"),
                allow(AclOperation.DESCRIBE, ResourceType.TRANSACTIONAL_ID, "*")));
        assertThat(apisThatNameTheSecret()).isEmpty();

        add(Stream.of(allow(AclOperation.DESCRIBE, ResourceType.TOPIC, SECRET)));
        assertThat(apisThatNameTheSecret())
                .contains(
                        "Metadata",
                        "OffsetFetch",
                        "DescribeGroups",
                        "ConsumerGroupDescribe",
                        "DescribeTransactions",
                        "DescribeLogDirs");
    }

    @Test
    void askingAboutATopicCreatesItOnlyForThoseWhoMayCreateIt() throws Exception {
        Map<String, Object> fresh = Map.of("name", "fresh");
        add(Stream.of(allow(AclOperation.WRITE, ResourceType.TOPIC, "fresh")));
        assertThat(user.ask(Apis.METADATA, 12, fresh).errors()).containsExactly(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
        assertThat(admin.listTopics().names().get()).doesNotContain("fresh");

        add(Stream.of(allow(AclOperation.CREATE, ResourceType.CLUSTER, "kafka-cluster")));
        user.ask(Apis.METADATA, 12, fresh);
        assertThat(admin.listTopics().names().get()).contains("fresh");
    }

    @Test
    void requestIsServedForTheTopicsThatAreAllowedAndShowsNoMore() throws Exception {
        create("mine.b");
        add(Stream.of(
                new AclBinding(
                        new ResourcePattern(ResourceType.TOPIC, "mine_", PatternType.PREFIXED),
                        new AccessControlEntry("User:*", "127.0.0.1", AclOperation.CREATE, AclPermissionType.ALLOW)),
                allow(AclOperation.READ, ResourceType.TOPIC, "mine_a")));
        try (Admin own = Admin.create(node.kafkaClient(ListenerSecurity.PLAINTEXT))) {
            CreateTopicsResult created = own.createTopics(Stream.of("mine_a", "mine_b", "theirs")
                    .map(name -> new NewTopic(name, 1, (short) 1))
                    .toList());

            created.values().get("mine_a").get();
            assertThatThrownBy(created.config("mine_a")::get).hasCauseInstanceOf(TopicAuthorizationException.class);
            assertThatThrownBy(created.values().get("theirs")::get)
                    .hasCauseInstanceOf(TopicAuthorizationException.class);
            assertThatThrownBy(created.values().get("mine_b")::get)
                    .hasCauseInstanceOf(InvalidTopicException.class)
                    .hasMessageNotContaining("mine.b");
            assertThat(own.listTopics().names().get()).containsExactly("mine_a");
            assertThat(own.describeTopics(
                                    List.of("mine_a"), new DescribeTopicsOptions().includeAuthorizedOperations(true))
                            .allTopicNames()
                            .get()
                            .get("mine_a")
                            .authorizedOperations())
                    .containsExactlyInAnyOrder(AclOperation.READ, AclOperation.DESCRIBE, AclOperation.CREATE);
        }
        assertThat(admin.describeAcls(new AclBindingFilter(
                                new ResourcePatternFilter(ResourceType.TOPIC, "mine_c", PatternType.MATCH),
                                AccessControlEntryFilter.ANY))
                        .values()
                        .get())
                .extracting(acl -> acl.pattern().name())
                .containsExactly("mine_");
    }

    @Test
    void userLogsInFromCreationUntilDeletion() throws Exception {
        ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4_096);
        admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion("alice", scram, "wonder")))
                .all()
                .get();
        assertThat(admin.describeUserScramCredentials().all().get().get("alice").credentialInfos())
                .containsExactly(scram);
        assertThat(topicsOfAlice()).isEmpty();

        admin.alterUserScramCredentials(List.of(new UserScramCredentialDeletion("alice", scram.mechanism())))
                .all()
                .get();
        assertThat(admin.describeUserScramCredentials().users().get()).isEmpty();
        assertThatThrownBy(RightsIT::topicsOfAlice).hasCauseInstanceOf(SaslAuthenticationException.class);
    }

    @Test
    void quotasAreFoundByTheirEntities() throws Exception {
        ClientQuotaEntity bob = new ClientQuotaEntity(Map.of("user", "bob"));
        Map<String, String> withDefault = new HashMap<>(bob.entries());
        withDefault.put("client-id", null);
        ClientQuotaEntity eachOfBobs = new ClientQuotaEntity(withDefault);
        setQuota(bob, "producer_byte_rate");
        setQuota(eachOfBobs, "consumer_byte_rate");
        List<ClientQuotaFilterComponent> ofBob = List.of(ClientQuotaFilterComponent.ofEntity("user", "bob"));

        assertThat(admin.describeClientQuotas(ClientQuotaFilter.contains(ofBob))
                        .entities()
                        .get())
                .isEqualTo(
                        Map.of(bob, Map.of("producer_byte_rate", 1e6), eachOfBobs, Map.of("consumer_byte_rate", 1e6)));
        assertThat(admin.describeClientQuotas(ClientQuotaFilter.containsOnly(ofBob))
                        .entities()
                        .get())
                .containsOnlyKeys(bob);
        assertThat(admin.describeClientQuotas(ClientQuotaFilter.contains(
                                List.of(ClientQuotaFilterComponent.ofDefaultEntity("client-id"))))
                        .entities()
                        .get())
                .containsOnlyKeys(eachOfBobs);
        assertThatThrownBy(() -> setQuota(bob, "connection_creation_rate"))
                .hasCauseInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("producer_byte_rate");
    }

    private static void setQuota(ClientQuotaEntity entity, String key) throws Exception {
        admin.alterClientQuotas(
                        List.of(new ClientQuotaAlteration(entity, List.of(new ClientQuotaAlteration.Op(key, 1e6)))))
                .all()
                .get();
    }

    private static Set<String> topicsOfAlice() throws Exception {
        try (Admin alice = Admin.create(node.login("SCRAM-SHA-512", "alice", "wonder"))) {
            return alice.listTopics().names().get();
        }
    }

    private static Set<String> apisThatNameTheSecret() {
        return Use.ALL.stream()
                .filter(use -> GROUPS.stream()
                        .anyMatch(group -> use.versions()
                                .anyMatch(version -> use.tryOn(
                                                user,
                                                version,
                                                new Subject(ABSENT.topic(), secretId, group, TRANSACTION))
                                        .text()
                                        .contains(SECRET))))
                .map(use -> use.api().name())
                .collect(Collectors.toSet());
    }

    private static String blanked(Probe.Reply reply, Subject subject) {
        return reply.message()
                .toString()
                .replace(subject.topic(), "")
                .replace(subject.topicId().toString(), "")
                .replace(subject.group(), "")
                .replace(subject.transactionalId(), "");
    }

    private static UUID create(String topic) throws Exception {
        Uuid id = admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1)))
                .topicId(topic)
                .get();
        return new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits());
    }

    private static void add(Stream<AclBinding> acls) throws Exception {
        admin.createAcls(acls.toList()).all().get();
    }

    private static AclBinding allow(AclOperation operation, ResourceType type, String name) {
        return acl(AclPermissionType.ALLOW, operation, type, name);
    }

    private static AclBinding acl(
            AclPermissionType permission, AclOperation operation, ResourceType type, String name) {
        return new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry(USER, "*", operation, permission));
    }

    private static Map<String, Object> asAdmin(Map<String, String> more) {
        Map<String, Object> settings = node.login("SCRAM-SHA-256", SecuredNode.ADMIN, SecuredNode.PASSWORD);
        settings.putAll(Map.of(
                "bootstrap.servers",
                node.address(ListenerSecurity.SASL_PLAINTEXT),
                "security.protocol",
                "SASL_PLAINTEXT",
                "retry.backoff.ms",
                "10"));
        settings.putAll(more);
        return settings;
    }

    @Test
    void kafkasToolAddsListsAndRemovesAcls() throws Exception {
        Path login = node.workspace()
                .write(
                        "admin.properties",
                        asAdmin(Map.of()).entrySet().stream()
                                .map(setting -> setting.getKey() + "="
                                        + StringEscapeUtils.escapeJava(
                                                setting.getValue().toString()))
                                .toList());
        KafkaTool acls = new KafkaTool(AclCommand::main, node.address(ListenerSecurity.SASL_PLAINTEXT));
        String rule = " --allow-principal User:bob --producer --topic orders --command-config " + login;

        acls.run("--add" + rule);
        assertThat(acls.run("--list --command-config " + login))
                .contains("name=orders", "principal=User:bob, host=*, operation=WRITE");
        acls.run("--remove --force" + rule);
        assertThat(admin.describeAcls(AclBindingFilter.ANY).values().get()).isEmpty();
    }
}
