package io.tideline.generator;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.FieldSpec;
import com.palantir.javapoet.MethodSpec;
import com.palantir.javapoet.ParameterizedTypeName;
import com.palantir.javapoet.TypeName;
import com.palantir.javapoet.TypeSpec;
import com.palantir.javapoet.WildcardTypeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.lang.model.element.Modifier;

/** Generates {@code Apis}, which has a typed descriptor for each API. */
final class ApiConstants {
    private static final Modifier[] CONSTANT = {Modifier.PUBLIC, Modifier.STATIC, Modifier.FINAL};

    private final List<FieldSpec> descriptors = new ArrayList<>();

    void add(ApiCatalog.Entry api, Schema request, Schema response) {
        ClassName requestType = request.message().javaType();
        ClassName responseType = response.message().javaType();
        VersionRange versions = request.message().versions();
        String constant = api.name().replaceAll("(?<=.)(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
        descriptors.add(
                FieldSpec.builder(ParameterizedTypeName.get(Names.API, requestType, responseType), constant, CONSTANT)
                        .initializer(
                                "new $T<>((short) $L, $S, (short) $L, (short) $L, (short) $L, (short) $L, (short) $L, $T::read, $T::read)",
                                Names.API,
                                request.apiKey(),
                                api.name(),
                                versions.min(),
                                versions.max(),
                                api.maxCalledVersion(),
                                api.advertisedMinVersion().orElse(versions.min()),
                                request.flexibleFrom(),
                                requestType,
                                responseType)
                        .build());
    }

    TypeSpec build() {
        TypeName any = WildcardTypeName.subtypeOf(Object.class);
        TypeName listOfApis =
                ParameterizedTypeName.get(ClassName.get(List.class), ParameterizedTypeName.get(Names.API, any, any));
        CodeBlock all =
                descriptors.stream().map(field -> CodeBlock.of("$N", field)).collect(CodeBlock.joining(",$W"));
        return TypeSpec.classBuilder("Apis")
                .addJavadoc("The APIs that there are messages for.\n")
                .addModifiers(Modifier.PUBLIC, Modifier.FINAL)
                .addFields(descriptors)
                .addField(FieldSpec.builder(listOfApis, "ALL", CONSTANT)
                        .initializer("$T.of($L)", List.class, all)
                        .build())
                .addMethod(MethodSpec.constructorBuilder()
                        .addModifiers(Modifier.PRIVATE)
                        .build())
                .build();
    }
}
