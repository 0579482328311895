package io.tideline.coordinator.transaction;

import io.tideline.protocol.PartitionId;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The partitions that a transaction may write to.
 *
 * @param metadataVersion a metadata version in which all of them existed. A node with older metadata must not conclude
 *     that one is deleted.
 */
public record TransactionPartitions(Set<PartitionId> partitions, long metadataVersion) {
    static final TransactionPartitions EMPTY = new TransactionPartitions(Set.of(), 0);

    static TransactionPartitions read(MessageReader in) {
        return new TransactionPartitions(new LinkedHashSet<>(readPartitions(in)), in.readInt64());
    }

    static List<PartitionId> readPartitions(MessageReader in) {
        return in.readArray(one -> new PartitionId(one.readUuid(), one.readInt32()));
    }

    static void writePartitions(MessageWriter out, Collection<PartitionId> partitions) {
        out.writeArray(List.copyOf(partitions), (one, partition) -> {
            one.writeUuid(partition.topicId());
            one.writeInt32(partition.index());
        });
    }

    void write(MessageWriter out) {
        writePartitions(out, partitions);
        out.writeInt64(metadataVersion);
    }

    TransactionPartitions plus(TransactionPartitions more) {
        Set<PartitionId> all = new LinkedHashSet<>(partitions);
        all.addAll(more.partitions);
        return new TransactionPartitions(all, Math.max(metadataVersion, more.metadataVersion));
    }
}
