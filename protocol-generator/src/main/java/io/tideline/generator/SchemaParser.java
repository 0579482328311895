package io.tideline.generator;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.palantir.javapoet.ClassName;
import io.tideline.generator.FieldType.Array;
import io.tideline.generator.FieldType.Scalar;
import io.tideline.generator.FieldType.Struct;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;

/** Reads a schema from the {@code kafka-clients} jar or from this module, and drops all that is in no served version. */
final class SchemaParser {
    private static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonReadFeature.ALLOW_JAVA_COMMENTS).build();

    private final JsonNode root;
    private final ClassName messageName;
    private final VersionRange served;
    private final Map<String, Struct> nested = new LinkedHashMap<>();

    private SchemaParser(JsonNode root, String name, int maxVersion) {
        this.root = root;
        this.messageName = ClassName.get(Names.MESSAGE_PACKAGE, name);
        VersionRange valid = versions(root, "validVersions");
        if (!valid.covers(new VersionRange(maxVersion, maxVersion))) {
            throw new IllegalArgumentException(name + " has " + valid + ", not version " + maxVersion);
        }
        this.served = new VersionRange(valid.min(), maxVersion);
    }

    static Schema parse(String name, int maxVersion) throws IOException {
        try (InputStream json = SchemaParser.class.getResourceAsStream("/common/message/" + name + ".json")) {
            if (json == null) {
                throw new IllegalArgumentException("There is no schema for " + name);
            }
            return new SchemaParser(JSON.readTree(json), name, maxVersion).schema();
        }
    }

    private Schema schema() {
        Struct message = struct(messageName, root, served);
        VersionRange flexible = versions(root, "flexibleVersions");
        return new Schema(
                root.required("apiKey").asInt(),
                root.required("type").asText().equals("request"),
                flexible.isEmpty() ? Short.MAX_VALUE : flexible.min(),
                message,
                List.copyOf(nested.values()));
    }

    private Struct struct(ClassName name, JsonNode definition, VersionRange versions) {
        List<Field> fields = new ArrayList<>();
        for (JsonNode field : definition.path("fields")) {
            VersionRange present = versions(field, "versions").intersect(versions);
            if (!present.isEmpty()) {
                fields.add(field(field, present));
            }
        }
        return new Struct(name, versions, List.copyOf(fields));
    }

    private Field field(JsonNode field, VersionRange present) {
        String name = field.required("name").asText();
        VersionRange tagged = versions(field, "taggedVersions").intersect(present);
        if (field.has("flexibleVersions") || !(tagged.isEmpty() || tagged.equals(present))) {
            throw new IllegalArgumentException(messageName.simpleName() + "." + name + " has an unsupported encoding");
        }
        return new Field(
                Character.toLowerCase(name.charAt(0)) + name.substring(1),
                type(field.required("type").asText(), field, present),
                present,
                versions(field, "nullableVersions").intersect(present),
                tagged.isEmpty()
                        ? OptionalInt.empty()
                        : OptionalInt.of(field.required("tag").asInt()),
                field.path("default").asText(),
                field.path("ignorable").asBoolean());
    }

    private FieldType type(String name, JsonNode field, VersionRange present) {
        if (name.startsWith("[]")) {
            return new Array(type(name.substring(2), field, present));
        }
        if (Character.isLowerCase(name.charAt(0))) {
            return Scalar.valueOf(name.toUpperCase(Locale.ROOT));
        }
        // Several fields may share a common struct, so it cannot be cut down to the versions of one.
        Struct struct = field.has("fields")
                ? struct(messageName.nestedClass(name), field, present)
                : struct(messageName.nestedClass(name), commonStruct(name), served);
        nested.put(name, struct);
        return struct;
    }

    private JsonNode commonStruct(String name) {
        for (JsonNode struct : root.path("commonStructs")) {
            if (struct.required("name").asText().equals(name)) {
                return struct;
            }
        }
        throw new IllegalArgumentException(messageName.simpleName() + " does not define " + name);
    }

    private static VersionRange versions(JsonNode node, String key) {
        return VersionRange.parse(node.path(key).asText("none"));
    }
}
