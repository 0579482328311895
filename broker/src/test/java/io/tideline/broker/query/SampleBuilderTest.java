package io.tideline.broker.query;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SampleBuilderTest {
    private static final SampleRequest.Builder JSON = SampleRequest.newBuilder().setJudgesJson(true);

    @ParameterizedTest
    @ValueSource(strings = {"{\r\n\"a\": 1\r\n}", "null", " 12 ", "\"Ã©\"", "[1e999]"})
    void jsonIsJudgedByItsBytes(String value) {
        assertThat(sample(JSON, null, value).orElseThrow().getIsJson()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{",
                "\"a\u0001b\"",
                "\"ÿ\"",
                "[\"ÿ\"]",
                "{\"a\":[\"\\q\"]}",
                "{} {}",
                "[1,]",
                "{'a':1}",
                "01",
                "\"open",
                "NaN"
            })
    void soIsWhatOnlyLooksLikeIt(String value) {
        SampledRecord sampledRecord = sample(JSON, null, value).orElseThrow().build();

        assertThat(sampledRecord.hasIsJson()).isTrue();
        assertThat(sampledRecord.getIsJson()).isFalse();
    }

    @Test
    void aLongValueIsJudgedWholeAndSentInPart() {
        String open = "[" + "1,".repeat(3_000) + "1";

        assertThat(sample(JSON, null, open + "]").orElseThrow().getIsJson()).isTrue();
        assertThat(sample(JSON, null, open + "]")
                        .orElseThrow()
                        .getValue()
                        .getStart()
                        .size())
                .isEqualTo(4_096);
        assertThat(sample(JSON, null, open).orElseThrow().getIsJson()).isFalse();
    }

    @Test
    void whatIsTooDeepOrTooLongGetsNoVerdict() {
        assertThat(sample(JSON, null, "[".repeat(5_000) + "]".repeat(5_000))
                        .orElseThrow()
                        .hasIsJson())
                .isFalse();
        assertThat(sample(JSON, null, "1" + " ".repeat(SampleBuilder.MAX_WHOLE_BYTES))
                        .orElseThrow()
                        .hasIsJson())
                .isFalse();
    }

    @Test
    void aKeyMatchesOnlyAsAWhole() {
        String key = "k".repeat(300);
        SampleRequest.Builder request = SampleRequest.newBuilder().setKey(ByteString.copyFromUtf8(key));

        assertThat(sample(request, key, null)).isPresent();
        assertThat(sample(request, key + "k", null)).isEmpty();
        assertThat(sample(request, null, key)).isEmpty();
    }

    @Test
    void textIsFoundBeyondWhatAPageShowsAndARecordTooLongToSearchIsOwnedUpTo() {
        SampleRequest.Builder request = SampleRequest.newBuilder().setText(ByteString.copyFromUtf8("needle"));

        assertThat(sample(request, "a needle", null)).isPresent();
        assertThat(sample(request, null, "x".repeat(50_000) + "needle")
                        .orElseThrow()
                        .getUnsearched())
                .isFalse();
        assertThat(sample(request, "need", "le")).isEmpty();
        assertThat(sample(request, null, "x".repeat(SampleBuilder.MAX_WHOLE_BYTES + 1))
                        .orElseThrow()
                        .getUnsearched())
                .isTrue();
    }

    @Test
    void textIsFoundWhereverAStringWouldFindIt() {
        Random random = new Random(1);
        for (int i = 0; i < 5_000; i++) {
            String text = word(random, 1 + random.nextInt(5));
            String value = word(random, random.nextInt(14));

            assertThat(sample(SampleRequest.newBuilder().setText(ByteString.copyFrom(text, ISO_8859_1)), null, value)
                            .isPresent())
                    .as("%s in %s", text, value)
                    .isEqualTo(value.contains(text));
        }
    }

    private static String word(Random random, int length) {
        StringBuilder word = new StringBuilder();
        random.ints(length, 0, 3).forEach(letter -> word.append("abÿ".charAt(letter)));
        return word.toString();
    }

    /** Each character is one byte. */
    private static Optional<SampledRecord.Builder> sample(SampleRequest.Builder request, String key, String value) {
        SampleBuilder sampler = new SampleBuilder(request.build());
        List<SampledRecord.Builder> wanted = new ArrayList<>();
        new RecordBatchBuilder()
                .add(
                        1,
                        key == null ? null : key.getBytes(ISO_8859_1),
                        value == null ? null : value.getBytes(ISO_8859_1))
                .build()
                .forEachClipped(
                        0,
                        sampler.limits(),
                        record -> wanted.addAll(sampler.sample(record).stream().toList()));
        return wanted.stream().findAny();
    }
}
