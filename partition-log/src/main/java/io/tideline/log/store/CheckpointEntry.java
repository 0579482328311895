package io.tideline.log.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.tideline.log.format.Stored;
import java.io.IOException;

/**
 * One replica's entry in a checkpoint. A node keeps one for each between checkpoints, so it is small: the state is
 * serialized, and the partial block is shared with the replica's writer.
 */
record CheckpointEntry(long replica, ByteString state, ByteString partialBlock) {
    static CheckpointEntry of(Stored.Replica stored) {
        return new CheckpointEntry(
                stored.getId(),
                stored.toBuilder().clearPartialBlock().build().toByteString(),
                stored.getPartialBlock());
    }

    void writeTo(CodedOutputStream out) throws IOException {
        int blockField = Stored.Replica.PARTIAL_BLOCK_FIELD_NUMBER;
        out.writeTag(Stored.Checkpoint.REPLICAS_FIELD_NUMBER, WireFormat.WIRETYPE_LENGTH_DELIMITED);
        out.writeUInt32NoTag(state.size() + CodedOutputStream.computeBytesSize(blockField, partialBlock));
        out.writeRawBytes(state);
        out.writeBytes(blockField, partialBlock);
    }
}
