package io.tideline.protocol.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateLimitedLogTest {
    private final List<String> logged = new ArrayList<>();
    private long nowMillis = 1_000_000;
    private final RateLimitedLog log = new RateLimitedLog(3, Duration.ofMinutes(1), () -> nowMillis, logged::add);

    @Test
    void aThousandLinesAtOnceBecomeAFewAndTheNextPeriodLogsAgain() {
        IntStream.range(0, 1_000).forEach(line -> log.add(() -> "line " + line, () -> logged.add("too many")));
        nowMillis += 60_000;
        log.add(() -> log.takeOmitted() + " more");

        assertThat(logged).containsExactly("line 0", "line 1", "line 2", "too many", "997 more");
        assertThat(log.takeOmitted()).isZero();
    }

    @Test
    void lineAboutASubjectIsRepeatedOnlyAfterAPeriod() {
        log.addOnce("a", () -> "first");
        nowMillis += 59_000;
        log.addOnce("a", () -> "second");
        nowMillis += 1_000;
        log.addOnce("a", () -> "third");

        assertThat(logged).containsExactly("first", "third");
    }

    @Test
    void manySubjectsCannotFloodTheLog() {
        IntStream.range(0, 100).forEach(host -> log.addOnce("host " + host, () -> "host " + host));

        assertThat(logged).hasSize(3);
    }

    @Test
    void clockThatIsSetBackDoesNotSilenceTheLog() {
        IntStream.range(0, 4).forEach(line -> log.add(() -> "before"));
        nowMillis -= 3_600_000;
        log.add(() -> "after");

        assertThat(logged).endsWith("after");
    }
}
