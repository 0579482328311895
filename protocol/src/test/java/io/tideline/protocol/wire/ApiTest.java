package io.tideline.protocol.wire;

import static io.tideline.protocol.message.Apis.FETCH;
import static io.tideline.protocol.message.Apis.LIST_OFFSETS;
import static io.tideline.protocol.message.Apis.METADATA;
import static io.tideline.protocol.message.Apis.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.protocol.Damage;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.FetchResponse.FetchableTopicResponse;
import io.tideline.protocol.message.FetchResponse.PartitionData;
import io.tideline.protocol.message.ListOffsetsResponse;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.ProduceRequest;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ApiTest {
    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false);

    @AfterEach
    void everyBufferWasReleased() {
        assertThat(allocator.metric().usedHeapMemory() + allocator.metric().usedDirectMemory())
                .isZero();
    }

    @Test
    void largeRecordsAreSharedWithTheFrameAndSmallOnesCopied() {
        ByteBuf large = records(MessageWriter.MIN_SHARED_RECORD_BYTES);
        ByteBuf small = records(100);
        FetchResponse response = fetchResponse("orders", large, small);

        ByteBuf frame = FETCH.writeResponse(allocator, 12, 7, response);
        response.releaseRecords();

        assertThat(large.refCnt()).isOne();
        assertThat(small.refCnt()).isZero();
        assertThat(ResponseHeader.read(frame.skipBytes(4))).isEqualTo(new ResponseHeader(7));
        assertThat(FETCH.readResponse(frame, 12).responses().get(0).partitions())
                .extracting(partition -> partition.records().readableBytes())
                .containsExactly(MessageWriter.MIN_SHARED_RECORD_BYTES, 100);
        frame.release();
    }

    @Test
    void failedWriteRetainsNothing() {
        ByteBuf large = records(10_000);
        FetchResponse unwritable = FetchResponse.builder()
                .responses(List.of(
                        fetchResponse("orders", large).responses().get(0),
                        fetchResponse("x".repeat(40_000)).responses().get(0)))
                .build();

        assertThatThrownBy(() -> FETCH.writeResponse(allocator, 12, 7, unwritable))
                .hasMessageContaining("40000 bytes");
        assertThat(large.release()).isTrue();
    }

    @Test
    void recordsAreReadAsUnretainedSlicesAndLeftoverBytesIgnored() {
        ByteBuf frame = Unpooled.buffer().writeShort(-1).writeShort(1).writeInt(1000);
        frame.writeInt(1).writeShort(0).writeInt(1).writeInt(0).writeInt(1).writeByte(5);
        int recordsAt = frame.writerIndex() - 1;
        frame.writeLong(-1);

        ProduceRequest request = PRODUCE.readRequest(frame, 3);
        frame.setByte(recordsAt, 6);

        assertThat(request.topicData().get(0).partitionData().get(0).records())
                .isEqualTo(Unpooled.wrappedBuffer(new byte[] {6}));
        assertThat(frame.refCnt()).isOne();
    }

    @Test
    void clientIdMayBeNull() {
        ByteBuf frame = METADATA.writeRequest(
                allocator, 12, 7, null, MetadataRequest.builder().build());

        assertThat(RequestHeader.read(frame.skipBytes(4))).isEqualTo(new RequestHeader((short) 3, (short) 12, 7, null));
        frame.release();
    }

    @Test
    void responseLeavesOutWhatItsVersionLacks() {
        ByteBuf frame = LIST_OFFSETS.writeResponse(allocator, 1, 7, new ListOffsetsResponse(500, List.of()));

        assertThat(LIST_OFFSETS.readResponse(frame.skipBytes(8), 1).throttleTimeMs())
                .isZero();
        frame.release();
    }

    @Test
    void requestIsNotWrittenAtAVersionThatWouldChangeItsMeaning() {
        MetadataRequest doNotCreate =
                MetadataRequest.builder().allowAutoTopicCreation(false).build();
        MetadataRequest allTopics = MetadataRequest.builder().topics(null).build();

        assertThatThrownBy(() -> METADATA.writeRequest(allocator, 3, 7, null, doNotCreate))
                .hasMessage("'allowAutoTopicCreation' is set, and version 3 cannot carry it");
        assertThatThrownBy(() -> METADATA.writeRequest(allocator, 0, 7, null, allTopics))
                .hasMessage("'topics' cannot be null in version 0");
        assertThatThrownBy(() -> METADATA.writeRequest(allocator, 99, 7, null, allTopics))
                .hasMessageContaining("no version 99");
    }

    @Test
    void arrayBeyondItsFrameIsRefusedBeforeAnythingIsAllocatedForIt() {
        ByteBuf frame = Unpooled.buffer().writeInt(200_000).writeZero(100);

        long allocated =
                Damage.heapBytesAllocatedBy(() -> assertThatThrownBy(() -> METADATA.readRequest(frame.slice(), 1))
                        .isInstanceOf(MalformedException.class)
                        .hasMessage("an array length of 200000 does not fit the 100 bytes left"));

        assertThat(allocated).isLessThan(100_000);
    }

    @Test
    void elementsOfAllArraysCountTowardsOneLimit() {
        assertThat(LIST_OFFSETS
                        .readRequest(twoTopics(Api.MAX_REQUEST_ELEMENTS / 2 - 1), 1)
                        .topics())
                .hasSize(2);
        assertThatThrownBy(() -> LIST_OFFSETS.readRequest(twoTopics(Api.MAX_REQUEST_ELEMENTS / 2), 1))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("more than 250000 array elements");
    }

    @Test
    void stringThatNoReplyCouldRepeatIsMalformed() {
        byte[] notUtf8 = new byte[20_000];
        Arrays.fill(notUtf8, (byte) 0xFF);
        ByteBuf frame = Unpooled.buffer().writeInt(1).writeShort(notUtf8.length).writeBytes(notUtf8);

        assertThatThrownBy(() -> METADATA.readRequest(frame, 1))
                .isInstanceOf(MalformedException.class)
                .hasMessage("a string is longer than 32767 bytes");
    }

    private static ByteBuf twoTopics(int partitionsEach) {
        ByteBuf frame = Unpooled.buffer().writeInt(-1).writeInt(2);
        for (int topic = 0; topic < 2; topic++) {
            frame.writeShort(0).writeInt(partitionsEach).writeZero(12 * partitionsEach);
        }
        return frame;
    }

    private ByteBuf records(int bytes) {
        return allocator.buffer(bytes).writeZero(bytes);
    }

    private static FetchResponse fetchResponse(String topic, ByteBuf... records) {
        List<PartitionData> partitions = Arrays.stream(records)
                .map(bytes -> PartitionData.builder().records(bytes).build())
                .toList();
        return FetchResponse.builder()
                .responses(List.of(FetchableTopicResponse.builder()
                        .topic(topic)
                        .partitions(partitions)
                        .build()))
                .build();
    }
}
