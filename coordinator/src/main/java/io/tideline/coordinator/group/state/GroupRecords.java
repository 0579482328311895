package io.tideline.coordinator.group.state;

import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordHeader;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import io.tideline.protocol.version.RecordFormat;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group's metadata record in the offsets topic. Keys and values are Kafka's, at versions that lag monitors read.
 * Whatever those formats lack goes in record headers, which such readers ignore.
 */
public final class GroupRecords {
    public static final int KEY = 2;

    private static final int FIRST_REBALANCE_WITH_REDACTION = 1;

    private static final String REBALANCE = "tideline.rebalance";
    private static final String LAST_TOPICS = "tideline.last.topics";

    /** Marks a group of the consumer protocol, whose members have records of their own. */
    private static final String CONSUMER_PROTOCOL = "tideline.consumer.protocol";

    /** The protocols that all members support. The value has only the one that was chosen. */
    private static final String PROTOCOLS = "tideline.protocols";

    private GroupRecords() {}

    public static CoordinatorRecord ofGroup(String groupId, @Nullable StoredGroup group, ClusterVersion version) {
        byte[] key = Versioned.write(KEY, out -> out.writeString(groupId));
        if (group == null) {
            return new CoordinatorRecord(key, null, List.of());
        }
        byte[] value = RecordFormat.GROUP_METADATA.write(version, out -> {
            out.writeString(group.protocolType());
            out.writeInt32(group.generation());
            out.writeNullableString(group.protocol());
            out.writeNullableString(group.leader());
            out.writeInt64(group.sinceMillis());
            out.writeArray(
                    group.members(), (into, member) -> write(into, member, Objects.requireNonNull(group.protocol())));
        });
        List<RecordHeader> headers = new ArrayList<>();
        List<String> shared =
                ClassicMemberProfile.sharedProtocols(group.members().stream().map(StoredGroup.Assigned::profile));
        // Every member is loaded with this order of preference, so the chosen protocol must come first.
        shared.sort(Comparator.comparing(protocol -> !protocol.equals(group.protocol())));
        headers.add(header(PROTOCOLS, out -> out.writeArray(shared, MessageWriter::writeString)));
        Rebalance rebalance = group.rebalance();
        if (rebalance != null) {
            headers.add(new RecordHeader(
                    REBALANCE, RecordFormat.REBALANCE_HEADER.write(version, out -> write(out, rebalance))));
        }
        if (!group.lastTopics().isEmpty() && version.has(Feature.STORED_LAST_TOPICS)) {
            headers.add(new RecordHeader(
                    LAST_TOPICS,
                    RecordFormat.LAST_TOPICS_HEADER.write(
                            version, out -> out.writeArray(group.lastTopics(), MessageWriter::writeUuid))));
        }
        return new CoordinatorRecord(key, value, headers);
    }

    /** Uses a classic group's key, so that one record switches a group's protocol, and one tombstone deletes it. */
    public static CoordinatorRecord ofConsumerGroup(String groupId, StoredGroup group, ClusterVersion version) {
        CoordinatorRecord plain = ofGroup(groupId, group, version);
        List<RecordHeader> headers = new ArrayList<>(plain.headers());
        headers.add(header(CONSUMER_PROTOCOL, out -> {}));
        return new CoordinatorRecord(plain.key(), plain.value(), headers);
    }

    private static void write(MessageWriter out, StoredGroup.Assigned member, String protocol) {
        ClassicMemberProfile profile = member.profile();
        out.writeString(member.memberId());
        out.writeNullableString(profile.instanceId());
        out.writeString(profile.clientId());
        out.writeString(profile.clientHost());
        out.writeInt32(profile.rebalanceMillis());
        out.writeInt32(profile.sessionMillis());
        out.writeBytes(profile.metadata(protocol));
        out.writeBytes(member.assignment());
    }

    private static void write(MessageWriter out, Rebalance rebalance) {
        out.writeString(rebalance.cause().name());
        out.writeString(rebalance.detail().text());
        out.writeInt64(rebalance.startedMillis());
        if (out.version() >= FIRST_REBALANCE_WITH_REDACTION) {
            out.writeNullableString(rebalance.detail().topic());
            out.writeString(rebalance.detail().redacted());
        }
    }

    public static boolean speaksConsumerProtocol(BatchRecord record) {
        return record.header(CONSUMER_PROTOCOL) != null;
    }

    public static StoredGroup read(BatchRecord record) {
        List<String> protocols = open(record.header(PROTOCOLS)).readArray(MessageReader::readString);
        byte[] rebalance = record.header(REBALANCE);
        byte[] lastTopics = record.header(LAST_TOPICS);
        MessageReader in = RecordFormat.GROUP_METADATA.open(record.value());
        return new StoredGroup(
                in.readString(),
                in.readInt32(),
                in.readNullableString(),
                in.readNullableString(),
                in.readInt64(),
                in.readArray(member -> readMember(member, protocols)),
                rebalance == null ? null : readRebalance(RecordFormat.REBALANCE_HEADER.open(rebalance)),
                lastTopics == null
                        ? List.of()
                        : RecordFormat.LAST_TOPICS_HEADER.open(lastTopics).readArray(MessageReader::readUuid));
    }

    private static StoredGroup.Assigned readMember(MessageReader in, List<String> protocols) {
        String memberId = in.readString();
        String instanceId = in.readNullableString();
        String clientId = in.readString();
        String clientHost = in.readString();
        int rebalanceMillis = in.readInt32();
        int sessionMillis = in.readInt32();
        ByteBuffer subscription = in.readBytes();
        // The chosen protocol's metadata stands in for the others' until the member joins again.
        Map<String, ByteBuffer> metadata = new LinkedHashMap<>();
        protocols.forEach(protocol -> metadata.put(protocol, subscription));
        return new StoredGroup.Assigned(
                memberId,
                new ClassicMemberProfile(instanceId, clientId, clientHost, sessionMillis, rebalanceMillis, metadata),
                in.readBytes());
    }

    /** An unknown cause, from a newer release, loses only the explanation of the rebalance. */
    private static @Nullable Rebalance readRebalance(MessageReader in) {
        String name = in.readString();
        String text = in.readString();
        long startedMillis = in.readInt64();
        RebalanceDetail detail = in.version() >= FIRST_REBALANCE_WITH_REDACTION
                ? new RebalanceDetail(text, in.readNullableString(), in.readString())
                : RebalanceDetail.unclassified(text);
        return Stream.of(Rebalance.Cause.values())
                .filter(cause -> cause.name().equals(name))
                .findAny()
                .map(cause -> new Rebalance(cause, detail, startedMillis))
                .orElse(null);
    }

    private static RecordHeader header(String name, Consumer<MessageWriter> fields) {
        return new RecordHeader(name, Versioned.write(0, fields));
    }

    public static MessageReader open(byte @Nullable [] bytes) {
        if (bytes == null) {
            throw new MalformedException("a part of the record is missing");
        }
        return Versioned.open(ByteBuffer.wrap(bytes));
    }
}
