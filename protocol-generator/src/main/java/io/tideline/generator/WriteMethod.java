package io.tideline.generator;

import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import io.tideline.generator.FieldType.Array;
import io.tideline.generator.FieldType.Scalar;
import io.tideline.generator.FieldType.Struct;
import java.util.Comparator;
import java.util.List;
import javax.lang.model.element.Modifier;

/** Generates a struct's writer. */
final class WriteMethod {
    private static final String VERSION = "out.version()";

    private WriteMethod() {}

    /**
     * A response simply leaves out what a version lacks, so that a handler can answer every version alike. A request
     * refuses to, unless the field is ignorable: it would ask for something other than what its caller meant.
     */
    static MethodSpec of(Struct struct, boolean isRequest) {
        MethodSpec.Builder method = MethodSpec.methodBuilder("write")
                .addAnnotation(Override.class)
                .addModifiers(Modifier.PUBLIC)
                .addParameter(Names.WRITER, "out");
        for (Field field : struct.fields()) {
            boolean always = field.versions().covers(struct.versions());
            String inVersion = field.versions().condition(VERSION, struct.versions());
            if (isRequest && !always && !field.ignorable()) {
                method.beginControlFlow("if (!($L) && $L)", inVersion, field.isSet())
                        .addStatement("throw out.cannotCarry($S)", field.name())
                        .endControlFlow();
            }
            if (field.tag().isPresent()) {
                continue;
            }
            if (always) {
                method.addStatement(write(field, "out"));
            } else {
                method.beginControlFlow("if ($L)", inVersion)
                        .addStatement(write(field, "out"))
                        .endControlFlow();
            }
        }
        return method.addCode(taggedFields(struct)).build();
    }

    private static CodeBlock taggedFields(Struct struct) {
        List<Field> tagged = struct.fields().stream()
                .filter(field -> field.tag().isPresent())
                .sorted(Comparator.comparingInt(field -> field.tag().getAsInt()))
                .toList();
        CodeBlock.Builder code = CodeBlock.builder();
        StringBuilder count = new StringBuilder("0");
        for (Field field : tagged) {
            int tag = field.tag().getAsInt();
            String inVersion = field.versions().condition(VERSION, struct.versions());
            code.addStatement("boolean hasTag$L = $L && $L", tag, inVersion, field.isSet());
            count.append(" + (hasTag").append(tag).append(" ? 1 : 0)");
        }
        code.addStatement("out.writeTagCount($L)", count);
        for (Field field : tagged) {
            int tag = field.tag().getAsInt();
            code.beginControlFlow("if (hasTag$L)", tag)
                    .addStatement("out.writeTaggedField($L, field -> $L)", tag, write(field, "field"))
                    .endControlFlow();
        }
        return code.build();
    }

    private static CodeBlock write(Field field, String out) {
        CodeBlock value = CodeBlock.of("this.$L", field.name());
        if (field.isNullable() && !field.nullableVersions().covers(field.versions())) {
            String nullable = field.nullableVersions().condition(VERSION, field.versions());
            value = CodeBlock.of("$L ? $L : out.present($L, $S)", nullable, value, value, field.name());
        }
        String verb = field.isNullable() ? "writeNullable" : "write";
        if (field.type() instanceof Scalar scalar) {
            return CodeBlock.of("$L.$L$L($L)", out, verb, scalar.methodSuffix(), value);
        }
        if (field.type() instanceof Array array) {
            String element = array.element() instanceof Scalar scalar ? scalar.methodSuffix() : "Struct";
            return CodeBlock.of("$L.$LArray($L, $T::write$L)", out, verb, value, Names.WRITER, element);
        }
        return CodeBlock.of("$L.$LStruct($L)", out, verb, value);
    }
}
