package io.tideline.coordinator.group.assignment;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.TopicConfig;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegexTest {
    private final Queue<Runnable> later = new ArrayDeque<>();
    private final TopicMatcher matcher = new TopicMatcher((task, delayMillis) -> later.add(task));
    private long version;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "((a{1000}){1000}){1000}",
                "(a{1,100}){,}(b{100}){0,100}",
                "a{100}\\Q\\E{100}",
                "a{100}(?i){100}",
                "(a{100}[)(]){100}",
                "(?i)\\x{1c80}",
                "(?i)\u1c80",
                "(a",
                "a(?=b)",
                "(a)\\1"
            })
    void whatIsHugeOrNotRe2IsRefused(String regex) {
        assertThat(RegexLimits.objection(regex)).isPresent();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "(?i)orders\\..*",
                "t-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
                "\\pL+",
                "(?i)[\\000-\\777]",
                "(a+)+b"
            })
    void ordinaryExpressionsAreAccepted(String regex) {
        assertThat(RegexLimits.objection(regex)).isEmpty();
    }

    @Test
    void theDeepestExpressionsThatAreAcceptedCanBeMatched() {
        ClusterImage image = imageOf(Stream.of("a"));
        for (String regex :
                List.of("(".repeat(999) + "a" + ")".repeat(999), "a?".repeat(1_000), "(a*){398}", "a{0,1000}")) {
            assertThat(RegexLimits.objection(regex)).isEmpty();
            TopicMatcher.Search search = matcher.search(regex);
            search.advance(image);
            assertThat(search.matches()).containsExactly("a");
        }
    }

    @Test
    void aCostlyExpressionIsMatchedInPiecesAndTakesTurns() {
        ClusterImage image = imageOf(IntStream.range(0, 40).mapToObj(number -> "a".repeat(200) + number));
        TopicMatcher.Search costly = matcher.search("(a*){300}[0-9]+");
        TopicMatcher.Search cheap = matcher.search("a+7");

        assertThat(costly.advance(image)).isFalse();
        assertThat(cheap.advance(image)).isFalse();
        later.remove().run();
        later.remove().run();
        assertThat(cheap.advance(image)).isTrue();
        assertThat(costly.advance(image)).isFalse();

        while (!later.isEmpty()) {
            later.remove().run();
        }
        assertThat(costly.advance(image)).isTrue();
        assertThat(costly.matchCount()).isEqualTo(40);
        assertThat(cheap.matchCount()).isOne();
    }

    @Test
    void namesOfDeletedTopicsAreForgottenOnceThereAreMany() {
        TopicMatcher.Search search = matcher.search("t.*");
        search.advance(imageOf(IntStream.range(0, 1_100).mapToObj(number -> "t" + number)));

        assertThat(search.advance(imageOf(Stream.of("other", "t5")))).isTrue();

        assertThat(search.matches()).containsExactly("t5");
    }

    private ClusterImage imageOf(Stream<String> names) {
        ClusterImage image = ClusterImage.blank("cluster", ++version);
        for (String name : names.toList()) {
            Topic topic = new Topic(
                    new UUID(1, image.topics().size()),
                    name,
                    List.of(new PartitionMetadata(List.of(1), List.of(1), 1, 0, 1, 0)),
                    TopicConfig.of(Map.of(), OptionalInt.empty()));
            image = image.with(
                    MetadataRecord.newBuilder().setTopic(topic.encode()).build());
        }
        return image;
    }
}
