package io.tideline.broker.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tideline.broker.startup.StartupException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeFileTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "node.id=2\nlog.dirs=my data/2\n",
                "node.id=2\r\nlog.dirs=my data/2\r\n",
                "node.id=2\rlog.dirs=my data/2",
                "\uFEFFnode.id=2\nlog.dirs=my data/2",
                "\uFEFF# The second node\n\n! of three\nnode.id=2\nlog.dirs=my data/2",
                "  node.id = 2\t\n\tlog.dirs :  my data/2 \u00A0\n",
                "node.id=2\nlog.dirs=my data/2\nnode.id=2\n",
                "node.id 2\nlog.dirs=my\\ data/\\\n    2\n",
                "# a comment is not continued \\\nnode.id \u00A0= 2\r\nlog.dirs=my \\\r\n\tdata/\\u0032"
            })
    void readsTheSameHoweverItWasSaved(String text) throws IOException {
        NodeConfig config = NodeConfig.load(write(text));

        assertThat(config.nodeId()).isEqualTo(2);
        assertThat(config.dataFolder()).isEqualTo(folder.resolve("my data/2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/srv/données/数据", "/home/o'neil/C#/data", "a=b:c"})
    void keepsUnusualPathsAsWritten(String path) throws IOException {
        Path file = write("log.dirs=" + path);

        assertThat(NodeFile.parse(NodeFile.read(file), file, new ConfigProblems()))
                .extracting(SettingAssignment::text)
                .containsExactly(path);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            log.dirs=data\\new         | backslash
            log.dirs=data # fast disk  | line of its own
            log.dirs=data# fast disk   | line of its own
            log.dirs=data ; fast disk  | line of its own
            log.dirs="my data"         | quotes
            log.dirs='data'            | quotes
            log.dirs=“data”            | quotes
            """)
    void refusesAValueThatCouldMeanTwoFolders(String line, String cause) throws IOException {
        Path file = write("node.id=1\n" + line);

        assertThatThrownBy(() -> NodeConfig.load(file))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(file + ", line 2", line, cause);
    }

    @Test
    void contradictionNamesBothLines() throws IOException {
        Path file = write("node.id=1\n\nnode.id=2\n");

        assertThatThrownBy(() -> NodeConfig.load(file))
                .hasMessage(
                        "Cannot use 'node.id=2' (%s, line 3): it is already set to '1' (%s, line 1), so remove one of the two.",
                        file, file);
    }

    @Test
    void continuedLinesAndEscapesAreReadAsKafkaReadsThem() throws IOException {
        NodeConfig config = NodeConfig.load(write("""
                listeners=INSIDE://127.0.0.1:19500,\\
                          OUTSIDE://127.0.0.1:19501
                listener.security.protocol.map: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT
                broker.rack=z\\u00fcrich-a
                """));

        assertThat(config.listeners()).extracting(Listener::name).containsExactly("INSIDE", "OUTSIDE");
        assertThat(config.rack()).isEqualTo("zürich-a");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "log.dirs=data\\~ssl.key.password=hunter2 | makes 'ssl.key.password' a part of 'log.dirs'",
                "super.users=User:a;\\ ~  User:b          | a space follows the backslash",
                "super.users=User:a;~  User:b             | end the line before it with a backslash",
                "log.dirs=C:\\users\\data                 | four hexadecimal digits",
                "hunter2                                  | KEY=VALUE"
            })
    void continuationThatWentWrongIsNamed(String lines, String cause) throws IOException {
        Path file = write(lines.replace('~', '\n'));

        assertThatThrownBy(() -> NodeConfig.load(file))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void oneAttemptNamesEveryProblemOnceAndNothingThatFollowsFromThem() throws IOException {
        Path file = write("""
                listeners="PLAINTEXT://127.0.0.1:9092"
                num.partitions=many
                [kafka]
                log.retension.hours=8760
                zookeeper.connect=localhost:2181
                ssl.keystore.location=node.jks
                group.min.session.timeout.ms=2000000
                jmx.port=19514
                """);

        assertThat(catchThrowable(() -> NodeConfig.load(file)).getMessage().lines())
                .hasSize(8)
                .satisfies(lines -> assertThat(String.join("\n", lines))
                        .contains(
                                "line 1)",
                                "line 2)",
                                "line 3:",
                                "line 4)",
                                "line 5)",
                                "line 6)",
                                "line 7)",
                                "jmx.port"));
    }

    @Test
    void keysOfOtherProgramsAreNamedAndOnlyAMisspeltOneStopsTheStart() throws IOException {
        String strangers = "max.request.size=50000000\njmx.port=19514\nconfluent.balancer.enable=true\n";
        Path misspelt = write(strangers + "log.retension.hours=8760");

        assertThatThrownBy(() -> NodeConfig.load(misspelt))
                .hasMessageContainingAll(
                        "max.request.size", "jmx.port", "confluent.balancer.enable", "write 'log.retention.hours'");
        assertThat(NodeConfig.load(write(strangers)).notices())
                .singleElement()
                .asString()
                .contains("confluent.balancer.enable, jmx.port, max.request.size");
    }

    @Test
    void lineThatAssignsNothingIsRefused() throws IOException {
        Path file = write("[node]\n");

        assertThatThrownBy(() -> NodeConfig.load(file)).hasMessageContainingAll("line 1", "KEY=VALUE");
    }

    @ParameterizedTest
    @CsvSource({"UTF-16,data", "UTF-16LE,data", "ISO-8859-1,données"})
    void otherEncodingsAreNamedAsTheCause(String encoding, String path) throws IOException {
        Path file = Files.writeString(folder.resolve("node.properties"), "log.dirs=" + path, Charset.forName(encoding));

        assertThatThrownBy(() -> NodeConfig.load(file)).hasMessageContainingAll(file.toString(), "save it as UTF-8");
    }

    @Test
    void missingFileAndFolderAreRefused() {
        assertThatThrownBy(() -> NodeConfig.load(folder.resolve("absent")))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("absent", "no such file");
        assertThatThrownBy(() -> NodeConfig.load(folder))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(folder.toString());
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("node.properties"), text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"sasl.jaas.config", "ssl.keystore.password", "listener.name.x.ssl.client.auth", "acme.secret"})
    void lineThatABackslashWouldSwallowIsRefusedAndNotShown(String key) throws IOException {
        Path file = write("broker.rack=r1,\\\n" + key + "=hunter2");

        assertThatThrownBy(() -> NodeConfig.load(file))
                .hasMessageContaining("makes '" + key + "' a part of 'broker.rack'")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void emptyVariableDoesNotUndoTheFile() throws IOException {
        Path file = write("authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer");

        assertThatThrownBy(() -> NodeConfig.load(file, Map.of("TIDELINE_CFG_AUTHORIZER_CLASS_NAME", "")))
                .hasMessageContainingAll("TIDELINE_CFG_AUTHORIZER_CLASS_NAME", "line 1");
    }

    @Test
    void slipIsCaughtAmongKeysThatAreTuning() throws IOException {
        Path file = write("group.consumer.max.sise=5");

        assertThatThrownBy(() -> NodeConfig.load(file)).hasMessageContaining("write 'group.consumer.max.size'");
    }

    @Test
    void kafkasDefaultMayBeSpeltOut() throws IOException {
        Path file = write(
                "group.coordinator.rebalance.protocols=classic,consumer,streams\ngroup.consumer.migration.policy=bidirectional");

        assertThat(NodeConfig.load(file).ignoredKeys()).hasSize(2);
    }
}
