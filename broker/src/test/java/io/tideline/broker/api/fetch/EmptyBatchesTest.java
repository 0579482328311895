package io.tideline.broker.api.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.record.BatchRewriter;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In a layout, each character is a batch of one offset: {@code r} has a record, and {@code -} has none. */
class EmptyBatchesTest {
    @ParameterizedTest
    @CsvSource({"--r, 2", "r-r, 0 2", "r---r-r, 0 4 6", "r--, 0 2", "---, 2"})
    void onlyAnEmptyBatchThatEndsTheAnswerStays(String layout, String offsets) {
        ByteBuf read = batches(layout);

        ByteBuf sent = EmptyBatches.dropAllButLast(read);

        assertThat(RecordBatch.split(sent)).allMatch(RecordBatch::checksumMatches);
        assertThat(RecordBatch.split(sent).stream()
                        .map(batch -> Long.toString(batch.baseOffset()))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(offsets);
        assertThat(read.refCnt()).isZero();
        assertThat(sent.release()).isTrue();
    }

    @Test
    void anAnswerWithNothingToDropIsNotCopied() {
        ByteBuf read = batches("rr-");

        assertThat(EmptyBatches.dropAllButLast(read)).isSameAs(read);
        assertThat(read.release()).isTrue();
    }

    /** In pieces, as a long poll gathers them. */
    private static ByteBuf batches(String layout) {
        ByteBuf[] pieces = new ByteBuf[layout.length()];
        for (int offset = 0; offset < pieces.length; offset++) {
            RecordBatch batch = layout.charAt(offset) == '-'
                    ? BatchRewriter.gap(offset, offset + 1L, 0)
                    : new RecordBatchBuilder().add(0, null, new byte[1]).build();
            batch.assign(offset, 0);
            pieces[offset] = batch.bytes();
        }
        return Unpooled.wrappedBuffer(pieces);
    }
}
