package io.tideline.protocol.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One of Kafka's APIs, with the codec for its requests and responses. Written frames start with their length and belong
 * to the caller; see {@link Message} for the record buffers in them. Reading ignores bytes left over after a message,
 * which some clients send.
 *
 * @param maxCalledVersion the newest version at which Tideline's client and nodes send it
 * @param advertisedMinVersion what ApiVersions offers, which may be below what is served
 * @param flexibleFrom the first version with compact lengths and tagged fields
 */
public record Api<RequestT extends Message, ResponseT extends Message>(
        short key,
        String name,
        short minVersion,
        short maxVersion,
        short maxCalledVersion,
        short advertisedMinVersion,
        short flexibleFrom,
        Function<MessageReader, RequestT> requestReader,
        Function<MessageReader, ResponseT> responseReader) {

    /**
     * The most array elements and tagged fields in one request, at all depths together. An element of two bytes can
     * become objects of a hundred, so the frame's size alone would be a poor bound on memory.
     */
    public static final int MAX_REQUEST_ELEMENTS = 250_000;

    /** The same for a response, with room for the metadata of some hundred thousand partitions. */
    public static final int MAX_RESPONSE_ELEMENTS = 5_000_000;

    private static final short API_VERSIONS_KEY = 18;

    public record Counted<T>(T message, int elements) {}

    public boolean supports(int version) {
        return version >= minVersion && version <= maxVersion;
    }

    /** Reads on from where {@link RequestHeader#read} stopped. */
    public RequestT readRequest(ByteBuf frame, int version) {
        return readRequest(frame, version, MAX_REQUEST_ELEMENTS).message();
    }

    /** The same with a lower limit on its array elements and tagged fields, which it counts. */
    public Counted<RequestT> readRequest(ByteBuf frame, int version, int maxElements) {
        MessageReader in = new MessageReader(frame, version, isFlexible(version), maxElements);
        in.skipTaggedFields();
        RequestT request = requestReader.apply(in);
        return new Counted<>(request, in.elements());
    }

    /** Reads on from where {@link ResponseHeader#read} stopped. */
    public ResponseT readResponse(ByteBuf frame, int version) {
        MessageReader in = new MessageReader(frame, version, isFlexible(version), MAX_RESPONSE_ELEMENTS);
        if (responseHeaderCanHaveTags()) {
            in.skipTaggedFields();
        }
        return responseReader.apply(in);
    }

    /** Throws {@link IllegalArgumentException} if the version lacks a field that is set and changes what is asked. */
    public ByteBuf writeRequest(
            ByteBufAllocator allocator, int version, int correlationId, @Nullable String clientId, RequestT request) {
        return MessageWriter.frame(allocator, version, isFlexible(version), out -> {
            new RequestHeader(key, (short) version, correlationId, clientId).write(out);
            out.writeTagCount(0);
            request.write(out);
        });
    }

    /** Fields that the version lacks are left out. */
    public ByteBuf writeResponse(ByteBufAllocator allocator, int version, int correlationId, ResponseT response) {
        return MessageWriter.frame(allocator, version, isFlexible(version), out -> {
            new ResponseHeader(correlationId).write(out);
            if (responseHeaderCanHaveTags()) {
                out.writeTagCount(0);
            }
            response.write(out);
        });
    }

    @Override
    public String toString() {
        return name;
    }

    private boolean isFlexible(int version) {
        if (!supports(version)) {
            throw new IllegalArgumentException(name + " has no version " + version + " here");
        }
        return version >= flexibleFrom;
    }

    /** A client reads the ApiVersions response before it knows which versions the broker has. */
    private boolean responseHeaderCanHaveTags() {
        return key != API_VERSIONS_KEY;
    }
}
