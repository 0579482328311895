package io.tideline.generator;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import io.tideline.generator.FieldType.Array;
import io.tideline.generator.FieldType.Scalar;
import io.tideline.generator.FieldType.Struct;
import java.util.List;
import javax.lang.model.element.Modifier;

/** Generates a struct's reader. It fills a builder, so fields that a version lacks come out at their defaults. */
final class ReadMethod {
    private static final String VERSION = "in.version()";

    private ReadMethod() {}

    static MethodSpec of(Struct struct) {
        MethodSpec.Builder method = MethodSpec.methodBuilder("read")
                .addModifiers(Modifier.STATIC)
                .returns(struct.javaType())
                .addParameter(Names.READER, "in")
                .addStatement("Builder fields = new Builder()");
        for (Field field : struct.fields()) {
            if (field.tag().isPresent()) {
                continue;
            }
            if (field.versions().covers(struct.versions())) {
                method.addStatement(assignment(field));
            } else {
                method.beginControlFlow("if ($L)", field.versions().condition(VERSION, struct.versions()))
                        .addStatement(assignment(field))
                        .endControlFlow();
            }
        }
        return method.addCode(taggedFields(struct))
                .addStatement("return fields.build()")
                .build();
    }

    private static CodeBlock taggedFields(Struct struct) {
        List<Field> tagged = struct.fields().stream()
                .filter(field -> field.tag().isPresent())
                .toList();
        CodeBlock.Builder code = CodeBlock.builder();
        if (tagged.isEmpty()) {
            return code.addStatement("in.skipTaggedFields()").build();
        }
        code.beginControlFlow("for (int left = in.readTagCount(); left > 0; left--)")
                .addStatement("int tag = in.readTag()")
                .addStatement("int outerEnd = in.enterTaggedField()");
        for (Field field : tagged) {
            String inVersion = field.versions().condition(VERSION, struct.versions());
            code.beginControlFlow("if (tag == $L && $L)", field.tag().getAsInt(), inVersion)
                    .addStatement(assignment(field))
                    .endControlFlow();
        }
        return code.addStatement("in.leaveTaggedField(outerEnd)")
                .endControlFlow()
                .build();
    }

    private static CodeBlock assignment(Field field) {
        CodeBlock value = read(field.type(), field.isNullable());
        if (field.isNullable() && !field.nullableVersions().covers(field.versions())) {
            String nullable = field.nullableVersions().condition(VERSION, field.versions());
            value = CodeBlock.of("$L ? $L : $L", nullable, value, read(field.type(), false));
        }
        return CodeBlock.of("fields.$L = $L", field.name(), value);
    }

    private static CodeBlock read(FieldType type, boolean nullable) {
        String verb = nullable ? "readNullable" : "read";
        if (type instanceof Scalar scalar) {
            return CodeBlock.of("in.$L$L()", verb, scalar.methodSuffix());
        }
        if (type instanceof Array array) {
            CodeBlock element = array.element() instanceof Scalar scalar
                    ? CodeBlock.of("$T::read$L", Names.READER, scalar.methodSuffix())
                    : CodeBlock.of("$T::read", array.element().javaType());
            return CodeBlock.of("in.$LArray($L)", verb, element);
        }
        return CodeBlock.of(nullable ? "in.readNullableStruct($T::read)" : "$T.read(in)", type.javaType());
    }
}
