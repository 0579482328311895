package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.internal.WireTypes;
import io.tideline.client.internal.producer.BatchingProducer;
import io.tideline.protocol.record.RecordBatch;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompressionTest extends OnFakeNodes {
    @ParameterizedTest
    @EnumSource(names = {"GZIP", "LZ4"})
    void recordsKeepTheirOrderAndNumbersThroughSeveralThreadsAndASmallBuffer(Compression codec) {
        List<RecordBatch> log = keepALog();
        Producer<String, String> producer = producer(connect())
                .compression(codec)
                .compressionThreads(4)
                .batchBytes(1000)
                .bufferBytes(20_000)
                .build();
        List<String> values =
                IntStream.range(0, 3000).mapToObj(Integer::toString).toList();

        List<CompletableFuture<Receipt>> sends =
                values.stream().map(value -> producer.send("t", value)).toList();
        producer.flush();

        assertThat(sends).allMatch(CompletableFuture::isDone);
        assertThat(log).allSatisfy(batch -> {
            assertThat(batch.compression()).isEqualTo(WireTypes.typeOf(codec));
            assertThat(batch.checksumMatches()).isTrue();
            assertThat(batch.baseSequence()).isEqualTo(batch.baseOffset());
        });
        assertThat(log.stream()
                        .flatMap(batch -> batch.records().stream())
                        .map(record -> new String(record.value(), UTF_8)))
                .isEqualTo(values);
    }

    @Test
    void loopGoesOnWhileTheCompressorIsBusyAndCloseStillEndsEveryRecord() {
        keepALog();
        BatchingProducer<String, String> producer = (BatchingProducer<String, String>) producer(connect())
                .compression(Compression.GZIP)
                .compressionThreads(1)
                .build();
        producer.send("t", "a").join();
        CompletableFuture<Thread> compressor = new CompletableFuture<>();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        producer.sender().compressor().execute(() -> {
            compressor.complete(Thread.currentThread());
            gate.join();
        });

        assertThat(compressor).succeedsWithin(LIMIT);
        CompletableFuture<Receipt> held = producer.send("t", "b");
        assertThatThrownBy(() -> producer.close(Duration.ofMillis(50)))
                .hasMessageContaining("closed before the record was acknowledged");
        gate.complete(null);

        assertThat(failureOf(held).outcome()).isEqualTo(SendException.Outcome.NOT_WRITTEN);
        assertThat(producer.bufferedBytes()).isZero();
        eventually().until(() -> !compressor.join().isAlive());
    }
}
