package io.tideline.broker.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.topic.TopicCleaning;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeConfigTest {
    private static final String THREE_VOTERS = "1@alpha:7001, 2@beta:7002, 3@gamma:7003";

    @Test
    void defaultsMakeOneNodeOnLoopback() {
        NodeConfig config = NodeConfig.of(Map.of());

        assertThat(config.nodeId()).isEqualTo(1);
        assertThat(config.dataFolder()).isEqualTo(Path.of("tideline-data/server-1"));
        assertThat(config.clientListener()).isEqualTo(loopback(9092));
        assertThat(config.advertisedListener()).isEqualTo(loopback(9092));
        assertThat(config.voters()).isEqualTo(Map.of(1, loopback(9192)));
        assertThat(config.numPartitions()).isEqualTo(1);
        assertThat(config.defaultReplicationFactor()).isEmpty();
        assertThat(config.minInSyncReplicas()).isEmpty();
        assertThat(config.autoCreateTopics()).isTrue();
        assertThat(config.listenerLimits().maxIdle()).isEqualTo(Duration.ofMinutes(10));
        assertThat(config.replicas().lagLimit()).isEqualTo(Duration.ofSeconds(10));
        assertThat(config.listenerLimits().maxFrameBytes()).isEqualTo(104_857_600);
    }

    @Test
    void givenValuesReplaceDefaults() {
        NodeConfig config = NodeConfig.of(Map.of(
                "num.partitions", "12",
                "default.replication.factor", "3",
                "min.insync.replicas", "2",
                "auto.create.topics.enable", "FALSE",
                "connections.max.idle.ms", "5000",
                "replica.lag.time.max.ms", "250",
                "socket.request.max.bytes", "4096"));

        assertThat(config.numPartitions()).isEqualTo(12);
        assertThat(config.defaultReplicationFactor()).hasValue(3);
        assertThat(config.minInSyncReplicas()).hasValue(2);
        assertThat(config.autoCreateTopics()).isFalse();
        assertThat(config.listenerLimits().maxIdle()).isEqualTo(Duration.ofSeconds(5));
        assertThat(config.replicas().lagLimit()).isEqualTo(Duration.ofMillis(250));
        assertThat(config.listenerLimits().maxFrameBytes()).isEqualTo(4096);
    }

    @Test
    void otherListenersFollowTheClientPortButStayOnLoopback() {
        NodeConfig config = NodeConfig.of(Map.of("listeners", "PLAINTEXT://[::1]:7000"));

        assertThat(config.advertisedListener()).isEqualTo(new Endpoint("::1", 7000));
        assertThat(config.peerListener()).isEqualTo(loopback(7100));
        assertThat(config.raftListener()).isEqualTo(loopback(7200));
        assertThat(config.httpListener()).isEqualTo(loopback(7300));
    }

    @Test
    void emptyHostMeansLoopback() {
        assertThat(NodeConfig.of(Map.of("listeners", "PLAINTEXT://:7000")).clientListener())
                .isEqualTo(loopback(7000));
    }

    @Test
    void voterTakesItsPeerListenerFromTheListAndAnotherNodeFromItsClientListener() {
        NodeConfig voter = trusting("node.id", "2", "controller.quorum.voters", THREE_VOTERS);
        NodeConfig other = trusting(
                "node.id", "4", "controller.quorum.voters", THREE_VOTERS, "listeners", "PLAINTEXT://delta:9092");

        assertThat(voter.peerListener()).isEqualTo(new Endpoint("beta", 7002));
        assertThat(voter.raftListener()).isEqualTo(new Endpoint("beta", 9292));
        assertThat(other.advertisedPeerListener()).isEqualTo(new Endpoint("delta", 9192));
    }

    @Test
    void peersDialWhatIsAdvertisedWhereverTheNodeBinds() {
        NodeConfig config = trusting("controller.quorum.voters", THREE_VOTERS, "peer.listener", "0.0.0.0:9192");

        assertThat(config.advertisedPeerListener()).isEqualTo(new Endpoint("alpha", 7001));
        assertThat(config.raftListener()).isEqualTo(new Endpoint("0.0.0.0", 9292));
        assertThat(config.advertisedRaftListener()).isEqualTo(new Endpoint("alpha", 9292));
        assertThat(trusting("advertised.raft.listener", "gateway:1").advertisedRaftListener())
                .isEqualTo(new Endpoint("gateway", 1));
    }

    @Test
    void loneVoterIsListedAtItsPeerListener() {
        assertThat(trusting("node.id", "7", "peer.listener", "alpha:7001").voters())
                .isEqualTo(Map.of(7, new Endpoint("alpha", 7001)));
    }

    @Test
    void wildcardCanBeBoundWhenSomethingElseIsAdvertised() {
        NodeConfig config =
                trusting("listeners", "PLAINTEXT://0.0.0.0:9092", "advertised.listeners", "PLAINTEXT://alpha:443");

        assertThat(config.clientListener()).isEqualTo(new Endpoint("0.0.0.0", 9092));
        assertThat(config.advertisedListener()).isEqualTo(new Endpoint("alpha", 443));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            node.id                   | -1                            | from 0 to
            node.id                   | 99999999999999999999          | from 0 to
            num.partitions            | 0                             | from 1 to
            num.partitions            | ''                            | give it a value
            connections.max.idle.ms   | 10m                           | digits alone
            socket.request.max.bytes  | 104857601                     | to 104857600
            auto.create.topics.enable | yes                           | true or false
            log.dirs                  | /a,/b                         | one data folder
            log.dirs                  | ~/data                        | not expanded
            log.dirs                  | /srv/${USER}                  | not expanded
            listeners                 | localhost:9092                | PLAINTEXT://HOST:PORT
            listeners                 | SSL://:9093                   | ssl.certificate.location
            listeners                 | PLAINTEXT://:1,PLAINTEXT://:2 | its own name
            listeners                 | PLAINTEXT://:0                | port from 1 to 65535
            listeners                 | PLAINTEXT://0.0.0.0:9092      | advertised.listeners
            advertised.listeners      | PLAINTEXT://[::]:9092         | wildcard
            advertised.peer.listener  | 0.0.0.0:7000                  | wildcard
            advertised.raft.listener  | [0:0:0:0:0:0:0:0]:7000        | wildcard
            raft.listener             | ::1:7000                      | in brackets
            raft.listener             | localhost:9092                | has port 9092 too
            http.listener             | 0.0.0.0:9192                  | has port 9192 too
            controller.quorum.voters  | a:1                           | ID@HOST:PORT
            controller.quorum.voters  | 1@a:1,2@b:1                   | 1, 3 or 5
            controller.quorum.voters  | 1@a:1,1@b:1,3@c:1             | voter 1 is listed twice
            controller.quorum.voters  | 1@a:1,2@A:1,3@c:1             | A:1 is listed twice
            controller.quorum.voters  | 1@0.0.0.0:7000                | wildcard
            """)
    void refusalNamesKeyValueAndFix(String key, String value, String fix) {
        assertThatThrownBy(() -> NodeConfig.of(Map.of(key, value)))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("'" + key + "=" + value + "'", fix);
    }

    @Test
    void defaultThatCannotWorkIsRefusedAsADefault() {
        assertThatThrownBy(() -> NodeConfig.of(Map.of("listeners", "PLAINTEXT://:65300")))
                .hasMessageContainingAll("http.listener=127.0.0.1:65600", "the default");
    }

    @Test
    void voterMayKeepRatisOnLoopbackOnlyIfTheOthersShareItsHost() {
        assertThatThrownBy(() -> trusting(
                        "controller.quorum.voters", "1@a:7001,2@a:7002,3@b:7003", "raft.listener", "127.0.0.1:9292"))
                .hasMessageContainingAll("raft.listener=127.0.0.1:9292", "voter 3 is on another host");

        assertThat(trusting("controller.quorum.voters", "1@a:7001,2@a:7002,3@a:7003", "raft.listener", "127.0.0.1:9292")
                        .raftListener())
                .isEqualTo(new Endpoint("127.0.0.1", 9292));
    }

    @Test
    void nodeMayNotTakeAnotherVotersAddress() {
        assertThatThrownBy(() -> NodeConfig.of(Map.of("node.id", "4", "controller.quorum.voters", "1@localhost:9192")))
                .hasMessageContaining("the address of voter 1 and this is node 4");
    }

    @ParameterizedTest
    @CsvSource({"logs.dirs,log.dirs", "listener,listeners", "NODE_ID,node.id", "num.partitons,num.partitions"})
    void misspeltKeyIsGivenItsNearestName(String typed, String meant) {
        assertThatThrownBy(() -> NodeConfig.of(Map.of(typed, "1")))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("'" + typed + "'", "write '" + meant + "'");
    }

    @Test
    void unknownKeyGetsNoWildGuessAndKeepsItsValueSecret() {
        assertThatThrownBy(() -> NodeConfig.of(Map.of("my.api.token", "hunter2")))
                .hasMessageContaining("'my.api.token'")
                .hasMessageNotContainingAny("hunter2", "if you meant");
    }

    @Test
    void describesSetDerivedAndAbsentValues() {
        assertThat(NodeConfig.of(Map.of("num.partitions", "6")).description().settings())
                .contains(
                        new DescribedSetting(
                                "num.partitions", "6", "1", true, SettingType.INT, Settings.NUM_PARTITIONS.doc()),
                        new DescribedSetting(
                                "raft.listener",
                                "127.0.0.1:9292",
                                "127.0.0.1:9292",
                                false,
                                SettingType.STRING,
                                Settings.RAFT_LISTENER.doc()),
                        new DescribedSetting(
                                "default.replication.factor",
                                null,
                                null,
                                false,
                                SettingType.INT,
                                Settings.DEFAULT_REPLICATION_FACTOR.doc()));
    }

    @Test
    void theFinestUnitOfRetentionWins() {
        Map<String, String> settings = new HashMap<>();
        assertThat(NodeConfig.of(settings).topicDefaults()).isEmpty();
        settings.put("log.retention.hours", "2");
        assertThat(NodeConfig.of(settings).topicDefaults()).containsExactly(Map.entry("retention.ms", "7200000"));
        settings.put("log.retention.minutes", "-1");
        assertThat(NodeConfig.of(settings).topicDefaults()).containsExactly(Map.entry("retention.ms", "-1"));
        settings.put("log.retention.ms", "31536000000");
        assertThat(NodeConfig.of(settings).topicDefaults()).containsExactly(Map.entry("retention.ms", "31536000000"));
    }

    @Test
    void aTopicsOwnSettingOutweighsTheNodesAndEachDefaultIsTheTopics() {
        Map<String, String> defaults = new HashMap<>();
        NodeConfig.of(Map.of()).description().settings().stream()
                .filter(setting -> setting.name().startsWith("log.") && setting.value() != null)
                .forEach(setting -> defaults.put(setting.name(), setting.value()));
        assertThat(TopicConfig.DEFAULTS.cleaning(NodeConfig.of(defaults).topicDefaults()))
                .isEqualTo(TopicConfig.DEFAULTS.cleaning(Map.of()));

        TopicCleaning cleaning = TopicConfig.of(Map.of("retention.ms", "5"), OptionalInt.empty())
                .cleaning(NodeConfig.of(Map.of("log.retention.ms", "6", "log.retention.bytes", "7"))
                        .topicDefaults());
        assertThat(cleaning.retentionMillis()).isEqualTo(5);
        assertThat(cleaning.retentionBytes()).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "log.retention.hours|-2|from -1",
                "log.retention.bytes|10GB|digits alone",
                "log.cleaner.max.compaction.lag.ms|0|from 1",
                "log.retention.ms|9223372036854775808|digits alone",
                "log.cleaner.min.cleanable.ratio|0,5|decimal point",
                "log.cleaner.min.cleanable.ratio|1.5|from 0 to 1",
                "group.consumer.heartbeat.interval.ms|45000|group.consumer.session.timeout.ms",
                "group.min.session.timeout.ms|2000000|group.max.session.timeout.ms"
            })
    void refusesCleaningAndGroupSettingsThatMakeNoSense(String key, String value, String advice) {
        assertThatThrownBy(() -> NodeConfig.of(Map.of(key, value)))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(key, advice);
    }

    @Test
    void documentationHoldsExactlyTheTable() throws IOException {
        String table = Settings.all().stream()
                .map(setting -> "| `%s` | %s | %s |\n"
                        .formatted(setting.name(), setting.fallback().doc(), setting.doc()))
                .collect(Collectors.joining("", "| Key | Default | Meaning |\n|---|---|---|\n", "\n"));

        Path page = Path.of("../docs/configuration.md");
        if (Boolean.getBoolean("writeDocs")) {
            Files.writeString(
                    page,
                    Files.readString(page)
                            .replaceFirst(
                                    "\\| Key \\| Default \\| Meaning \\|\n(\\|.*\n)+\n",
                                    Matcher.quoteReplacement(table)));
        }

        assertThat(Files.readString(page))
                .as("Run this test with -DwriteDocs=true to renew the table")
                .contains(table);
    }

    private static NodeConfig trusting(String... pairs) {
        Map<String, String> settings = new HashMap<>(Map.of("allow.unauthenticated.network.access", "true"));
        for (int i = 0; i < pairs.length; i += 2) {
            settings.put(pairs[i], pairs[i + 1]);
        }
        return NodeConfig.of(settings);
    }

    private static Endpoint loopback(int port) {
        return new Endpoint("127.0.0.1", port);
    }
}
