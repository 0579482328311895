package io.tideline.broker.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Tells whether bytes are one JSON value in UTF-8. */
final class JsonValidator {
    private static final JsonFactory PARSERS = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonValidator() {}

    /** Empty if the JSON nests too deeply to tell. */
    static Optional<Boolean> isValid(ByteBuffer bytes) {
        try (JsonParser parser = PARSERS.createParser(
                new InputStreamReader(new ByteBufInputStream(Unpooled.wrappedBuffer(bytes)), UTF_8.newDecoder()))) {
            return Optional.of(
                    parser.nextToken() != null && parser.skipChildren().nextToken() == null);
        } catch (StreamConstraintsException tooDeep) {
            return Optional.empty();
        } catch (IOException malformed) {
            return Optional.of(false);
        }
    }
}
