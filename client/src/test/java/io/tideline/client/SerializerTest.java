package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.protocol.message.Apis;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SerializerTest extends OnFakeNodes {
    record Order(String item, int count) {}

    private static final ObjectMapper MAPPER = new ObjectMapper();

    @Test
    void numbersAndUuidsAreTheBytesOfKafkasSerializers() throws Exception {
        assertAlike(Serdes.Short(), Serializer.int16(), Deserializer.int16(), (short) -258);
        assertAlike(Serdes.Integer(), Serializer.int32(), Deserializer.int32(), -16_909_060);
        assertAlike(Serdes.Long(), Serializer.int64(), Deserializer.int64(), Long.MIN_VALUE + 258);
        assertAlike(Serdes.Float(), Serializer.float32(), Deserializer.float32(), -0.1f);
        assertAlike(Serdes.Double(), Serializer.float64(), Deserializer.float64(), Math.PI);
        assertAlike(Serdes.UUID(), Serializer.uuid(), Deserializer.uuid(), new UUID(-2, 7));
    }

    @Test
    void numberOfAnotherWidthIsRefusedAndNotCut() {
        assertThatThrownBy(() -> Deserializer.int32().deserialize(new byte[8]))
                .hasMessage("It has 8 bytes, and this type has 4");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"1-2-3-4-5", "123456789-234-1234-1234-123456789012", "+2345678-1234-1234-1234-123456789012"})
    void textThatOnlyResemblesAUuidIsRefused(String text) {
        assertThatThrownBy(() -> Deserializer.uuid().deserialize(text.getBytes(UTF_8)))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void jsonIsWrittenAndReadByTheMapper() throws Exception {
        byte[] json = JacksonJson.<List<Order>>serializer(MAPPER).serialize(List.of(new Order("thé", 2)));

        assertThat(json).asString(UTF_8).isEqualTo("[{\"item\":\"thé\",\"count\":2}]");
        assertThat(JacksonJson.deserializer(MAPPER, new TypeReference<List<Order>>() {})
                        .deserialize(json))
                .containsExactly(new Order("thé", 2));
        assertThat(JacksonJson.deserializer(MAPPER, Order.class).deserialize("\uFEFF{\"count\":1}\r\n".getBytes(UTF_8)))
                .isEqualTo(new Order(null, 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{\"count\":1}{\"count\":2}", "{\"count\":"})
    void jsonThatIsNotOneValueMakesTheRecordUnreadable(String text) {
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, text)));
        Consumer<String, Order> consumer =
                atOffsetZero(connect().consumer(Deserializer.string(), JacksonJson.deserializer(MAPPER, Order.class)));

        assertThatThrownBy(() -> consumer.poll(LIMIT))
                .isInstanceOf(UnreadableRecordException.class)
                .hasMessageContaining("offset 0 of t-0");
    }

    @Test
    void serializerOfKafkasThatUsesTheTopicAndTheHeadersCanBeAdapted() {
        keepALog();
        org.apache.kafka.common.serialization.Serializer<String> registry =
                new org.apache.kafka.common.serialization.StringSerializer() {
                    @Override
                    public byte[] serialize(
                            String topic, org.apache.kafka.common.header.Headers headers, String value) {
                        headers.add("schema", (topic + "-value").getBytes(UTF_8));
                        return serialize(topic, value);
                    }
                };
        ContextualSerializer<String> values = (topic, headers, value) -> {
            RecordHeaders added = new RecordHeaders();
            byte[] bytes = registry.serialize(topic, added, value);
            added.forEach(header -> headers.add(new Header(header.key(), header.value())));
            return bytes;
        };
        ContextualSerializer<String> keys =
                (topic, headers, key) -> (key + " after " + headers.get(0).text()).getBytes(UTF_8);
        ContextualDeserializer<String> described = (topic, headers, bytes) -> new String(bytes, UTF_8) + " in " + topic
                + " as " + Header.last(headers, "schema").orElseThrow().text();
        OutgoingRecord<String, String> sent = OutgoingRecord.of("t", "k", "v").withHeader(Header.of("own", "mine"));

        connect().producer(keys, values).build().send(sent).join();

        ReceivedRecord<String, String> received = atOffsetZero(connect().consumer(Deserializer.string(), described))
                .poll(LIMIT)
                .get(0);
        assertThat(received.key()).isEqualTo("k after mine");
        assertThat(received.value()).isEqualTo("v in t as t-value");
        assertThat(received.headers()).extracting(Header::name).containsExactly("own", "schema");
        assertThat(sent.headers()).hasSize(1);
    }

    @Test
    void headersAreFoundAndDroppedByName() {
        List<Header> headers = List.of(Header.of("hop", "1"), new Header("flag", null), Header.of("hop", "2"));
        ReceivedRecord<String, String> received = new ReceivedRecord<>(FakeNode.PARTITION, 0, 0, "k", "v", headers);
        OutgoingRecord<String, String> forwarded =
                OutgoingRecord.of("t", "k", "v").withHeaders(headers);

        assertThat(List.of(received.header("hop"), forwarded.header("hop"))).containsOnly(Optional.of(headers.get(2)));
        assertThat(List.of(received.headersNamed("hop"), forwarded.headersNamed("hop")))
                .containsOnly(List.of(headers.get(0), headers.get(2)));
        assertThat(received.header("Hop")).isEmpty();
        assertThat(forwarded.withoutHeader("hop").headers()).containsExactly(new Header("flag", null));
    }

    private static <T> void assertAlike(
            Serde<T> kafkas, Serializer<T> serializer, Deserializer<T> deserializer, T value) throws Exception {
        byte[] bytes = kafkas.serializer().serialize("t", value);
        assertThat(serializer.serialize(value)).isEqualTo(bytes);
        assertThat(deserializer.deserialize(bytes)).isEqualTo(value);
    }
}
