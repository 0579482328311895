package io.tideline.generator;

import com.palantir.javapoet.AnnotationSpec;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.TypeName;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A field of a schema, with its ranges cut down to the served versions.
 *
 * @param ignorable whether a request means the same without it
 */
record Field(
        String name,
        FieldType type,
        VersionRange versions,
        VersionRange nullableVersions,
        OptionalInt tag,
        String defaultLiteral,
        boolean ignorable) {

    boolean isNullable() {
        return !nullableVersions.isEmpty();
    }

    TypeName javaType() {
        return isNullable()
                ? type.javaType()
                        .annotated(AnnotationSpec.builder(Nullable.class).build())
                : type.javaType();
    }

    CodeBlock defaultValue() {
        return isNullable() && defaultLiteral.equals("null") ? CodeBlock.of("null") : type.defaultValue(defaultLiteral);
    }

    /** A Java condition that the field differs from its default. */
    CodeBlock isSet() {
        return type.javaType().isPrimitive()
                ? CodeBlock.of("this.$L != $L", name, defaultValue())
                : CodeBlock.of("!$T.equals(this.$L, $L)", Objects.class, name, defaultValue());
    }
}
