package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.protocol.Endpoint;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApiTest {
    @AutoClose
    private final Tideline tideline = Tideline.connect("127.0.0.1:1");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ",",
                "localhost",
                "localhost:",
                "host:0",
                "host:65536",
                "kafka://host:9092",
                "a:1;b:2",
                "::1:9092"
            })
    void badAddressIsRefusedAtOnce(String addresses) {
        assertThatThrownBy(() -> Tideline.connect(addresses))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("such as 127.0.0.1:9092");
    }

    @Test
    void addressesMayBeTypedWithSpacesAndATrailingComma() {
        assertThat(Tideline.connect(" a.example:1 , [::1]:2,\r\n").settings().bootstrap())
                .containsExactly(new Endpoint("a.example", 1), new Endpoint("::1", 2));
    }

    @Test
    void optionsThatCannotWorkAreRefusedByName() {
        assertRefused(
                "Acks.ALL",
                () -> OnFakeNodes.producer(tideline)
                        .acks(Acks.LEADER)
                        .idempotent(true)
                        .build());
        assertRefused(
                "linger must be shorter",
                () -> OnFakeNodes.producer(tideline)
                        .linger(Duration.ofMinutes(3))
                        .build());
        assertRefused(
                "batchBytes must be from 1",
                () -> OnFakeNodes.producer(tideline).batchBytes(0));
        assertRefused(
                "deliveryTimeout must be from 1 ms",
                () -> OnFakeNodes.producer(tideline).deliveryTimeout(Duration.ZERO));
        assertRefused(
                "without a group",
                () -> OnFakeNodes.consumer(tideline)
                        .assignor(Assignor.ROUND_ROBIN)
                        .build());
        assertRefused(
                "without compression",
                () -> OnFakeNodes.producer(tideline).compressionThreads(2).build());
        assertRefused(
                "without a group",
                () -> OnFakeNodes.consumer(tideline).instanceId("a").build());
        assertRefused(
                "use serverAssignor",
                () -> member(GroupProtocol.CONSUMER).assignor(Assignor.RANGE).build());
        assertRefused(
                "drop sessionTimeout",
                () -> member(GroupProtocol.CONSUMER)
                        .sessionTimeout(Duration.ofSeconds(9))
                        .build());
        assertRefused(
                "needs GroupProtocol.CONSUMER",
                () -> member(GroupProtocol.CLASSIC).serverAssignor("range").build());
        assertRefused("group's id", () -> OnFakeNodes.consumer(tideline).group(""));
        assertRefused(
                "sessionTimeout must be from",
                () -> OnFakeNodes.consumer(tideline).sessionTimeout(Duration.ofDays(30)));
        assertRefused("before 1970", () -> OutgoingRecord.of("t", "k", "v").withTimestamp(Instant.ofEpochMilli(-1)));
        assertRefused("counted from 0", () -> OutgoingRecord.of("t", "k", "v").withPartition(-1));
    }

    @Test
    void misuseOfAConsumerSaysWhatToDo() {
        Consumer<String, String> alone = OnFakeNodes.consumer(tideline).build();
        assertThatThrownBy(() -> alone.poll(Duration.ZERO)).hasMessageContaining("Subscribe, or assign");
        assertThatThrownBy(() -> alone.subscribe("t")).hasMessageContaining("needs a group");
        assertThatThrownBy(alone::commit).hasMessageContaining("needs a group");
        assertThatThrownBy(() -> alone.seek(FakeNode.PARTITION, 0)).hasMessageContaining("t-0 is not assigned");

        Consumer<String, String> member =
                OnFakeNodes.consumer(tideline).group("g").build();
        member.subscribe("t");
        assertThatThrownBy(() -> member.assign(List.of(FakeNode.PARTITION))).hasMessageContaining("unsubscribe before");
    }

    @Test
    void publicSignaturesNameNothingInternal() throws Exception {
        Path classes =
                Path.of(Tideline.class.getResource("Tideline.class").toURI()).getParent();
        List<String> signatures = new ArrayList<>();
        try (Stream<Path> files = Files.list(classes)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Class<?> type = Class.forName(
                        "io.tideline.client." + file.getFileName().toString().replace(".class", ""));
                if (Modifier.isPublic(type.getModifiers())
                        && Modifier.isPublic(type.getNestHost().getModifiers())) {
                    Stream.concat(Stream.of(type.getMethods()), Stream.of(type.getConstructors()))
                            .map(Executable::toGenericString)
                            .forEach(signatures::add);
                }
            }
        }
        assertThat(signatures)
                .isNotEmpty()
                .noneMatch(signature -> signature.contains("io.tideline.protocol")
                        || signature.contains("io.netty")
                        || signature.contains("io.tideline.client.internal")
                        || signature.contains("io.tideline.certificates"));
    }

    private ConsumerBuilder<String, String> member(GroupProtocol protocol) {
        return OnFakeNodes.consumer(tideline).group("g").groupProtocol(protocol);
    }

    private static void assertRefused(String naming, ThrowingCallable use) {
        assertThatThrownBy(use).isInstanceOf(IllegalArgumentException.class).hasMessageContaining(naming);
    }
}
