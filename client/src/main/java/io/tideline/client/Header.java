package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.record.RecordHeader;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A named value that travels with a record. Names may repeat.
 *
 * @param name any text
 * @param value not copied, and compared by content
 */
@SuppressWarnings("ArrayRecordComponent")
public record Header(String name, byte @Nullable [] value) {
    /** Refuses a null name. */
    public Header(String name, byte @Nullable [] value) {
        // Not the compact form, from which javac 17 drops the annotation that users' null checkers need.
        this.name = Objects.requireNonNull(name, "name");
        this.value = value;
    }

    /** A header whose value is text in UTF-8. */
    public static Header of(String name, String text) {
        return new Header(name, text.getBytes(UTF_8));
    }

    /** The last of these headers that has this name. */
    public static Optional<Header> last(List<Header> headers, String name) {
        return headers.stream().filter(header -> header.name.equals(name)).reduce((earlier, later) -> later);
    }

    /** The value read as UTF-8, or null if there is none. */
    public @Nullable String text() {
        return value == null ? null : new String(value, UTF_8);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Header that && name.equals(that.name) && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + Arrays.hashCode(value);
    }

    @Override
    public String toString() {
        return new RecordHeader(name, value).toString();
    }

    static List<Header> named(List<Header> headers, String name) {
        return headers.stream().filter(header -> header.name.equals(name)).toList();
    }
}
