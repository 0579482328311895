package io.tideline.broker.api.produce;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CodecThreadsTest {
    private static final Duration LIMIT = Duration.ofSeconds(30);

    @Test
    void resultsThatWaitForTheDiskHoldUpTheNextCompressionButNoInflating() {
        try (CodecThreads codecs = new CodecThreads(1 << 20)) {
            CompletableFuture<CodecThreads.Room> first = new CompletableFuture<>();
            CompletableFuture<CodecThreads.Room> second = new CompletableFuture<>();
            CompletableFuture<Void> inflated = new CompletableFuture<>();
            codecs.compress(Long.MAX_VALUE, first::complete);
            assertThat(first)
                    .succeedsWithin(LIMIT)
                    .extracting(room -> room.bytes)
                    .isEqualTo(1 << 20);

            codecs.compress(1, second::complete);
            codecs.inflate(() -> inflated.complete(null));
            assertThat(inflated).succeedsWithin(LIMIT);
            assertThat(second).failsWithin(Duration.ofMillis(200));

            first.join().giveBack();
            assertThat(second).succeedsWithin(LIMIT);
        }
    }
}
