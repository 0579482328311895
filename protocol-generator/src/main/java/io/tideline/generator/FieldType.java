package io.tideline.generator;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;

/** What a field holds. */
sealed interface FieldType {
    TypeName javaType();

    /** The value of a field whose schema gives {@code literal} as its default, which is blank if it gives none. */
    CodeBlock defaultValue(String literal);

    /** Whether there are buffers to release in or under a value of this type. */
    boolean holdsRecords();

    enum Scalar implements FieldType {
        BOOL(TypeName.BOOLEAN),
        INT8(TypeName.BYTE),
        INT16(TypeName.SHORT),
        UINT16(TypeName.INT),
        INT32(TypeName.INT),
        INT64(TypeName.LONG),
        FLOAT64(TypeName.DOUBLE),
        UUID(ClassName.get(java.util.UUID.class)),
        STRING(ClassName.get(String.class)),
        BYTES(ClassName.get(ByteBuffer.class)),
        RECORDS(Names.BYTE_BUF);

        @SuppressWarnings("ImmutableEnumChecker") // TypeName is immutable without saying so.
        private final TypeName javaType;

        Scalar(TypeName javaType) {
            this.javaType = javaType;
        }

        @Override
        public TypeName javaType() {
            return javaType;
        }

        @Override
        public CodeBlock defaultValue(String literal) {
            String number = literal.isEmpty() ? "0" : literal;
            return switch (this) {
                case BOOL -> CodeBlock.of("$L", Boolean.parseBoolean(literal));
                case INT8, INT16, UINT16, INT32, FLOAT64 -> CodeBlock.of("$L", number);
                case INT64 -> CodeBlock.of("$LL", number);
                case UUID -> CodeBlock.of("$T.NO_UUID", Names.MESSAGE);
                case STRING -> CodeBlock.of("$S", literal);
                case BYTES -> CodeBlock.of("$T.allocate(0)", ByteBuffer.class);
                // Not null, which librdkafka cannot read in a Fetch response.
                case RECORDS -> CodeBlock.of("$T.EMPTY_BUFFER", Names.UNPOOLED);
            };
        }

        @Override
        public boolean holdsRecords() {
            return this == RECORDS;
        }

        /** As in {@code readInt32} and {@code writeInt32}. */
        String methodSuffix() {
            return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
        }
    }

    record Array(FieldType element) implements FieldType {
        @Override
        public TypeName javaType() {
            return ParameterizedTypeName.get(
                    ClassName.get(List.class), element.javaType().box());
        }

        @Override
        public CodeBlock defaultValue(String literal) {
            return CodeBlock.of("$T.of()", List.class);
        }

        @Override
        public boolean holdsRecords() {
            return element.holdsRecords();
        }
    }

    /** A message, or a structure inside one, with the served versions that it can occur in. */
    record Struct(ClassName javaType, VersionRange versions, List<Field> fields) implements FieldType {
        @Override
        public CodeBlock defaultValue(String literal) {
            return CodeBlock.of("$T.DEFAULT", javaType);
        }

        @Override
        public boolean holdsRecords() {
            return fields.stream().anyMatch(field -> field.type().holdsRecords());
        }
    }
}
