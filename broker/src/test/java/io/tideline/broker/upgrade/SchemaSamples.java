package io.tideline.broker.upgrade;

import static java.util.Map.entry;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import io.tideline.broker.control.session.ControlSchema;
import io.tideline.broker.peer.PeerSchema;
import io.tideline.broker.query.QuerySchema;
import io.tideline.coordinator.golden.Samples;
import io.tideline.metadata.records.MetadataSchema;
import io.tideline.metadata.records.SchemaVersions;
import io.tideline.protocol.version.ClusterVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Every field and constant of the protobuf schemas that a cluster version may use. A new one shows up by itself. */
public final class SchemaSamples {
    private static final Map<String, String> VERSION_1_NAMES = Map.ofEntries(
            entry("REPAIRED", "MENDED"),
            entry("PeerQuery", "Inquiry"),
            entry("PeerQueryResult", "Finding"),
            entry("SampleRequest", "Peek"),
            entry("RecordSample", "Excerpt"),
            entry("SampledRecord", "Glimpse"),
            entry("ClippedBytes", "Clip"),
            entry("OffsetsRequest", "Survey"),
            entry("OffsetsResponse", "Extents"),
            entry("PartitionOffsets", "Extent"),
            entry("TrafficHistory", "Pulse"),
            entry("TrafficSample", "Second"),
            entry("query", "inquiry"),
            entry("sample", "peek"),
            entry("offsets", "survey"),
            entry("traffic", "pulse"));

    private SchemaSamples() {}

    /** With every field set, at every depth. Of the alternatives in a oneof, the last stays. */
    public static <M extends Message> M filled(M empty) {
        Message.Builder builder = empty.toBuilder();
        empty.getDescriptorForType()
                .getFields()
                .forEach(field -> set(
                        builder,
                        field,
                        field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
                                ? filled(builder.newBuilderForField(field).build())
                                : valueOf(field)));
        @SuppressWarnings("unchecked")
        M full = (M) builder.build();
        return full;
    }

    static void ofMetadata(ClusterVersion version, Samples samples) {
        of(version, samples, List.of(MetadataSchema.getDescriptor()));
    }

    static void ofPeerLink(ClusterVersion version, Samples samples) {
        of(
                version,
                samples,
                List.of(PeerSchema.getDescriptor(), ControlSchema.getDescriptor(), QuerySchema.getDescriptor()));
    }

    /** A message that only newer fields lead to is left out with them. */
    private static void of(ClusterVersion version, Samples samples, List<FileDescriptor> files) {
        List<Descriptor> all =
                files.stream().flatMap(file -> file.getMessageTypes().stream()).toList();
        Set<Descriptor> inner = new HashSet<>();
        all.forEach(type -> addInnerTypes(type, inner));
        Set<Descriptor> done = new HashSet<>();
        all.stream().filter(type -> !inner.contains(type)).forEach(root -> add(root, version, samples, done));
    }

    private static void addInnerTypes(Descriptor type, Set<Descriptor> inner) {
        for (FieldDescriptor field : type.getFields()) {
            if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE && inner.add(field.getMessageType())) {
                addInnerTypes(field.getMessageType(), inner);
            }
        }
    }

    private static void add(Descriptor type, ClusterVersion version, Samples samples, Set<Descriptor> done) {
        if (!done.add(type)) {
            return;
        }
        for (FieldDescriptor field : type.getFields()) {
            if (!version.isAtLeast(SchemaVersions.since(field))) {
                continue;
            }
            String name = field.getFullName().substring("tideline.".length());
            if (field.getJavaType() == FieldDescriptor.JavaType.ENUM) {
                field.getEnumType().getValues().stream()
                        .filter(constant -> version.isAtLeast(SchemaVersions.since(constant)))
                        .forEach(constant -> samples.add(
                                asLabelledAt(version, name + "=" + constant.getName()), alone(field, constant)));
            } else if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
                samples.add(
                        asLabelledAt(
                                version, name + ":" + field.getMessageType().getName()),
                        alone(field, valueOf(field)));
                add(field.getMessageType(), version, samples, done);
            } else {
                samples.add(asLabelledAt(version, name), alone(field, valueOf(field)));
            }
        }
    }

    /** The files of version 1 never change, and have the names that the schemas had then. */
    private static String asLabelledAt(ClusterVersion version, String label) {
        return version != ClusterVersion.V1 || !(label.startsWith("query.") || label.endsWith("=REPAIRED"))
                ? label
                : Pattern.compile("\\w+")
                        .matcher(label)
                        .replaceAll(word -> VERSION_1_NAMES.getOrDefault(word.group(), word.group()));
    }

    private static ByteString alone(FieldDescriptor field, Object value) {
        Message.Builder builder = DynamicMessage.newBuilder(field.getContainingType());
        set(builder, field, value);
        return builder.build().toByteString();
    }

    private static void set(Message.Builder builder, FieldDescriptor field, Object value) {
        builder.setField(field, field.isRepeated() ? List.of(value) : value);
    }

    /** Negative numbers tell the kinds of integer apart. */
    private static Object valueOf(FieldDescriptor field) {
        return switch (field.getJavaType()) {
            case INT -> -2;
            case LONG -> -(1L << 40);
            case FLOAT -> 0.5f;
            case DOUBLE -> 0.5;
            case BOOLEAN -> true;
            case STRING -> "text";
            case BYTE_STRING -> ByteString.copyFromUtf8("bytes");
            case ENUM -> field.getEnumType().getValues().get(1);
            case MESSAGE -> DynamicMessage.getDefaultInstance(field.getMessageType());
        };
    }
}
