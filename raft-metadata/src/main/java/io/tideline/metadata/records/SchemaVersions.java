package io.tideline.metadata.records;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.tideline.protocol.version.ClusterVersion;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Checks protobuf messages against the version annotations of {@code since.proto}. Safe for any thread. */
public final class SchemaVersions {
    /**
     * For each kind of message, the fields in or below which there is an annotation. Most have none, and cost nothing
     * to check.
     */
    private static final Map<Descriptor, List<FieldDescriptor>> MARKED = new ConcurrentHashMap<>();

    private SchemaVersions() {}

    /** Stops the node rather than let it store or send a message that some node of the cluster could not read. */
    public static void check(Message message, ClusterVersion cluster) {
        if (cluster == ClusterVersion.NEWEST) {
            return;
        }
        for (FieldDescriptor field : markedIn(message.getDescriptorForType())) {
            for (Object value : valuesOf(field, message)) {
                cluster.checkWritable(field, since(field));
                if (value instanceof Message inner) {
                    check(inner, cluster);
                } else if (value instanceof EnumValueDescriptor constant) {
                    cluster.checkWritable(constant, since(constant));
                }
            }
        }
    }

    public static ClusterVersion since(FieldDescriptor field) {
        return ofMark(field.getOptions().getExtension(Since.since));
    }

    public static ClusterVersion since(EnumValueDescriptor constant) {
        return ofMark(constant.getOptions().getExtension(Since.valueSince));
    }

    private static ClusterVersion ofMark(int level) {
        return level == 0 ? ClusterVersion.V1 : ClusterVersion.ofLevel(level).orElseThrow();
    }

    private static List<?> valuesOf(FieldDescriptor field, Message message) {
        if (field.isRepeated()) {
            return (List<?>) message.getField(field);
        }
        return message.hasField(field) ? List.of(message.getField(field)) : List.of();
    }

    private static List<FieldDescriptor> markedIn(Descriptor type) {
        return MARKED.computeIfAbsent(
                type,
                any -> type.getFields().stream()
                        .filter(SchemaVersions::leadsToMark)
                        .toList());
    }

    private static boolean leadsToMark(FieldDescriptor field) {
        return since(field) != ClusterVersion.V1
                || switch (field.getJavaType()) {
                    case MESSAGE -> field.getMessageType().getFields().stream().anyMatch(SchemaVersions::leadsToMark);
                    case ENUM ->
                        field.getEnumType().getValues().stream()
                                .anyMatch(constant -> since(constant) != ClusterVersion.V1);
                    default -> false;
                };
    }
}
