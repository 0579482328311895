package io.tideline.generator;

import com.palantir.javapoet.ClassName;

/** The classes that generated code refers to, which are compiled after the generator is. */
final class Names {
    static final String MESSAGE_PACKAGE = "io.tideline.protocol.message";
    private static final String WIRE_PACKAGE = "io.tideline.protocol.wire";

    static final ClassName API = ClassName.get(WIRE_PACKAGE, "Api");
    static final ClassName MESSAGE = ClassName.get(WIRE_PACKAGE, "Message");
    static final ClassName READER = ClassName.get(WIRE_PACKAGE, "MessageReader");
    static final ClassName WRITER = ClassName.get(WIRE_PACKAGE, "MessageWriter");
    static final ClassName BYTE_BUF = ClassName.get("io.netty.buffer", "ByteBuf");
    static final ClassName UNPOOLED = ClassName.get("io.netty.buffer", "Unpooled");

    private Names() {}
}
